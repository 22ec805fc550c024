"""The shapes that sound travels in, and decibels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import soxr
from numpy.typing import ArrayLike, NDArray

Audio = NDArray[np.float32]
"""Samples shaped (frames, channels)."""
Mono = NDArray[np.float32]
"""Samples shaped (frames,)."""
Floats = NDArray[np.float64]

ANALYSIS_RATE = 48_000
"""Everything is analysed at this rate, so that results do not depend on the device's."""

FLOOR_DB = -200.0
"""The level given to digital silence."""

LARGEST_SAMPLE = 1e6
"""Beyond 120 dB over full scale a sample is damage, and its square would overflow a sum."""


def power_to_db(power: ArrayLike) -> Any:
    """Decibels of a power, or of an array of them; never below `FLOOR_DB`."""
    return 10 * np.log10(np.maximum(power, 10 ** (FLOOR_DB / 10)))


def to_db(amplitude: ArrayLike) -> Any:
    """Decibels of an amplitude, or of an array of them; never below `FLOOR_DB`."""
    return 2 * power_to_db(np.maximum(np.abs(amplitude), 10 ** (FLOOR_DB / 20)))


def from_db(level_db: ArrayLike) -> Any:
    """The amplitude of a level in decibels, or of an array of them."""
    return np.power(10.0, np.divide(level_db, 20))


def repaired(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """The samples with zero in place of NaN, infinity and absurd values. Clean ones are not copied."""
    if samples.size == 0 or -LARGEST_SAMPLE <= samples.min() <= samples.max() <= LARGEST_SAMPLE:
        return samples
    return np.where(np.abs(samples) <= LARGEST_SAMPLE, samples, np.float32(0))


def mixdown(audio: Audio) -> Mono:
    """The mean of the channels."""
    channels = audio.shape[1]
    mono: Mono = audio @ np.full(channels, 1 / channels, np.float32) if channels > 1 else audio[:, 0]
    return np.ascontiguousarray(mono)


@dataclass(frozen=True, eq=False)
class Sound:
    """Audio that knows its rate. Samples of any float type, or of one dimension, become `Audio`."""

    samples: Audio
    sample_rate: int

    def __post_init__(self) -> None:
        samples = np.ascontiguousarray(self.samples, dtype=np.float32)
        object.__setattr__(self, "samples", samples[:, None] if samples.ndim == 1 else samples)

    @property
    def frames(self) -> int:
        return len(self.samples)

    @property
    def channels(self) -> int:
        return int(self.samples.shape[1])

    @property
    def duration_s(self) -> float:
        return self.frames / self.sample_rate

    def resampled(self, sample_rate: int) -> "Sound":
        if sample_rate == self.sample_rate:
            return self
        return Sound(soxr.resample(self.samples, self.sample_rate, sample_rate), sample_rate)

    def mono(self) -> Mono:
        """The sound as analysis hears it: one channel at `ANALYSIS_RATE`."""
        feed = AnalysisFeed(self.sample_rate)
        return np.concatenate([feed.process(self.samples), feed.flush()])


class AnalysisFeed:
    """Turns a stream of audio at any rate into finite mono at `ANALYSIS_RATE`, keeping its timing."""

    def __init__(self, sample_rate: float) -> None:
        native = sample_rate == ANALYSIS_RATE
        self._resampler = None if native else soxr.ResampleStream(sample_rate, ANALYSIS_RATE, 1)

    def process(self, audio: Audio) -> Mono:
        return self._resample(mixdown(repaired(audio)), last=False)

    def flush(self) -> Mono:
        """What the resampler still holds at the end of the stream."""
        return self._resample(np.zeros(0, np.float32), last=True)

    def _resample(self, mono: Mono, last: bool) -> Mono:
        return mono if self._resampler is None else self._resampler.resample_chunk(mono, last=last)
