"""Learning the user's own objects from a few taps on each."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from taptone.dsp.audio import Floats
from taptone.dsp.errors import TaptoneError
from taptone.dsp.learning.network import softmax
from taptone.dsp.material.adaptation import RoomEstimate
from taptone.dsp.material.classifiers import Earlier
from taptone.dsp.material.features import Features
from taptone.dsp.material.fingerprint import SAME_OBJECT, fingerprint
from taptone.dsp.strikes.recording import Recording
from taptone.dsp.verdict import UNSURE, Verdict

TAPS_PER_OBJECT = 3
MOST_TAPS = 2000
LONGEST_NAME = 100
#: A lead in likeness of this much makes one object e times as probable as another.
LIKENESS_SCALE = 0.03
SURE = 0.6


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
    """Named objects and their taps. It is itself the classifier: a strike is the object that it is most like."""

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
        likeness = self._likeness(fingerprint(recording), np.ones(len(self.taps), bool))
        probabilities = dict(zip(self.names, softmax(likeness / LIKENESS_SCALE).tolist(), strict=True))
        ranked = np.argsort(-likeness)
        best = self.names[ranked[0]]
        familiar = likeness[ranked[0]] >= SAME_OBJECT
        cues = [f"{max(likeness[rank], 0):.0%} like {self.names[rank]}" for rank in ranked[:2]]
        if not familiar:
            cues.insert(0, "unlike anything taught")
        return Verdict(
            best if familiar and probabilities[best] >= SURE else UNSURE, probabilities, tuple(cues)
        )

    def cross_validate(self) -> TeachingReport:
        outcomes: Counter[tuple[str, str]] = Counter()
        for index, tap in enumerate(self.taps):
            if self.counts[tap.name] > 1:
                likeness = self._likeness(tap.fingerprint, np.arange(len(self.taps)) != index)
                outcomes[tap.name, self.names[likeness.argmax()]] += 1
        recalls = [outcomes[name, name] / count for name, count in self.counts.items() if count > 1]
        confusions = [
            (name, heard, count) for (name, heard), count in outcomes.most_common() if name != heard
        ]
        return TeachingReport(
            float(np.mean(recalls)) if recalls and len(self.names) > 1 else None, confusions
        )

    @cached_property
    def _fingerprints(self) -> Features:
        return np.array([tap.fingerprint for tap in self.taps])

    @cached_property
    def _membership(self) -> Floats:
        return np.array([[tap.name == name for tap in self.taps] for name in self.names], float)

    def _likeness(self, heard: Features, used: np.typing.NDArray[np.bool_]) -> Floats:
        """Return a fingerprint's likeness to each object, going by the taps that are `used`."""
        members = self._membership * used
        centres = members @ self._fingerprints
        return np.asarray(centres @ heard / (np.linalg.norm(centres, axis=1) + 1e-9))


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise TaptoneError(f"Give the object a name of 1 to {LONGEST_NAME} characters.")
    if name.casefold() == UNSURE:
        raise TaptoneError(f'"{UNSURE}" is the verdict on objects that were not taught. Choose another name.')
    return name
