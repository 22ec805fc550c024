"""How to cut a response: short partitions first, for no latency, then longer ones, which cost less."""

import math
from dataclasses import dataclass
from itertools import combinations

SMALLEST_PARTITION = 32
LARGEST_PARTITION = 65_536
LARGEST_HEAD = 32_768
MOST_LEVELS = 5

HURRY = 4
"""A level finishes its work within a quarter of its period. Taking the whole period would even the load
further, but the level would then start later in the response, and leave more to the costlier levels."""

# Relative cost of a level for each frame of audio.
COST_OF_LEVEL = 0.5
COST_OF_STAGE = 0.25
COST_OF_PARTITION = 0.3
CACHED_PARTITION = 8192  # Larger transforms outgrow the processor's cache...
UNCACHED_PENALTY = 1.3  # ...and cost this much more.


@dataclass(frozen=True)
class Span:
    """Partitions of `size` frames, the first of which starts `offset` frames into the response."""

    offset: int
    size: int
    partitions: int

    @property
    def end(self) -> int:
        return self.offset + self.size * self.partitions

    @property
    def cost(self) -> float:
        stages = math.log2(self.size) * (UNCACHED_PENALTY if self.size > CACHED_PARTITION else 1)
        return COST_OF_LEVEL + COST_OF_STAGE * stages + COST_OF_PARTITION * self.partitions


def head_size(block_size: int) -> int:
    """The size of the first partitions: the largest power of two that a block fills."""
    return min(max(1 << (block_size.bit_length() - 1), SMALLEST_PARTITION), LARGEST_HEAD)


def working_blocks(size: int, head: int) -> int:
    """Over how many blocks of `head` frames a level with partitions of `size` spreads its work."""
    return max(1, size // (HURRY * head))


def plan_partitions(frames: int, head: int) -> list[Span]:
    """The cheapest spans that cover a response of `frames`, beginning with partitions of `head`."""
    longest = min(frames, LARGEST_PARTITION)
    larger = [head << doublings for doublings in range(1, (longest // head).bit_length())]
    plans = (
        _cover(frames, [head, *sizes])
        for count in range(MOST_LEVELS)
        for sizes in combinations(larger, count)
    )
    return min(plans, key=lambda spans: sum(span.cost for span in spans))


def _cover(frames: int, sizes: list[int]) -> list[Span]:
    """Use each size until the next one is in time: it must collect a partition, and then work on it."""
    head = sizes[0]
    deadlines = [size + (working_blocks(size, head) - 1) * head for size in sizes[1:]]
    spans, offset = [], 0
    for size, deadline in zip(sizes, [*deadlines, frames], strict=True):
        if offset < frames:
            spans.append(Span(offset, size, math.ceil((min(deadline, frames) - offset) / size)))
            offset = spans[-1].end
    return spans
