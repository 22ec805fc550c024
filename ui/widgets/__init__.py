"""Themed widgets that every workspace builds on."""
