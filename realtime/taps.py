"""Reading the ring that the callback writes. Each reader has a position of its own and holds nothing up."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from taptone.dsp.audio import Audio, Mono
from taptone.realtime.session import Session
from taptone.realtime.shared import CONSUMED, DRY, MICROPHONE, OUTPUT, RING_FRAMES, ROOM

SAFE_FRAMES = RING_FRAMES - 16_384
"""Frames older than this may be under the callback's pen."""


@dataclass(frozen=True)
class TapBlock:
    """The same frames of every tap. `dropped_frames` were lost just before them."""

    start_s: float
    sample_rate: int
    columns: Audio
    dropped_frames: int = 0

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def end_s(self) -> float:
        return self.start_s + len(self) / self.sample_rate

    def follows(self, earlier: "TapBlock") -> bool:
        """Whether this block carries on from `earlier` with no frame missing."""
        gap_frames = (self.start_s - earlier.end_s) * self.sample_rate
        return self.sample_rate == earlier.sample_rate and abs(gap_frames) < 0.5

    @property
    def dry(self) -> Audio:
        return self.columns[:, DRY : DRY + 2]

    @property
    def room(self) -> Audio:
        return self.columns[:, ROOM : ROOM + 2]

    @property
    def output(self) -> Audio:
        return self.columns[:, OUTPUT : OUTPUT + 2]

    @property
    def microphone(self) -> Mono:
        """The chosen input channel, whether or not it is the source."""
        return self.columns[:, MICROPHONE]


def copy_frames(session: Session, start: int, stop: int) -> TapBlock | None:
    """Frames that have been written, or None if the callback has come round and overwritten them."""
    columns = session.shared.ring[np.arange(start, stop) % RING_FRAMES]
    if session.frames - start > SAFE_FRAMES:
        return None
    return TapBlock(session.time_at(start), session.stream.sample_rate, columns)


class TapReader:
    """Follows the taps from now on, through changes of device.

    A reader more than `longest_lag_s` behind jumps to the present, and is told what it missed. An
    unpaced clock waits for the one reader that `sets_pace`.
    """

    def __init__(self, current: Callable[[], Session | None], longest_lag_s: float, sets_pace: bool) -> None:
        self._current, self._longest_lag_s, self._sets_pace = current, longest_lag_s, sets_pace
        self.session = current()
        self._position = self.session.frames if self.session else 0
        self._dropped = 0

    @property
    def time_s(self) -> float:
        """The time of the next frame to be read."""
        return self.session.time_at(self._position) if self.session else 0.0

    def read(self, longest_s: float = np.inf) -> TapBlock | None:
        """The frames that have arrived since the last call, up to `longest_s`; None if there are none."""
        session = self.session
        if session is None or (session.is_closed and self._position >= session.frames):
            if (session := self._current()) is self.session or session is None:
                return None
            self.session, self._position = session, 0
        written, sample_rate = session.frames, session.stream.sample_rate
        start = self._position
        stop = int(min(written, start + longest_s * sample_rate))
        is_late = written - start > min(self._longest_lag_s * sample_rate, SAFE_FRAMES)
        block = None if is_late else copy_frames(session, start, stop)
        self._position = written if block is None else stop
        if self._sets_pace:
            session.shared.set_count(CONSUMED, self._position)
        if block is None:
            self._dropped += written - start
        if not block:
            return None
        dropped, self._dropped = self._dropped, 0
        return replace(block, dropped_frames=dropped)
