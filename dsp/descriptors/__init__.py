"""Timbre descriptors, each declared and computed once."""
