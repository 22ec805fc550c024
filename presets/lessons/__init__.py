"""Guided lessons: scenes, each with a question for the class."""
