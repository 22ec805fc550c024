"""Streaming onset detection.

An onset is a frame in which several bands stand well above everything that they held in the 50 ms
before. Only ratios count, so level does not matter; a click shows between the partials of a ringing
tail; and the pulses of a motor or a voice, which repeat within 50 ms, do not count again.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from taptone.dsp.audio import Mono
from taptone.dsp.kernels.compile import kernel
from taptone.dsp.strikes.spectra import BRIEF_FRAME, BRIEF_HOP, Power, band_sums, power_frames

BAND_EDGES = np.array([1, 3, 5, 7, 9, 12, 15, 19, 24, 30, 37, 46, 57, 71, 88, 110, 137, 171])
MEMORY_FRAMES = 10
LOOK_AHEAD_FRAMES = 2
#: A band counts for as much as it rises beyond the first figure. The bands must add up to the second.
BAND_RISE_DB = 3.0
TOTAL_RISE_DB = 14.0
#: Bands this far below the loudest hold only leakage and rounding noise.
DYNAMIC_RANGE = 1e-8
SILENT_POWER = 1e-16
#: A sound that is cut off also clicks, but leaves less than this share of its power behind.
SURVIVING_SHARE = 0.25


@dataclass(frozen=True)
class Onset:
    """The start of a sound. Positions count samples from the start of the stream."""

    position: int
    known_at: int  #: How much of the stream it took to find it.
    strength_db: float  #: The power that it added, on an arbitrary scale.


class OnsetDetector:
    """Finds onsets in mono audio at the analysis rate, whatever the block size."""

    #: No onset is reported more samples late than this.
    LATENCY = BRIEF_FRAME + (LOOK_AHEAD_FRAMES + 1) * BRIEF_HOP

    def __init__(self) -> None:
        # The stream is taken to follow silence, so its first sample can be an onset.
        self._samples: Mono = np.zeros(self.LATENCY - BRIEF_HOP, np.float32)
        self._start = -len(self._samples)
        self._bands: Power = np.zeros((MEMORY_FRAMES + LOOK_AHEAD_FRAMES, len(BAND_EDGES) - 1), np.float32)

    def process(self, block: Mono) -> list[Onset]:
        """Return the onsets that this block completes."""
        samples = self._samples = np.concatenate([self._samples, block], dtype=np.float32)
        if len(samples) < self.LATENCY:
            return []
        fresh = power_frames(samples[self.LATENCY - BRIEF_FRAME :], BRIEF_FRAME, BRIEF_HOP)
        bands = np.concatenate([self._bands, band_sums(fresh, BAND_EDGES)])
        added = added_power(bands)
        onsets = []
        for frame in np.flatnonzero(added).tolist():
            first = frame * BRIEF_HOP
            offset = change_point(samples[first : first + self.LATENCY - BRIEF_HOP])
            start = self._start + first
            onsets.append(Onset(max(start + offset, 0), start + self.LATENCY, 10 * np.log10(added[frame])))
        self._bands = bands[len(fresh) :]
        self._samples = samples[len(fresh) * BRIEF_HOP :]
        self._start += len(fresh) * BRIEF_HOP
        return onsets


@kernel
def added_power(bands: Power) -> NDArray[np.float64]:
    """Return the power that an onset adds in each frame that has a past and a future; 0 for none."""
    added = np.zeros(len(bands) - MEMORY_FRAMES - LOOK_AHEAD_FRAMES)
    for index in range(len(added)):
        frame = index + MEMORY_FRAMES
        floor = max(bands[frame].max() * DYNAMIC_RANGE, SILENT_POWER)
        rise_db = gained = 0.0
        for band in range(bands.shape[1]):
            past = max(bands[index : frame - 1, band].max(), floor)
            if bands[frame, band] > past:
                rise_db += max(10 * np.log10(bands[frame, band] / past) - BAND_RISE_DB, 0.0)
                gained += bands[frame : frame + LOOK_AHEAD_FRAMES + 1, band].max() - past
        survives = bands[frame + LOOK_AHEAD_FRAMES].sum() >= SURVIVING_SHARE * bands[frame - 2].sum()
        if rise_db > TOTAL_RISE_DB and survives:
            added[index] = gained
    return added


def change_point(samples: Mono) -> int:
    """Return where `samples` most likely step from a quiet variance up to a loud one.

    It works on the slope of the signal, in which a click stands out from a ringing tail.
    """
    energy = np.cumsum(np.square(np.diff(samples), dtype=np.float64))
    count = np.arange(1, len(energy))
    remaining = len(energy) - count
    floor = energy[-1] / len(energy) * 1e-3 + SILENT_POWER**2  # keeps a codec's pre-echo from counting
    quiet = energy[:-1] / count + floor
    loud = (energy[-1] - energy[:-1]) / remaining + floor
    surprise = count * np.log(quiet) + remaining * np.log(loud)
    return int(np.argmin(np.where(loud > quiet, surprise, np.inf))) + 1
