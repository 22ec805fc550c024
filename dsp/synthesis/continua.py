"""Circles of sounds that morph from object to object, as in Koumura and Furukawa (2017)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from taptone.dsp.audio import ANALYSIS_RATE, Audio, Sound, from_db
from taptone.dsp.synthesis.morph import morph
from taptone.dsp.synthesis.objects import ModalObject
from taptone.dsp.synthesis.render import falling_ramp, opening_in_room, render_modes

STEPS = 21
"""An original and the 20 morphs that lead to the next one."""

DURATION_S = 2.0
FADE_S = 0.5
FAST_TIME_CONSTANT_S = 0.125
FAST_LEVEL_DB = -30.0
"""Every stimulus has this greatest "fast" level, in dBFS. It leaves room for the peak of a wooden knock."""


@dataclass(frozen=True, eq=False)
class Stimulus:
    """One place on a circle: `step` 21sts of the way from the object `start` to the object `end`."""

    start: ModalObject
    end: ModalObject
    step: int
    circle: int
    position: int
    circle_size: int

    @property
    def is_original(self) -> bool:
        return self.step == 0

    @property
    def pair(self) -> str:
        return f"{self.start.name}-{self.end.name}"

    @property
    def name(self) -> str:
        return self.start.name if self.is_original else f"{self.pair}-{self.step:02d}"

    @property
    def fraction(self) -> float:
        return self.step / STEPS

    @property
    def angle(self) -> float:
        """The place on the circle, in radians."""
        return 2 * math.pi * self.position / self.circle_size

    def object(self) -> ModalObject:
        return morph([self.start, self.end], [1 - self.fraction, self.fraction])


def circular_continuum(objects: Sequence[ModalObject], circle: int = 0) -> list[Stimulus]:
    """Return the stimuli that lead through the objects and back to the first."""
    count = len(objects)
    return [
        Stimulus(start, objects[(index + 1) % count], step, circle, index * STEPS + step, count * STEPS)
        for index, start in enumerate(objects)
        for step in range(STEPS)
    ]


def render_stimulus(
    stimulus: Stimulus, sample_rate: int = ANALYSIS_RATE, response: Audio | None = None
) -> Sound:
    """Return a stimulus as the paper presents it: 2 s long, with a 0.5 s raised-cosine fade at the end.

    `response` is a room's, at the same rate. All stimuli have the same greatest "fast" level, dry or not.
    """
    samples = render_modes(stimulus.object().strike(), sample_rate, DURATION_S).samples
    if response is not None:
        samples = opening_in_room(samples[:, 0], response)
    fade = falling_ramp(round(FADE_S * sample_rate))
    samples[-len(fade) :] *= fade[:, np.newaxis]
    return Sound(samples * (from_db(FAST_LEVEL_DB) / greatest_fast_rms(samples, sample_rate)), sample_rate)


def greatest_fast_rms(samples: Audio, sample_rate: int) -> float:
    """Return the highest reading of a meter with "fast" time weighting, for a sound of a few seconds."""
    time_constant = FAST_TIME_CONSTANT_S * sample_rate
    growth = np.exp(np.arange(len(samples)) / time_constant)
    power = np.einsum("fc,fc->f", samples, samples) / samples.shape[1]
    return math.sqrt((np.cumsum(power * growth) / growth).max() / time_constant)
