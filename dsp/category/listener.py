"""Says, about four times a second, what kind of sound is going on."""

from dataclasses import dataclass, field

import numpy as np

from taptone.dsp.audio import Floats, Mono
from taptone.dsp.category.features import describe_window
from taptone.dsp.category.model import SILENT, CategoryModel
from taptone.dsp.category.windows import Window, Windower
from taptone.dsp.verdict import Verdict

RECENT_MEMORY = 0.6
"""How much of the running verdict's past is kept from one window to the next."""


@dataclass(frozen=True)
class CategoryReport:
    time_s: float
    verdict: Verdict


@dataclass
class _Tally:
    """A weighted mean of windows, in which the past fades by `memory` at each."""

    memory: float
    weight: float = 0.0
    evidence: Floats = field(default_factory=lambda: np.zeros(1))
    features: Floats = field(default_factory=lambda: np.zeros(1))

    def add(self, weight: float, evidence: Floats, features: Floats) -> None:
        self.weight = self.memory * self.weight + weight
        share = weight / self.weight
        self.evidence = self.evidence + share * (evidence - self.evidence)
        self.features = self.features + share * (features - self.features)

    def verdict(self, model: CategoryModel) -> Verdict:
        return model.judge(self.evidence, self.features) if self.weight else SILENT


class CategoryListener:
    def __init__(self, model: CategoryModel) -> None:
        self._windower = Windower()
        self.use(model)

    def use(self, model: CategoryModel) -> None:
        """Judge with this model from now on, forgetting earlier verdicts."""
        self.model = model
        self._recent, self._whole = _Tally(RECENT_MEMORY), _Tally(1.0)

    def process(self, mono: Mono) -> list[CategoryReport]:
        return [self._hear(window) for window in self._windower.process(mono)]

    def flush(self) -> list[CategoryReport]:
        return [self._hear(window) for window in self._windower.flush()]

    def summary(self) -> Verdict:
        """The verdict on everything heard, in which louder stretches count for more."""
        return self._whole.verdict(self.model)

    def _hear(self, window: Window) -> CategoryReport:
        if not window.is_silent:
            features = describe_window(window, self.model.aspects)
            evidence = self.model.evidence(features)
            for tally in (self._recent, self._whole):
                tally.add(window.weight, evidence, features)
        if window.is_silent or window.is_background:
            self._recent = _Tally(RECENT_MEMORY)
        return CategoryReport(window.time_s, self._recent.verdict(self.model))


def categorise(mono: Mono, model: CategoryModel) -> Verdict:
    """The verdict on a whole sound."""
    listener = CategoryListener(model)
    listener.process(mono)
    listener.flush()
    return listener.summary()
