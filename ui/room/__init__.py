"""The Room workspace: measure a room, judge it, correct it and hear it."""
