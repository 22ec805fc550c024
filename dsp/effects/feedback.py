"""Hear a microphone start to howl through the loudspeakers.

A loop with a gain above one makes its strongest frequency grow by the same number of decibels on each
round, until something saturates, and then hold. So there is a howl when

- the whole signal, or one partial without harmonics (a horn has them), grows evenly; or
- such a partial, or a very loud signal, has swelled to its level and does not fade (a struck glass must); or
- the input clips and does not fade.

A test tone that starts at its full level is left alone. A whistle that swells cannot be told from a howl.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from taptone.dsp.audio import Floats, Mono, from_db, power_to_db, repaired

HOP_S = 0.02
HOPS_IN_WINDOW = 2
LOWEST_HZ = 60.0
MEMORY_HOPS = 100  # A partial that swells again as it beats stays below its level of the last two seconds.

AUDIBLE_DBFS = -40.0
VERY_LOUD_DBFS = -4.0
CLIPPING_DBFS = 0.5  # more than any sine can hold
LEAST_SHARE_DB = -6.0  # of the whole signal, for a partial to count as alone

GROWTH_HOPS = (8, 12, 16, 24)  # spans over which growth is looked for, each in four parts
LEAST_GROWTH_DB = 12.0
PARTIAL_EVENNESS = 0.6  # the slowest part's growth over the fastest's
TOTAL_EVENNESS = 0.7

STEADY_HOPS = 15
LARGEST_DIP_DB = 1.5
LARGEST_FADE_DB = 0.25

TICKS_IN_HOP = 20  # The peak level is followed in ticks of a millisecond.
PERIOD_TICKS = 10  # long enough to hold a peak of the lowest frequency
SWELL_STEPS_DB = (-46.0, -26.0, -6.0)  # below the present level
ABRUPT_TICKS = 3
SHORT_FADE_TICKS = 10

HIGHEST_HARMONIC = 8
RESOLVED_BINS = 3  # Closer harmonics merge into one peak.
HARMONIC_DB = -30.0  # below the strongest partial


@dataclass(frozen=True)
class Howl:
    frequency_hz: float


class FeedbackDetector:
    """Feed it the microphone while that is monitored. Levels are relative to a full-scale sine."""

    def __init__(self, sample_rate: int) -> None:
        self._hop = round(HOP_S * sample_rate / TICKS_IN_HOP) * TICKS_IN_HOP
        window = np.hanning(HOPS_IN_WINDOW * self._hop)
        self._window = window * 2 / np.sqrt(len(window) * np.sum(window**2))
        self._bin_hz = sample_rate / len(window)
        self.reset()

    def reset(self) -> None:
        self._unread = np.zeros(0, np.float32)
        self._spectra = np.zeros((MEMORY_HOPS, len(self._window) // 2 + 1))  # a ring of power spectra
        self._peaks = np.zeros(MEMORY_HOPS * TICKS_IN_HOP)
        self._hops = 0

    def process(self, microphone: Mono) -> Howl | None:
        """Take any number of samples, and say whether a howl was heard in them."""
        self._unread = np.concatenate([self._unread, repaired(microphone)])
        howl = None
        while len(self._unread) >= len(self._window):
            power = np.abs(np.fft.rfft(self._unread[: len(self._window)] * self._window)) ** 2
            power[: round(LOWEST_HZ / self._bin_hz)] = 0
            self._spectra[self._hops % MEMORY_HOPS] = power
            self._hops += 1
            peaks = np.abs(self._unread[: self._hop]).reshape(TICKS_IN_HOP, -1).max(axis=1)
            self._peaks = np.concatenate([self._peaks[TICKS_IN_HOP:], peaks])
            self._unread = self._unread[self._hop :]
            howl = howl or self._judge(power)
        return howl

    def _judge(self, power: Floats) -> Howl | None:
        strongest = int(np.argmax(power[1:-1])) + 1
        partial = slice(strongest - 1, strongest + 2)
        if power_to_db(power.sum()) < AUDIBLE_DBFS or not power[partial].any():
            return None
        position = float(np.average(np.arange(len(power))[partial], weights=power[partial]))
        partial_db, total_db = self._history_db(partial), self._history_db(slice(None))
        is_alone = partial_db[-1] - total_db[-1] > LEAST_SHARE_DB and not _has_harmonics(power, position)
        grows = _has_grown(total_db, TOTAL_EVENNESS) or (
            is_alone and _has_grown(partial_db, PARTIAL_EVENNESS)
        )
        total_holds = total_db[-1] > VERY_LOUD_DBFS and _does_not_fade(total_db)
        holds = total_holds or (is_alone and _does_not_fade(partial_db))
        clips = total_holds and total_db[-1] > CLIPPING_DBFS
        is_howl = grows or clips or (holds and _has_swelled(self._peaks))
        return Howl(position * self._bin_hz) if is_howl else None

    def _history_db(self, bins: slice) -> Floats:
        """The level in some bins, oldest first."""
        levels_db: Floats = power_to_db(np.roll(self._spectra[:, bins].sum(axis=1), -self._hops))
        return levels_db


def _has_grown(levels_db: Floats, evenness: float) -> bool:
    if levels_db[-1] < levels_db.max():
        return False
    rises_db = (np.diff(levels_db[-hops - 1 :: hops // 4]) for hops in GROWTH_HOPS)
    return any(rise.sum() > LEAST_GROWTH_DB and rise.min() > evenness * rise.max() for rise in rises_db)


def _does_not_fade(levels_db: Floats) -> bool:
    recent_db = levels_db[-STEADY_HOPS:]
    dips_db = np.maximum.accumulate(levels_db)[-STEADY_HOPS:] - recent_db
    thirds_db = recent_db.reshape(3, -1).mean(axis=1)
    return bool(
        recent_db.min() > AUDIBLE_DBFS
        and dips_db.max() < LARGEST_DIP_DB
        and thirds_db[-1] > thirds_db.max() - LARGEST_FADE_DB
    )


def _has_swelled(peaks: Floats) -> bool:
    """Whether the sound rose to its level, and was not switched on at once or with a short fade.

    However fast a loop is, it takes as long over its early decibels as over its late ones. A fade does not.
    """
    envelope = sliding_window_view(peaks, PERIOD_TICKS).max(axis=1)
    level = np.median(envelope[-STEADY_HOPS * TICKS_IN_HOP :])
    last_below = [np.flatnonzero(envelope < level * step).max(initial=0) for step in from_db(SWELL_STEPS_DB)]
    early, late = np.diff(last_below)
    return bool(late > SHORT_FADE_TICKS or (late > ABRUPT_TICKS and early > late / 2))


def _has_harmonics(power: Floats, position: float) -> bool:
    """Whether a partial has two of its three nearest harmonics, as a room may cancel one."""

    def is_present(place: float) -> bool:
        near = power[max(round(place) - 1, 0) : round(place) + 2]
        return bool(power_to_db(near.sum() / power.max()) > HARMONIC_DB)

    for number in range(1, HIGHEST_HARMONIC + 1):
        spacing = position / number
        neighbours = (number - 1, number + 1, number + 2) if number > 1 else (2, 3, 4)
        if spacing > RESOLVED_BINS and sum(is_present(spacing * other) for other in neighbours) >= 2:
            return True
    return False
