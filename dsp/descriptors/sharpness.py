"""Sharpness: the centre of gravity of specific loudness, with the highest bands stressed."""

import numpy as np

from taptone.dsp.audio import Floats
from taptone.dsp.descriptors.analyzer import Analyzer, Block, Context
from taptone.dsp.descriptors.declaration import Descriptor
from taptone.dsp.descriptors.hearing.third_octaves import BANDS
from taptone.dsp.descriptors.hearing.time_varying import TimeVaryingLoudness
from taptone.dsp.descriptors.hearing.zwicker import BARK, BARK_STEP, stationary_loudness
from taptone.dsp.descriptors.series import Series, Values, ratio

SHARPNESS = Descriptor(
    key="sharpness_acum", label="Sharpness", unit="acum", source="DIN 45692",
    meaning="How shrill it sounds. A narrow band of noise at 1 kHz and 60 dB is 1; a hiss is 3 or more.",
)  # fmt: skip
AURES = Descriptor(
    key="sharpness_aures_acum", label="Sharpness (Aures)", unit="acum", source="Aures 1985",
    meaning="Sharpness that also grows with loudness.",
)  # fmt: skip

ACUM_PER_BARK = 0.11
DIN_WEIGHTS = BARK * np.where(BARK > 15.8, 0.85 + 0.15 * np.exp(0.42 * (BARK - 15.8)), 1.0)
AURES_WEIGHTS = 0.078 * np.exp(0.171 * BARK)
INTEGRALS = BARK_STEP * np.column_stack([np.ones_like(BARK), DIN_WEIGHTS, AURES_WEIGHTS])
AUDIBLE_SONE = 0.01


def sharpness(specific_loudness: Floats) -> tuple[Values, Values, Floats]:
    """DIN sharpness, Aures's sharpness and loudness (zero if inaudible) of each row of specific loudness."""
    loudness, din, aures = (specific_loudness @ INTEGRALS).T
    loudness = np.where(loudness > AUDIBLE_SONE, loudness, 0.0)
    return (
        ACUM_PER_BARK * ratio(din, loudness),
        ACUM_PER_BARK * ratio(aures, np.log1p(0.05 * loudness)),
        loudness,
    )


class Sharpness(Analyzer):
    """The summary is the standard's sharpness of the mean spectrum, each moment weighted by its loudness.

    A steady sound gets the standard's value, and silence around a sound changes nothing.
    """

    descriptors = (SHARPNESS, AURES)
    shortest_s = 0.002

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._band_sums = np.zeros((1, BANDS))
        self._weight = 0.0

    def process(self, block: Block) -> dict[str, Series]:
        frames = block.shared(TimeVaryingLoudness)
        din, aures, loudness = sharpness(frames.specific)
        self._band_sums += frames.total_sone @ frames.band_powers
        self._weight += frames.total_sone.sum()
        return {
            SHARPNESS.key: Series(frames.times_s, din, loudness),
            AURES.key: Series(frames.times_s, aures, loudness),
        }

    def summary(self) -> dict[str, float | None]:
        _, specific = stationary_loudness(self._band_sums / (self._weight or 1.0), self.context.calibration)
        (din,), (aures,), (loudness,) = sharpness(specific)
        return {SHARPNESS.key: din if loudness else None, AURES.key: aures if loudness else None}
