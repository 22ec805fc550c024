"""The running instrument: audio process, rings, devices, MIDI, OSC and recorder."""
