"""How well three taps on each object teach the objects of one source."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from taptone.dsp.learning.manifest import Clip
from taptone.dsp.material.teaching import TAPS_PER_OBJECT, Tap, TaughtSet
from taptone.dsp.strikes.recording import Recording
from taptone.dsp.verdict import UNSURE

DRAWS = 10


@dataclass(frozen=True)
class TeachingResult:
    """Shares of the taps that were not learnt from. Each object weighs the same."""

    source: str
    objects: int
    accuracy: float  #: By forced choice.
    unsure: float
    untaught_unsure: float  #: The share that reads "unsure" when its object is left out of the set.


def evaluate_teaching(clips: Sequence[Clip]) -> list[TeachingResult]:
    """Try each source that has two objects or more with a tap to spare, over several draws of the taps."""
    groups: dict[tuple[str, str], list[Clip]] = defaultdict(list)
    for clip in clips:
        groups[clip.source, clip.group].append(clip)
    sources: dict[str, list[list[Tap]]] = defaultdict(list)
    for (source, name), members in sorted(groups.items()):
        if len(members) > TAPS_PER_OBJECT:
            sources[source].append([Tap(name, Recording.of(clip.load())) for clip in members])
    return [_result(source, objects) for source, objects in sources.items() if len(objects) > 1]


def _result(source: str, objects: Sequence[Sequence[Tap]]) -> TeachingResult:
    random = np.random.default_rng(0)
    shares = []
    for _ in range(DRAWS):
        shuffled = [[taps[index] for index in random.permutation(len(taps))] for taps in objects]
        taught = TaughtSet(tuple(tap for taps in shuffled for tap in taps[:TAPS_PER_OBJECT]))
        for taps in shuffled:
            rest = taught.without(taps[0].name)
            outcomes = []
            for tap in taps[TAPS_PER_OBJECT:]:
                verdict, stranger = taught.judge(tap.recording), rest.judge(tap.recording)
                outcomes.append([verdict.best == tap.name, verdict.label == UNSURE, stranger.label == UNSURE])
            shares.append(np.mean(outcomes, axis=0))
    return TeachingResult(source, len(objects), *np.mean(shares, axis=0).tolist())
