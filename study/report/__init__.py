"""A study's results as one HTML page, with the papers' figures drawn for its own data."""
