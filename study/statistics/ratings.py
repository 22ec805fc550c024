"""Dissimilarity ratings, gathered from rows into one array."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from taptone.dsp.audio import Floats
from taptone.dsp.errors import TaptoneError

FEWEST_SOUNDS = 3
FEWEST_PARTNERS = 2
MOST_SOUNDS = 1000
MOST_SOUNDS_FOR_INDIVIDUAL_MODELS = 100
MOST_CELLS = 20_000_000  # subjects × pairs


class Rating(NamedTuple):
    """One subject's judgement of one pair, in either order."""

    subject: str
    a: str
    b: str
    dissimilarity: float


@dataclass(frozen=True)
class Ratings:
    """Every subject's dissimilarities: (subjects, pairs) in `pdist` order, NaN where a pair is unrated."""

    subjects: tuple[str, ...]
    sounds: tuple[str, ...]
    values: Floats

    def mean(self) -> Floats:
        """Each pair's mean over the subjects who rated it."""
        return _ratio(np.nansum(self.values, axis=0), np.isfinite(self.values).sum(axis=0))

    def require_individual_model(self, model: str) -> None:
        """Refuse a set too large for a model that follows each subject."""
        if len(self.sounds) > MOST_SOUNDS_FOR_INDIVIDUAL_MODELS:
            raise TaptoneError(
                f"{model} takes at most {MOST_SOUNDS_FOR_INDIVIDUAL_MODELS} items, not {len(self.sounds)}. "
                "Use plain MDS."
            )


def gather_ratings(rows: Iterable[Rating]) -> Ratings:
    """Average a subject's repeats of a pair, and leave out sounds rated against themselves.

    Names are sorted, so the order of the rows does not change any result.
    """
    ratings = [row for row in rows if row.a != row.b]
    subjects, subject_indices = np.unique([row.subject for row in ratings], return_inverse=True)
    sounds, ends = np.unique([name for row in ratings for name in (row.a, row.b)], return_inverse=True)
    count = len(sounds)
    _check_size(len(subjects), count)
    first, second = np.sort(ends.reshape(-1, 2), axis=1).T
    pairs = first * count - first * (first + 1) // 2 + second - first - 1
    sums, counts = np.zeros((2, len(subjects), count * (count - 1) // 2))
    np.add.at(sums, (subject_indices, pairs), [row.dissimilarity for row in ratings])
    np.add.at(counts, (subject_indices, pairs), 1)
    _check_links(sounds.tolist(), squareform(counts.sum(axis=0)) > 0)
    return Ratings(tuple(subjects.tolist()), tuple(sounds.tolist()), _ratio(sums, counts))


def _check_size(subjects: int, sounds: int) -> None:
    if sounds < FEWEST_SOUNDS:
        raise TaptoneError(f"The ratings cover {sounds} items. Scaling needs at least {FEWEST_SOUNDS}.")
    if sounds > MOST_SOUNDS or subjects * sounds * (sounds - 1) // 2 > MOST_CELLS:
        raise TaptoneError(
            f"{sounds} items and {subjects} subjects are past the limit of {MOST_SOUNDS} items and "
            f"{MOST_CELLS:,} subject-pairs. Scale a subset, or the subjects' mean."
        )


def _check_links(sounds: list[str], rated: NDArray[np.bool_]) -> None:
    partners = rated.sum(axis=0)
    if partners.min() < FEWEST_PARTNERS:
        raise TaptoneError(
            f"{sounds[partners.argmin()]!r} is rated against only one other item, which cannot place it. "
            "Check its spelling, or rate more pairs."
        )
    _, islands = connected_components(rated, directed=False)
    if islands.any():
        raise TaptoneError(
            f"No chain of rated pairs links {sounds[0]!r} to {sounds[islands.argmax()]!r}, so they cannot "
            "share a map. Rate more pairs."
        )


def _ratio(sums: Floats, counts: Floats) -> Floats:
    return np.asarray(np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0))
