"""What compiled code is built from: the cache, pointers, atomics and vectors."""
