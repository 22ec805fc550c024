"""Keeps event times true when analysis has to skip.

The listener counts only the samples that it is given. Each gap, from falling behind or from a change of
device, leaves a splice that says how far the engine's clock is ahead from there on. Offsets come from
frame counts and are never added up, so times do not drift.
"""

from collections import deque
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

KEPT_SPLICES = 64
SEAM_S = 0.02


class Splices:
    def __init__(self) -> None:
        self._starts_s: deque[float] = deque(maxlen=KEPT_SPLICES)
        self._offsets_s: deque[float] = deque(maxlen=KEPT_SPLICES)

    def add(self, listener_s: float, engine_s: float) -> None:
        """The listener's sample at `listener_s` is the engine's at `engine_s`."""
        self._starts_s.append(listener_s)
        self._offsets_s.append(engine_s - listener_s)

    def engine_time(self, listener_s: ArrayLike) -> Any:
        """A time, or an array of them, on the engine's clock."""
        splice = np.maximum(np.searchsorted(self._starts_s, listener_s, side="right") - 1, 0)
        return np.add(listener_s, np.take(self._offsets_s, splice))

    def is_seam(self, listener_s: float) -> bool:
        """Whether an onset here may be only the click of a join."""
        return any(start_s > 0 and abs(listener_s - start_s) < SEAM_S for start_s in self._starts_s)
