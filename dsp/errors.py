"""The one exception that users are meant to read."""


class TaptoneError(Exception):
    """A failure told in one line: what happened, and what to do about it."""


def explain(error: TaptoneError | OSError) -> str:
    """The line to show for an error, without the number that the system puts in front of its own."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)
