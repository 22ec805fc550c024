"""The third-octave filter bank of ISO 532-1, with its squaring and smoothing."""

import numpy as np
from numpy.typing import NDArray

from taptone.dsp.audio import ANALYSIS_RATE, Floats
from taptone.dsp.descriptors.hearing.iso532_tables import FILTER_GAINS, POLE_OFFSETS, THIRD_OCTAVE_HZ
from taptone.dsp.descriptors.hearing.lanes import copy_values, padded
from taptone.dsp.kernels.compile import kernel
from taptone.dsp.kernels.denormals import flush_denormals, restore_denormals

POWER_RATE_HZ = 2000
STEP = ANALYSIS_RATE // POWER_RATE_HZ
BANDS = len(THIRD_OCTAVE_HZ)
SECTIONS = 3

GAIN = padded(FILTER_GAINS)
B1 = (2.0, 0.0, -2.0)
B2 = (1.0, -1.0, 1.0)
A1 = padded(-2 - POLE_OFFSETS[:, 0::2].T)
A2 = padded(1 - POLE_OFFSETS[:, 1::2].T)
SMOOTHING_S = 2 / (3 * np.minimum(THIRD_OCTAVE_HZ, 1000))
SMOOTHING = padded(1 - np.exp(-1 / (ANALYSIS_RATE * SMOOTHING_S)))
LANES = len(GAIN)
FIRST_DELAY, SECOND_DELAY, SMOOTHED = range(3)


def new_filter_state() -> Floats:
    return np.zeros((3, SECTIONS, LANES))


@kernel(fastmath=True)
def band_powers(steps: NDArray[np.float32], saved: Floats) -> Floats:
    """Each band's smoothed mean square at the first sample of each step, shaped (steps, BANDS)."""
    mode = flush_denormals()
    state = np.empty((3, SECTIONS, LANES))
    copy_values(saved, state)
    powers = np.empty((len(steps), BANDS))
    for step in range(len(steps)):
        for n in range(STEP):
            sample = steps[step, n]
            for band in range(LANES):
                x = GAIN[band] * sample
                for section in range(SECTIONS):
                    y = x + state[FIRST_DELAY, section, band]
                    state[FIRST_DELAY, section, band] = (
                        B1[section] * x - A1[section, band] * y + state[SECOND_DELAY, section, band]
                    )
                    state[SECOND_DELAY, section, band] = B2[section] * x - A2[section, band] * y
                    x = y
                power = x * x
                for section in range(SECTIONS):
                    before = state[SMOOTHED, section, band]
                    power = before + SMOOTHING[band] * (power - before)
                    state[SMOOTHED, section, band] = power
            if n == 0:
                for band in range(BANDS):
                    powers[step, band] = state[SMOOTHED, SECTIONS - 1, band]
    copy_values(state, saved)
    restore_denormals(mode)
    return powers


def band_responses(frequencies_hz: Floats) -> Floats:
    """The filters' power gains, shaped (frequencies, BANDS): they turn a power spectrum into band powers."""
    delay = np.exp(-2j * np.pi * frequencies_hz[:, None] / ANALYSIS_RATE)
    response = np.ones_like(delay) * GAIN
    for b1, b2, a1, a2 in zip(B1, B2, A1, A2, strict=True):
        response *= (1 + b1 * delay + b2 * delay**2) / (1 + a1 * delay + a2 * delay**2)
    return np.asarray(np.abs(response[:, :BANDS]) ** 2)
