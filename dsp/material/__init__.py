"""Telling what a struck object is made of, or which taught object it is."""
