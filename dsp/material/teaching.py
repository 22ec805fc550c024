"""Learning the user's own objects from a few taps on each."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from taptone.dsp.errors import TaptoneError
from taptone.dsp.learning.network import softmax
from taptone.dsp.material.adaptation import RoomEstimate
from taptone.dsp.material.classifiers import Earlier
from taptone.dsp.material.features import Features
from taptone.dsp.material.fingerprint import fingerprint, likeness
from taptone.dsp.strikes.recording import Recording
from taptone.dsp.verdict import UNSURE, Verdict

TAPS_PER_OBJECT = 3
MOST_TAPS = 2000
LONGEST_NAME = 100
#: An object's probability goes with its likeness to this power.
SHARPNESS = 15.0
SURE = 0.6
#: A strike is familiar if it is this like an object whose taps were all equal. The more they differed, the
#: less is asked, down to the second figure.
FAMILIAR, BARELY_FAMILIAR = 0.3, 0.2


@dataclass(frozen=True)
class Tap:
    name: str
    recording: Recording

    @cached_property
    def fingerprint(self) -> Features:
        return fingerprint(self.recording)


@dataclass(frozen=True)
class TeachingReport:
    """How well each tap is recognised from all the others.

    `accuracy` is the mean over the objects that have two taps or more, and None if there is nothing to tell
    apart. `confusions` holds (name, heard as, taps), the commonest first.
    """

    accuracy: float | None
    confusions: list[tuple[str, str, int]]


@dataclass(frozen=True)
class TaughtSet:
    """Named objects and their taps. It is itself the classifier: a strike is the object most like it."""

    taps: tuple[Tap, ...] = ()

    @cached_property
    def counts(self) -> dict[str, int]:
        return dict(Counter(tap.name for tap in self.taps))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.counts)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.names

    def with_tap(self, name: str, recording: Recording) -> Self:
        if len(self.taps) >= MOST_TAPS:
            raise TaptoneError(f"A taught set holds at most {MOST_TAPS} taps. Leave some out.")
        return replace(self, taps=(*self.taps, Tap(checked_name(name), recording)))

    def without(self, name: str) -> Self:
        return replace(self, taps=tuple(tap for tap in self.taps if tap.name != name))

    def without_last_tap(self, name: str) -> Self:
        last = next((tap for tap in reversed(self.taps) if tap.name == name), None)
        return replace(self, taps=tuple(tap for tap in self.taps if tap is not last))

    def renamed(self, old: str, new: str) -> Self:
        """Rename an object. Giving it the name of another joins the two."""
        new = checked_name(new)
        return replace(
            self, taps=tuple(replace(tap, name=new) if tap.name == old else tap for tap in self.taps)
        )

    def judge(
        self, recording: Recording, room: RoomEstimate | None = None, earlier: Earlier | None = None
    ) -> Verdict:
        """Name the object, or say "unsure" of one that was not taught or is too like two that were."""
        alike = likeness(self._centres, fingerprint(recording))
        probabilities = dict(zip(self.names, softmax(SHARPNESS * np.log(alike)).tolist(), strict=True))
        ranked = np.argsort(-alike)
        best = self.names[ranked[0]]
        familiar = alike[ranked[0]] >= self._least_likeness(best)
        cues = [f"{alike[rank]:.0%} like {self.names[rank]}" for rank in ranked[:2]]
        if not familiar:
            cues.insert(0, "unlike anything taught")
        return Verdict(
            best if familiar and probabilities[best] >= SURE else UNSURE, probabilities, tuple(cues)
        )

    def cross_validate(self) -> TeachingReport:
        outcomes: Counter[tuple[str, str]] = Counter()
        for tap in self.taps:
            own, count = self.names.index(tap.name), self.counts[tap.name]
            if count > 1:
                alike = likeness(self._centres, tap.fingerprint)
                alike[own] = likeness(
                    (count * self._centres[own] - tap.fingerprint) / (count - 1), tap.fingerprint
                )
                outcomes[tap.name, self.names[alike.argmax()]] += 1
        recalls = [outcomes[name, name] / count for name, count in self.counts.items() if count > 1]
        confusions = [
            (name, heard, count) for (name, heard), count in outcomes.most_common() if name != heard
        ]
        return TeachingReport(
            float(np.mean(recalls)) if recalls and len(self.names) > 1 else None, confusions
        )

    def _least_likeness(self, name: str) -> float:
        fingerprints = [tap.fingerprint for tap in self.taps if tap.name == name]
        variance = float(np.var(fingerprints, axis=0).sum())
        return max(FAMILIAR * math.exp(-0.3 * variance), BARELY_FAMILIAR)

    @cached_property
    def _centres(self) -> Features:
        """Each object's mean fingerprint."""
        return np.array(
            [
                np.mean([tap.fingerprint for tap in self.taps if tap.name == name], axis=0)
                for name in self.names
            ]
        )


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise TaptoneError(f"Give the object a name of 1 to {LONGEST_NAME} characters.")
    if name.casefold() == UNSURE:
        raise TaptoneError(f'"{UNSURE}" is the verdict on objects that were not taught. Choose another name.')
    return name
