"""Why a model said what it did, in plain words.

A cue counts by how far the verdict's lead shrinks when the cue is replaced by that of an average strike.
Its wording says on which side of that average this strike lies, and quotes the measurement.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from taptone.dsp.audio import Floats
from taptone.dsp.learning.network import Network
from taptone.dsp.material.features import Features
from taptone.dsp.strikes.descriptors import ATTACK_TIME, DECAY_RATE, SPECTRAL_BANDWIDTH, SPECTRAL_ROUGHNESS
from taptone.dsp.synthesis.modes import NEPERS_IN_60_DB

FEWEST_CUES, MOST_CUES = 2, 3


@dataclass(frozen=True)
class Wording:
    """What to say of a headline number that is below or above average, and how to quote it."""

    below: str
    above: str
    quote: Callable[[float], str]


def _frequency(octaves: float) -> str:
    kilohertz = 2**octaves
    return f"{kilohertz:.1f} kHz" if kilohertz >= 1 else f"{1000 * kilohertz:.0f} Hz"


WORDINGS = {
    "ring": Wording("rings long", "dies away fast", lambda rate: f"{NEPERS_IN_60_DB / math.exp(rate):.2g} s"),
    "damping": Wording(
        "lightly damped", "heavily damped", lambda loss: f"loss factor {100 * math.exp(loss):.2g} %"
    ),
    "pitch": Wording("low partials", "high partials", lambda octaves: f"around {_frequency(octaves)}"),
    "density": Wording("few partials", "many partials", lambda count: f"{math.exp(count):.0f}"),
    "overtones": Wording(
        "few lasting tones", "many lasting tones", lambda count: f"{math.expm1(count):.0f} outlast the blow"
    ),
    "steadiness": Wording(
        "a shifting spectrum", "a steady spectrum", lambda likeness: f"{likeness:.0%} alike"
    ),
    "purity": Wording("more knock than tone", "clear tones", lambda level: f"peaks of {level:.0f} dB"),
    "brightness": Wording("dull", "bright", lambda octaves: f"centred on {_frequency(octaves)}"),
    "fading": Wording(
        "the highs fade first", "the highs last", lambda drift: f"{drift:+.1f} octaves in 50 ms"
    ),
    ATTACK_TIME.key: Wording("sharp attack", "soft attack", lambda time: f"{1000 * math.exp(time):.0f} ms"),
    DECAY_RATE.key: Wording(
        "slow decay", "fast decay", lambda rate: f"{math.exp(rate):.2g} {DECAY_RATE.unit}"
    ),
    SPECTRAL_BANDWIDTH.key: Wording("narrow spectrum", "wide spectrum", lambda hz: f"{math.exp(hz):.0f} Hz"),
    SPECTRAL_ROUGHNESS.key: Wording("smooth", "rough", lambda amount: f"roughness {math.exp(amount):.2g}"),
}


def explain(network: Network, families: Mapping[str, Features], chosen: int) -> tuple[str, ...]:
    """Return the two or three cues that speak most for class `chosen`. `families` are the inputs."""
    inputs = np.concatenate(list(families.values()))
    ends = np.cumsum([len(family) for family in families.values()])
    spans = {
        name: slice(end - len(family), end)
        for (name, family), end in zip(families.items(), ends, strict=True)
        if name in WORDINGS
    }
    variants = np.tile(inputs, (1 + len(spans), 1))
    for variant, span in zip(variants[1:], spans.values(), strict=True):
        variant[span] = network.mean[span]
    leads = _leads(network.outputs(variants), chosen)
    support = dict(zip(spans, leads[0] - leads[1:], strict=True))
    ranked = sorted(support, key=support.__getitem__, reverse=True)
    names = ranked[: MOST_CUES if support[ranked[MOST_CUES - 1]] > 0 else FEWEST_CUES]
    return tuple(_phrase(name, inputs[spans[name].start], network.mean[spans[name].start]) for name in names)


def _leads(logits: Floats, chosen: int) -> Floats:
    return np.asarray(logits[:, chosen] - np.delete(logits, chosen, axis=1).mean(axis=1))


def _phrase(name: str, headline: float, average: float) -> str:
    wording = WORDINGS[name]
    return f"{wording.above if headline > average else wording.below} ({wording.quote(float(headline))})"
