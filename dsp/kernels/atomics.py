"""Ordered access to integers that two threads or processes share.

Whatever a thread wrote before `store_release` is visible to the thread that sees the new value through
`load_acquire`. Each function takes a contiguous int64 array and works both in kernels and from Python.
"""

# mypy: allow-untyped-decorators

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from taptone.dsp.kernels.compile import kernel

WORD_BYTES = 8
_WORDS = types.int64[::1]


def _word(context: Any, builder: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(_WORDS)(context, builder, array).data, [index])


@intrinsic
def _load(_typing: Any, _array: Any, _index: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_word(context, builder, *arguments), "acquire", WORD_BYTES)

    return types.int64(_WORDS, types.intp), emit


@intrinsic
def _exchange(_typing: Any, _array: Any, _index: Any, _value: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array, index, value = arguments
        return builder.atomic_rmw("xchg", _word(context, builder, array, index), value, "acq_rel")

    return types.int64(_WORDS, types.intp, types.int64), emit


@kernel
def load_acquire(words: NDArray[np.int64], index: int) -> int:
    """Read `words[index]`, and see everything that was written before it was stored."""
    value: int = _load(words, index)
    return value


@kernel
def store_release(words: NDArray[np.int64], index: int, value: int) -> None:
    """Write `words[index]`, publishing everything that this thread wrote before."""
    _exchange(words, index, value)


@kernel
def exchange(words: NDArray[np.int64], index: int, value: int) -> int:
    """Write `words[index]` and return what it held, as one indivisible step."""
    previous: int = _exchange(words, index, value)
    return previous
