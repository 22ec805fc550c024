"""Keeps BLAS to one thread. Our matrices are small, and its other threads would spin between them."""

import os
from contextlib import AbstractContextManager, nullcontext

VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def start_with_one_blas_thread() -> None:
    """For a process of our own, and its children. Call it before numpy is imported."""
    for variable in VARIABLES:
        os.environ.setdefault(variable, "1")


def one_blas_thread() -> AbstractContextManager[object]:
    """For a while, in somebody else's process. A number that the environment chose is left alone."""
    if any(variable in os.environ for variable in VARIABLES):
        return nullcontext()
    from threadpoolctl import threadpool_limits

    limits: AbstractContextManager[object] = threadpool_limits(1, "blas")
    return limits
