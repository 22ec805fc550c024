"""The built-in rooms, one small file each, and the library that also holds the user's."""
