"""The paper's choice of a model: rank every pair of one spectral and one temporal feature, then validate."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import StratifiedShuffleSplit

from taptone.dsp.audio import Floats
from taptone.dsp.descriptors.candidates import SPECTRAL, TEMPORAL
from taptone.dsp.descriptors.declaration import Readings
from taptone.dsp.errors import TaptoneError
from taptone.dsp.learning.fitting import Classes, fit_logistic

SPLITS = 100
TEST_SHARE = 0.3
FEWEST_PER_CLASS = 4
_RIDGE = 1e-4  # Next to none; it only keeps a fit finite where a pair separates the classes.


@dataclass(frozen=True)
class Pair:
    spectral: str
    temporal: str
    likelihood_ratio: float
    """2 (LL - LL0), against a model that knows only how common each class is."""


@dataclass(frozen=True)
class Selection:
    labels: list[str]
    pairs: list[Pair]
    """All 56, the best first."""
    accuracies: Floats
    """Of the best pair, in each random split. Sounds of one source fall on both sides, which flatters it."""
    confusion: Floats
    """Over all splits; a row for each true class."""


def select_model(labels: Sequence[str], features: Sequence[Readings]) -> Selection:
    """Run the selection on sounds with these labels and `candidate_features`."""
    names, classes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if len(names) < 2 or counts.min() < FEWEST_PER_CLASS:
        found = ", ".join(f"{count} of {name}" for name, count in zip(names, counts, strict=True)) or "none"
        raise TaptoneError(
            f"Selection needs two classes or more, of {FEWEST_PER_CLASS} sounds each; found {found}."
        )

    def columns(*keys: str) -> Floats:
        return np.array([[sound.values[key] for key in keys] for sound in features], dtype=float)

    pairs = [
        Pair(spectral.key, temporal.key, _likelihood_ratio(columns(spectral.key, temporal.key), classes))
        for spectral, temporal in product(SPECTRAL, TEMPORAL)
    ]
    pairs.sort(key=lambda pair: -pair.likelihood_ratio)
    confusions = _validate(columns(pairs[0].spectral, pairs[0].temporal), classes)
    accuracies = np.trace(confusions, axis1=1, axis2=2) / confusions.sum(axis=(1, 2))
    total = confusions.sum(axis=0)
    return Selection(names.tolist(), pairs, accuracies, total / total.sum(axis=1, keepdims=True))


def _likelihood_ratio(inputs: Floats, classes: Classes) -> float:
    fitted = fit_logistic(inputs, classes, strength=_RIDGE).probabilities(inputs)[
        np.arange(len(classes)), classes
    ]
    by_frequency = np.bincount(classes)[classes] / len(classes)
    return float(2 * np.log(fitted / by_frequency).sum())


def _validate(inputs: Floats, classes: Classes) -> Floats:
    """A confusion matrix, in counts, for each split."""
    confusions = []
    for train, test in StratifiedShuffleSplit(SPLITS, test_size=TEST_SHARE, random_state=0).split(
        inputs, classes
    ):
        chosen = (
            fit_logistic(inputs[train], classes[train], strength=_RIDGE).outputs(inputs[test]).argmax(axis=1)
        )
        confusions.append(confusion_matrix(classes[test], chosen, labels=np.unique(classes)))
    return np.array(confusions, dtype=float)
