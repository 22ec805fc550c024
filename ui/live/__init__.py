"""The Live workspace: what is heard now, and what it is made of."""
