"""A bank of fourth-order gammatone filters, every half ERB from 30 Hz to 16 kHz."""

import numpy as np
from numpy.typing import NDArray

from taptone.dsp.audio import ANALYSIS_RATE, Floats
from taptone.dsp.descriptors.analyzer import Block, Context, Stage
from taptone.dsp.descriptors.hearing.lanes import copy_values, padded
from taptone.dsp.kernels.compile import kernel
from taptone.dsp.kernels.denormals import flush_denormals, restore_denormals

ORDER = 4
LOWEST_HZ, HIGHEST_HZ = 30.0, 16_000.0
SPACING_ERB = 0.5
EAR_Q, NARROWEST_ERB_HZ = 9.26449, 24.7
BANDWIDTH_PER_ERB = 1.019

ENVELOPE_RATE_HZ = 2000
STEP = ANALYSIS_RATE // ENVELOPE_RATE_HZ


def erb_hz(frequency_hz: Floats) -> Floats:
    """The equivalent rectangular bandwidth of the ear's filter at each frequency."""
    return NARROWEST_ERB_HZ + frequency_hz / EAR_Q


def _centres_hz() -> Floats:
    lowest, highest = np.log(erb_hz(np.array([LOWEST_HZ, HIGHEST_HZ])))
    return np.asarray(EAR_Q * (np.exp(np.arange(lowest, highest, SPACING_ERB / EAR_Q)) - NARROWEST_ERB_HZ))


CENTRES_HZ = _centres_hz()
CHANNELS = len(CENTRES_HZ)

# Each filter is one complex pole, four times over. Its output is analytic, so its modulus is the envelope.
POLES = np.exp(2 * np.pi * (1j * CENTRES_HZ - BANDWIDTH_PER_ERB * erb_hz(CENTRES_HZ)) / ANALYSIS_RATE)
GAINS = np.sqrt(2) * (1 - np.abs(POLES)) ** ORDER
POLE_REAL, POLE_IMAGINARY, GAIN = (
    padded(table.astype(np.float32)) for table in (POLES.real, POLES.imag, GAINS)
)
LANES = len(GAIN)
REAL, IMAGINARY = range(2)


@kernel(fastmath=True)
def _envelopes(steps: NDArray[np.float32], saved: NDArray[np.float32]) -> NDArray[np.float32]:
    mode = flush_denormals()
    state = np.empty((ORDER, 2, LANES), dtype=np.float32)
    copy_values(saved, state)
    energy = np.zeros(LANES, dtype=np.float32)
    envelopes = np.empty((len(steps), CHANNELS), dtype=np.float32)
    for step in range(len(steps)):
        for n in range(STEP):
            sample = steps[step, n]
            for channel in range(LANES):
                real, imaginary = GAIN[channel] * sample, np.float32(0)
                for stage in range(ORDER):
                    old_real, old_imaginary = state[stage, REAL, channel], state[stage, IMAGINARY, channel]
                    real += POLE_REAL[channel] * old_real - POLE_IMAGINARY[channel] * old_imaginary
                    imaginary += POLE_REAL[channel] * old_imaginary + POLE_IMAGINARY[channel] * old_real
                    state[stage, REAL, channel], state[stage, IMAGINARY, channel] = real, imaginary
                energy[channel] += real * real + imaginary * imaginary
        for channel in range(CHANNELS):
            envelopes[step, channel] = np.sqrt(energy[channel] / np.float32(STEP))
            energy[channel] = 0
    copy_values(state, saved)
    restore_denormals(mode)
    return envelopes


class GammatoneEnvelopes(Stage[NDArray[np.float32]]):
    """Each channel's RMS over every 0.5 ms, shaped (steps, CHANNELS)."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._state = np.zeros((ORDER, 2, LANES), dtype=np.float32)

    def process(self, block: Block) -> NDArray[np.float32]:
        return _envelopes(block.frames(STEP, STEP).values.copy(), self._state)


def channel_responses(frequencies_hz: Floats) -> Floats:
    """The filters' power gains, shaped (frequencies, CHANNELS): from a power spectrum to each one's power."""
    angles = 2 * np.pi * frequencies_hz / ANALYSIS_RATE
    in_phase, quadrature = np.outer(np.cos(angles), POLES.real), np.outer(np.sin(angles), POLES.imag)
    common = 1 + np.abs(POLES) ** 2 - 2 * in_phase
    positive, negative = (common - 2 * quadrature) ** -ORDER, (common + 2 * quadrature) ** -ORDER
    return np.asarray(GAINS**2 * (positive + negative) / 2)
