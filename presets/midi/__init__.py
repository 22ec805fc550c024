"""Which MIDI message moves which control, and where verdicts are sent."""
