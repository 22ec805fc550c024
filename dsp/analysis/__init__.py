"""The one analysis path that files, live input and training share."""
