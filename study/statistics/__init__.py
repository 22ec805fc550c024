"""The statistics of both papers: arrays in, numbers out."""
