"""Reading and writing sounds, tables and reports."""
