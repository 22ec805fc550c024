"""Listening studies as files, and the ones that ship."""
