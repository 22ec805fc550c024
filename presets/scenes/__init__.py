"""Scenes: the steps of a demo or a lesson."""
