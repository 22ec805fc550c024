"""Which acoustic features a listener's answers follow (Koumura and Furukawa, equation 12)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from taptone.dsp.audio import Floats

MATERIAL_COUNT = 3
FEWEST_ANSWERS_PER_MATERIAL = 5
RIDGE = 1e-9  # keeps a degenerate resample solvable


@dataclass(frozen=True)
class Discriminant:
    """The plane in which a listener's three answers are best separated."""

    contributions: Floats  # (features,), summing to 1
    points: Floats  # (answers, 2): each sound in that plane
    answers: NDArray[np.int64]


def fit_discriminant(features: Floats, answers: NDArray[np.int64]) -> Discriminant | None:
    """Fit LDA to z-scored (answers, features). None if a material was hardly ever chosen.

    LDA's vectors are not orthonormal, as equation 12 assumes, so they are made so by QR first.
    """
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    if np.bincount(answers, minlength=MATERIAL_COUNT).min() < FEWEST_ANSWERS_PER_MATERIAL:
        return None
    model = LinearDiscriminantAnalysis().fit(features, answers)
    if model.scalings_.shape[1] < MATERIAL_COUNT - 1:
        return None
    basis = np.linalg.qr(model.scalings_[:, : MATERIAL_COUNT - 1]).Q
    return Discriminant(np.mean(basis**2, axis=1), model.transform(features), answers)


def resampled_contributions(
    features: Floats, answers: NDArray[np.int64], pairs: NDArray[np.int64], draws: Floats
) -> Floats:
    """Equation 12 for each bootstrap resample that holds all three answers: (resamples, features).

    `draws` is (resamples, pairs): how often each pair of originals was drawn. LDA needs only each class's
    count, sum and products, which add up over pairs, so all resamples are solved at once. Its plane is
    spanned by the within-class scatter's inverse times the differences between the class means.
    """
    in_pair = np.eye(draws.shape[1])[pairs]
    in_class = np.eye(MATERIAL_COUNT)[answers]
    counts = draws @ (in_pair.T @ in_class)
    complete = (counts > 0).all(axis=1)
    draws, counts = draws[complete], counts[complete]
    sums = np.tensordot(draws, np.einsum("np,nc,nf->pcf", in_pair, in_class, features), axes=1)
    products = np.tensordot(draws, np.einsum("np,nf,ng->pfg", in_pair, features, features), axes=1)
    means = sums / counts[:, :, None]
    scatter = products - sums.mT @ means + RIDGE * np.eye(features.shape[1])
    plane = np.linalg.solve(scatter, (means[:, 1:] - means[:, :1]).mT)
    return np.asarray(np.mean(np.linalg.qr(plane).Q ** 2, axis=2))
