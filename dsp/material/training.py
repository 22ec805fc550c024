"""Fitting the material networks, the gate and the room estimator."""

from collections.abc import Sequence

import numpy as np

from taptone.dsp.audio import Floats, Mono
from taptone.dsp.learning.fitting import Classes, fit_discriminant, fit_perceptron, fit_regression
from taptone.dsp.learning.network import Network
from taptone.dsp.learning.scoring import balanced_weights
from taptone.dsp.material.adaptation import REMEMBERED_STRIKES, RoomEstimate, room_context
from taptone.dsp.material.classifiers import paper_inputs
from taptone.dsp.material.corpus import Examples
from taptone.dsp.material.examples import setting
from taptone.dsp.material.networks import MaterialNetworks
from taptone.dsp.strikes.recording import Recording
from taptone.dsp.verdict import MATERIALS

TEMPERATURE = 1.3


def fit_networks(
    strikes: Examples, false_starts: Examples, paper: Network, members: int = 3
) -> MaterialNetworks:
    estimator = fit_room_estimator(strikes)
    return MaterialNetworks(
        fit_material(strikes, estimator, members), paper, fit_gate(strikes, false_starts), estimator
    )


def fit_paper(sounds: Sequence[Mono], labels: Sequence[str]) -> Network:
    inputs = np.array(
        [np.concatenate(list(paper_inputs(Recording.of(sound), None).values())) for sound in sounds]
    )
    return fit_discriminant(inputs, class_numbers(labels))


def class_numbers(labels) -> Classes:
    return np.array([MATERIALS.index(label) for label in labels])


def fit_room_estimator(strikes: Examples) -> Network:
    rooms = np.array([setting(int(number)).room.vector() for number in strikes.settings], np.float32)
    return fit_regression(strikes.final, rooms)


def fit_gate(strikes: Examples, false_starts: Examples) -> Network:
    inputs = np.concatenate([false_starts.early, strikes.early])
    classes = np.repeat([0, 1], [len(false_starts.early), len(strikes.early)])
    return fit_perceptron(inputs, classes, hidden=(64, 32), epochs=12)


def fit_material(strikes: Examples, estimator: Network, members: int) -> Network:
    strikes = strikes.where(np.isin(strikes.labels, MATERIALS))
    random = np.random.default_rng(0)
    features = np.concatenate([strikes.early[:, : strikes.final.shape[1]], strikes.final])
    contexts = np.concatenate([_contexts(strikes, estimator, random) for _ in range(2)])
    inputs = np.hstack([features, contexts], dtype=np.float32)
    classes = np.tile(class_numbers(strikes.labels), 2)
    weights = balanced_weights(classes, classes)
    return Network.average(
        [
            fit_perceptron(inputs, classes, weights, epochs=6, strength=0.5, seed=seed)
            for seed in range(members)
        ]
    ).tempered(TEMPERATURE)


def _contexts(strikes: Examples, estimator: Network, random: np.random.Generator) -> Floats:
    """Tell each example nothing of its room, or the truth, or what other strikes there would suggest."""
    guesses = estimator.outputs(strikes.final)
    contexts = []
    for number, label in zip(strikes.settings.tolist(), strikes.labels, strict=True):
        room, lot = None, random.random()
        if lot < 0.3:
            room = setting(number).room
        elif lot < 0.6:
            neighbours = strikes.settings == number
            if random.random() < 0.3:  # People often tap one thing again and again.
                neighbours &= strikes.labels == label
            heard = random.choice(np.flatnonzero(neighbours), random.integers(REMEMBERED_STRIKES) + 1)
            room = RoomEstimate.guessed(guesses[heard].mean(axis=0))
        contexts.append(room_context(room))
    return np.array(contexts)
