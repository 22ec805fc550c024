"""Signals in, numbers out: effects, descriptors, rooms, synthesis and recognition."""
