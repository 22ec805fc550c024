"""The window. The only package that imports Qt; it does no signal processing."""
