"""A class that answers on its phones: its state, its journal, and the server that the phones talk to."""
