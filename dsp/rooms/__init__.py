"""Rooms: simulating, loading, measuring, judging and correcting them."""
