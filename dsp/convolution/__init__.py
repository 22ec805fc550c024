"""Partitioned convolution with no latency and an even load."""
