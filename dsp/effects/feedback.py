"""Hear a microphone start to howl through the loudspeakers.

A loop with a gain above one makes its strongest frequency grow by the same number of decibels on each
round, until something saturates, and then hold. So there is a howl when

- one partial without harmonics (a horn has them) grows evenly, or does not fade (a struck glass must); or
- the whole signal grows evenly, or overloads the input and does not fade.

A steady, loud and pure tone from any source, such as a whistle or a test signal, cannot be told from a howl.
"""

from dataclasses import dataclass

import numpy as np

from taptone.dsp.audio import Floats, Mono, power_to_db, repaired

HOP_S = 0.02
HOPS_IN_WINDOW = 2
LOWEST_HZ = 60.0
MEMORY_HOPS = 100  # A partial that swells again as it beats stays below its level of the last two seconds.

AUDIBLE_DBFS = -40.0
OVERLOAD_DBFS = -4.0
LEAST_SHARE_DB = -6.0  # of the whole signal, for a partial to count as alone

GROWTH_HOPS = (8, 12, 16, 24)  # spans over which growth is looked for, each in four parts
LEAST_GROWTH_DB = 12.0
PARTIAL_EVENNESS = 0.6  # the slowest part's growth over the fastest's
TOTAL_EVENNESS = 0.7

STEADY_HOPS = 15
LARGEST_DIP_DB = 1.5
LARGEST_FADE_DB = 0.25

HIGHEST_HARMONIC = 8
RESOLVED_BINS = 3  # Closer harmonics merge into one peak.
HARMONIC_DB = -30.0  # below the strongest partial


@dataclass(frozen=True)
class Howl:
    frequency_hz: float


class FeedbackDetector:
    """Feed it the microphone while that is monitored. Levels are relative to a full-scale sine."""

    def __init__(self, sample_rate: int) -> None:
        self._hop = round(HOP_S * sample_rate)
        window = np.hanning(HOPS_IN_WINDOW * self._hop)
        self._window = window * 2 / np.sqrt(len(window) * np.sum(window**2))
        self._bin_hz = sample_rate / len(window)
        self.reset()

    def reset(self) -> None:
        self._unread = np.zeros(0, np.float32)
        self._spectra = np.zeros((MEMORY_HOPS, len(self._window) // 2 + 1))  # a ring of power spectra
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
        is_howl = (
            (is_alone and (_has_grown(partial_db, PARTIAL_EVENNESS) or _does_not_fade(partial_db)))
            or _has_grown(total_db, TOTAL_EVENNESS)
            or (total_db[-1] > OVERLOAD_DBFS and _does_not_fade(total_db))
        )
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


def _has_harmonics(power: Floats, position: float) -> bool:
    """Whether the partial at a fractional bin has two of its three nearest harmonics. A room may cancel one."""

    def is_present(place: float) -> bool:
        near = power[max(round(place) - 1, 0) : round(place) + 2]
        return bool(power_to_db(near.sum() / power.max()) > HARMONIC_DB)

    for number in range(1, HIGHEST_HARMONIC + 1):
        spacing = position / number
        neighbours = (number - 1, number + 1, number + 2) if number > 1 else (2, 3, 4)
        if spacing > RESOLVED_BINS and sum(is_present(spacing * other) for other in neighbours) >= 2:
            return True
    return False
