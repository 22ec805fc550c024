"""Listening tests and their statistics."""
