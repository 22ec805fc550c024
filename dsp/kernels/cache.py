"""A disk cache for compiled kernels that cannot go stale.

numba keys a cached function on its own file, and so keeps old code when a callee or a constant in
another file changes. This cache is keyed on every module of ours that the kernel's module imports.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba.cpython.hashing  # noqa: F401 - defines symbols that cached code may need
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

_IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


class KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        digest = _sources_digest(function.__module__)
        self._cache_file = IndexDataCacheFile(self.cache_path, f"{self._impl.filename_base}.{digest}", digest)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Load as numba does, but without first importing its whole compiler, which takes 0.4 s."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Save under a lock, as the window and the audio process may compile the same kernel at once."""
        from filelock import FileLock

        try:
            with FileLock(Path(self.cache_path, "kernels.lock")):
                super().save_overload(signature, compiled)
        except OSError:
            self.disable()  # A full disk costs a compilation at the next start, and nothing else.


@cache
def _sources_digest(module: str) -> str:
    """A hash of the module's source and of all that it imports from Taptone or from its own package."""
    packages = {"taptone", module.partition(".")[0]}
    reached, pending = set(), {module}
    while pending:
        name = pending.pop()
        reached.add(name)
        pending |= {other for other in _imports(name) if other.partition(".")[0] in packages} - reached
    return hashlib.sha256("".join(map(_source, sorted(reached))).encode()).hexdigest()[:16]


@cache
def _imports(module: str) -> set[str]:
    """The names in the module's top-level `from` imports that may be modules."""
    found = set()
    for parent, names in _IMPORT.findall(_source(module)):
        found |= {parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))}
    return found


def _source(module: str) -> str:
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file).read_text(encoding="utf-8") if file else ""
