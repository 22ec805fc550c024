"""The Study workspace: listening tests and guided lessons."""
