"""Short-time spectra at the two resolutions that strikes are measured with."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from taptone.dsp.audio import ANALYSIS_RATE, Mono

Power = NDArray[np.float32]

#: 11 ms frames follow a click; 43 ms frames separate partials 50 Hz apart.
BRIEF_FRAME, BRIEF_HOP = 512, 256
FINE_FRAME, FINE_HOP = 2048, 512
#: Lossy codecs and many microphones stop here, so nothing above it may decide a result.
HIGHEST_HZ = 16_000.0


@cache
def hann(length: int) -> Mono:
    """Return a periodic Hann window."""
    return np.hanning(length + 1)[:-1].astype(np.float32)


def complex_frames(signal: Mono, frame: int, hop: int) -> NDArray[np.complex64]:
    """Return the spectrum of each whole Hann frame, shaped (frames, bins)."""
    spectra: NDArray[np.complex64] = fft.rfft(sliding_window_view(signal, frame)[::hop] * hann(frame))
    return spectra


def power_frames(signal: Mono, frame: int, hop: int) -> Power:
    """Return the power spectrum of each whole Hann frame, shaped (frames, bins)."""
    return np.square(np.abs(complex_frames(signal, frame, hop)))


def bin_of(frequency_hz: float, frame: int) -> int:
    """Return the bin nearest to a frequency in a transform of `frame` samples."""
    return round(frequency_hz * frame / ANALYSIS_RATE)


def band_sums(power: Power, edges: NDArray[np.int64]) -> Power:
    """Sum the last axis between consecutive bin `edges`."""
    return np.add.reduceat(power[..., : edges[-1]], edges[:-1], axis=-1)
