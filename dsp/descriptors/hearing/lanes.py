"""Helps a filter bank run all its bands side by side in vector instructions.

The compiler does that to a loop over bands when the bands fill whole vectors and it can see that no two rows
overlap. So coefficients are module constants, and a kernel works on a fixed-shape copy of its state.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from taptone.dsp.kernels.compile import kernel

VECTOR = 16


def padded(table: NDArray[Any]) -> NDArray[Any]:
    """A table with bands along its last axis, filled up with zeros to whole vectors."""
    widths = [(0, 0)] * (table.ndim - 1) + [(0, -table.shape[-1] % VECTOR)]
    return np.ascontiguousarray(np.pad(table, widths))


@kernel
def copy_values(source: NDArray[Any], target: NDArray[Any]) -> None:
    """`target[:] = source`, which would take seconds to compile."""
    for index in range(source.size):
        target.flat[index] = source.flat[index]
