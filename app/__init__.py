"""Tap something, hear it in any room, and see what it is made of and why.

The public names are imported when first used, so that `import taptone` costs nothing.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "Sound": "dsp.audio",
    "TaptoneError": "dsp.errors",
    "Convolver": "dsp.convolution.convolver",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'taptone' has no attribute {name!r}")
    return getattr(import_module(f"taptone.{_HOMES[name]}"), name)
