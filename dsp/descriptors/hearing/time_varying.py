"""Time-varying loudness to ISO 532-1: Zwicker's model with the ear's decay and temporal integration."""

from dataclasses import dataclass

import numpy as np

from taptone.dsp.audio import ANALYSIS_RATE, Floats
from taptone.dsp.descriptors.analyzer import Block, Context, Stage
from taptone.dsp.descriptors.hearing.lanes import copy_values
from taptone.dsp.descriptors.hearing.third_octaves import POWER_RATE_HZ, STEP, band_powers, new_filter_state
from taptone.dsp.descriptors.hearing.zwicker import CRITICAL_BANDS, add_slopes, core_loudness
from taptone.dsp.kernels.compile import kernel
from taptone.dsp.kernels.denormals import flush_denormals, restore_denormals

STEPS_PER_FRAME = 4
"""The standard computes every 0.5 ms and reports every 2 ms."""

# The decay is that of a circuit with two capacitors. After a short sound the output drains quickly into the
# second; a long sound has charged that one, and both drain slowly.
SHORT_S, LONG_S, CHARGING_S = 0.005, 0.015, 0.075
LONG_DECAY = np.exp(-1 / (ANALYSIS_RATE * LONG_S))
CHARGING = np.exp(-1 / (ANALYSIS_RATE * CHARGING_S))
STEADY_SONE = 1e-5
INPUT, OUTPUT, STORED = range(3)
LANES = 32

INTEGRATION_S = np.array([0.0035, 0.070])
INTEGRATION_SHARES = np.array([0.47, 0.53])
INTEGRATION = 1 - np.exp(-1 / (ANALYSIS_RATE * INTEGRATION_S))


def _discharge() -> Floats:
    """The matrix that takes (output, stored) one sample on while the first drains into the second."""
    transfer = (LONG_S - SHORT_S) / (SHORT_S * CHARGING_S)
    rates = np.array([[-1 / SHORT_S - transfer, transfer], [1 / CHARGING_S, -1 / CHARGING_S]])
    poles, modes = np.linalg.eig(rates)
    return np.ascontiguousarray(modes * np.exp(poles / ANALYSIS_RATE) @ np.linalg.inv(modes))


DISCHARGE = _discharge()


@kernel(fastmath=True, inline="always")
def _decay_sample(core: float, output: float, stored: float) -> tuple[float, float]:
    if core >= output:
        settled = core - output < STEADY_SONE and core <= stored
        return core, core if settled else core + CHARGING * (stored - core)
    if output > stored:
        drained = max(core, DISCHARGE[0, 0] * output + DISCHARGE[0, 1] * stored)
        return drained, min(drained, DISCHARGE[1, 0] * output + DISCHARGE[1, 1] * stored)
    drained = max(core, LONG_DECAY * output)
    return drained, drained


@kernel(fastmath=True)
def apply_decay(cores: Floats, saved: Floats) -> None:
    """Let core loudness die away as it does in the ear, in place. Steps are interpolated to samples."""
    mode = flush_denormals()
    state = np.empty((3, LANES))
    copy_values(saved, state)
    rise = np.zeros(LANES)
    for step in range(len(cores)):
        for band in range(CRITICAL_BANDS):
            rise[band] = (cores[step, band] - state[INPUT, band]) / STEP
        for n in range(1, STEP + 1):
            for band in range(LANES):
                core = state[INPUT, band] + n * rise[band]
                state[OUTPUT, band], state[STORED, band] = _decay_sample(
                    core, state[OUTPUT, band], state[STORED, band]
                )
        for band in range(CRITICAL_BANDS):
            state[INPUT, band] = cores[step, band]
            cores[step, band] = max(0.0, state[OUTPUT, band])
    copy_values(state, saved)
    restore_denormals(mode)


@kernel(fastmath=True)
def integrate(totals: Floats, state: Floats) -> None:
    """Mix a quick and a slow average of total loudness, in place: short sounds are less loud."""
    mode = flush_denormals()
    previous, quick, slow = state[0], state[1], state[2]
    for step in range(len(totals)):
        for n in range(1, STEP + 1):
            total = previous + (totals[step] - previous) * (n / STEP)
            quick += INTEGRATION[0] * (total - quick)
            slow += INTEGRATION[1] * (total - slow)
        previous = totals[step]
        totals[step] = INTEGRATION_SHARES[0] * quick + INTEGRATION_SHARES[1] * slow
    state[0], state[1], state[2] = previous, quick, slow
    restore_denormals(mode)


@dataclass(frozen=True)
class LoudnessFrames:
    """One row every 2 ms, but for `steps_sone`, which is the total every 0.5 ms."""

    times_s: Floats
    total_sone: Floats
    specific: Floats
    band_powers: Floats
    steps_sone: Floats


class TimeVaryingLoudness(Stage[LoudnessFrames]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._filters = new_filter_state()
        self._decay = np.zeros((3, LANES))
        self._integration = np.zeros(3)
        self._steps_done = 0

    def process(self, block: Block) -> LoudnessFrames:
        powers = band_powers(block.frames(STEP, STEP).values.copy(), self._filters)
        steps = self._steps_done + np.arange(len(powers))
        self._steps_done += len(powers)
        reported = steps % STEPS_PER_FRAME == 0
        cores = core_loudness(powers, self.context.calibration)
        apply_decay(cores, self._decay)
        totals, specific = add_slopes(cores, reported)
        integrate(totals, self._integration)
        times_s = self.context.start_s + steps[reported] / POWER_RATE_HZ
        return LoudnessFrames(times_s, totals[reported], specific, powers[reported], totals)
