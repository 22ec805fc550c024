"""Rooms, objects, scenes, lessons, MIDI maps and models as data, with their loaders."""
