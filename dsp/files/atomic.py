"""Writing a file so that it is either complete or untouched."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from taptone.dsp.errors import TaptoneError


def check_writable(path: Path, *, overwrite: bool) -> None:
    """Refuse a destination that cannot work. Call it before long work, so that the work is not wasted."""
    if path.is_dir():
        raise TaptoneError(f"{path} is a folder. Give the name of a file.")
    if path.exists() and not overwrite:
        raise TaptoneError(f"{path} already exists. Choose another name, or add --force to replace it.")
    if not path.parent.is_dir():
        raise TaptoneError(f"The folder {path.parent} does not exist. Create it, or choose another.")
    if not os.access(path.parent, os.W_OK):
        raise TaptoneError(f"The folder {path.parent} is read-only. Choose another.")


@contextmanager
def atomic_path(path: Path, *, overwrite: bool, reproducible: bool = False) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which takes the place of `path` if all goes well.

    It waits for the disk, so as to outlast a power cut, unless the file is `reproducible` and replaces none.
    """
    check_writable(path, overwrite=overwrite)
    target = path.resolve()  # Through a link, replace the file that it points to.
    if target.exists() and not target.is_file():
        raise TaptoneError(f"{path} is a device or a pipe. Give the name of a file.")
    temporary = target.with_name(f".{secrets.token_hex(4)}.part{path.suffix}")
    try:
        yield temporary
        if target.exists() or not reproducible:
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        cause = error.strerror or error
        raise TaptoneError(
            f"Cannot write {path}: {cause}. Free some space, or choose another folder."
        ) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def append_text(path: Path, text: str) -> None:
    """Add to a file's end, and wait for the disk. A write that fails is taken off again."""
    size = path.stat().st_size if path.exists() else 0
    try:
        with path.open("a", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
    except OSError:
        if path.exists() and path.stat().st_size > size:
            os.truncate(path, size)
        raise


def write_text(path: Path, text: str, *, overwrite: bool) -> None:
    with atomic_path(path, overwrite=overwrite) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")
