"""Cut the work on one partition into small steps, and deal them out evenly over the callbacks.

The transform is walked depth first: each small node goes down to single points, is multiplied by the
response and comes back up while it is still in the processor's cache.
"""

import math
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import Annotated, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from taptone.dsp.convolution.partitions import COST_OF_LEVEL, COST_OF_PARTITION, COST_OF_STAGE, Span
from taptone.dsp.convolution.transform import ROOT
from taptone.dsp.kernels.vectors import LANES

GRAIN = 1024 // LANES  # the most packs that one step works on


class Action(IntEnum):
    READ = 0
    SPLIT = 1
    FORWARD = 2
    MULTIPLY = 3
    INVERSE = 4
    MERGE = 5
    WRITE = 6


class Step(NamedTuple):
    """An action on `size` packs from `start`. SPLIT and MERGE do that in each `quarter` of their node."""

    action: Action
    start: int
    size: int
    node: int = 0
    quarter: int = 0


STEP_RECORD = np.dtype([(name, np.int64) for name in Step._fields])
Steps = Annotated[NDArray[np.void], numba.from_dtype(STEP_RECORD)[::1]]


@lru_cache(maxsize=64)
def schedule(span: Span, blocks: int) -> tuple[Steps, NDArray[np.int64]]:
    """The steps in order, and where each block's share of them starts, followed by their end."""
    size = span.size // LANES
    steps = [*_pieces(Action.READ, 0, size), *_filter_node(0, size, ROOT), *_pieces(Action.WRITE, 0, size)]
    costs = np.array([_cost(step, span.partitions) for step in steps])
    midpoints = (np.cumsum(costs) - costs / 2) / costs.sum()
    shares = np.searchsorted(midpoints, np.linspace(0, 1, blocks + 1))
    return np.array(steps, STEP_RECORD), shares.astype(np.int64)


def _filter_node(start: int, size: int, node: int) -> Iterator[Step]:
    if size <= GRAIN:
        yield Step(Action.FORWARD, start, size, node)
        yield from _pieces(Action.MULTIPLY, start, size, grain=GRAIN // 4)
        yield Step(Action.INVERSE, start, size, node)
        return
    quarter = size // 4
    yield from _pieces(Action.SPLIT, start, quarter, node, quarter)
    for child in range(4):
        yield from _filter_node(start + child * quarter, quarter, 4 * node + child)
    yield from _pieces(Action.MERGE, start, quarter, node, quarter)


def _pieces(
    action: Action, start: int, size: int, node: int = 0, quarter: int = 0, grain: int = GRAIN
) -> Iterator[Step]:
    for piece in range(start, start + size, grain):
        yield Step(action, piece, min(size, grain), node, quarter)


def _cost(step: Step, partitions: int) -> float:
    match step.action:
        case Action.READ | Action.WRITE:
            return step.size * COST_OF_LEVEL / 2
        case Action.SPLIT | Action.MERGE:
            return step.size * 4 * COST_OF_STAGE
        case Action.FORWARD | Action.INVERSE:
            return step.size * math.log2(step.size * LANES) * COST_OF_STAGE / 2
        case Action.MULTIPLY:
            return step.size * partitions * COST_OF_PARTITION
