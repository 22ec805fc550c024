"""Synthetic sounds that start as suddenly as a strike, and are none. The gate learns to pass them over."""

import numpy as np

from taptone.dsp.audio import ANALYSIS_RATE, Floats, Mono, from_db
from taptone.dsp.learning.augmentation import RESPONSE_HZ, Augmenter, convolve, equalise

LENGTH = round(1.5 * ANALYSIS_RATE)
#: The ranges of a vocal tract's first five resonances.
FORMANTS_HZ = ((270, 800), (850, 2300), (2300, 3100), (3200, 3900), (4200, 5000))


def distractor(draw: Augmenter) -> Mono:
    """Return a second and a half of syllables, of tones or of hiss."""
    make = (_syllable, _tone, _hiss)[draw.random.choice(3, p=[0.65, 0.25, 0.1])]
    pieces: list[Floats] = []
    while sum(map(len, pieces)) < LENGTH:
        pause = np.zeros(_samples(draw, 0.02, 0.25) * draw.chance(0.8))
        pieces += [_unit(make(draw)) * from_db(draw.random.uniform(-10, 0)), pause]
    return np.concatenate(pieces, dtype=np.float32)[:LENGTH]


def _syllable(draw: Augmenter) -> Floats:
    """A vowel, often after a stop or a fricative, and sometimes before one."""
    parts = [_consonant(draw)] if draw.chance(0.75) else []
    parts.append(_vowel(draw))
    if draw.chance(0.4):
        parts += [np.zeros(_samples(draw, 0.005, 0.09)), _consonant(draw)]
    return np.concatenate(parts)


def _consonant(draw: Augmenter) -> Floats:
    length = _samples(draw, 0.01, 0.12)
    hump_db = -draw.between(2, 15) * np.log2(RESPONSE_HZ / draw.between(900, 7000)) ** 2
    noise = equalise(draw.hiss(length), np.maximum(hump_db, -40))
    if draw.chance(0.5):  # A stop bursts and then breathes; a fricative swells.
        shape = np.exp(-draw.between(30, 300) * np.arange(length) / ANALYSIS_RATE) + draw.between(0.03, 0.5)
    else:
        shape = _edges(length, draw.between(0.05, 0.5), draw.between(0.05, 0.5))
    return _unit(noise * shape) * float(from_db(draw.random.uniform(-22, 0)))


def _vowel(draw: Augmenter) -> Floats:
    length = _samples(draw, 0.05, 0.28)
    progress = np.linspace(0, 1, length)
    pitch_hz = draw.between(80, 280) * 2 ** (draw.random.normal(0, 0.15) * progress)
    pulses = np.diff(np.floor(np.cumsum(pitch_hz) / ANALYSIS_RATE), prepend=-1).astype(np.float32)
    start, end = (_unit(convolve(pulses, _vocal_tract(draw))) for _ in range(2))
    glide = progress * draw.random.random()
    return ((1 - glide) * start + glide * end) * _edges(
        length, draw.between(0.01, 0.3), draw.between(0.05, 0.8)
    )


def _vocal_tract(draw: Augmenter) -> Mono:
    times_s = np.arange(1024) / ANALYSIS_RATE
    slope, size = draw.random.uniform(0.3, 1.8), draw.between(0.9, 1.2)
    resonances = [
        (-1) ** order
        * (order + 1) ** -slope
        * draw.between(0.3, 1.0)
        * np.exp(-np.pi * draw.between(60, 200) * times_s)
        * np.sin(2 * np.pi * size * draw.between(*range_hz) * times_s)
        for order, range_hz in enumerate(FORMANTS_HZ)
    ]
    return np.asarray(np.sum(resonances, axis=0), np.float32)


def _tone(draw: Augmenter) -> Floats:
    """A steady beep: pure, harmonic or a chord, and sometimes throbbing."""
    times_s = np.arange(_samples(draw, 0.16, 1.0)) / ANALYSIS_RATE
    pitch_hz, ratios = draw.between(60, 9000), [np.ones(1), np.arange(1.0, 8), draw.random.uniform(1, 2, 3)]
    chosen = ratios[draw.random.choice(3, p=[0.5, 0.25, 0.25])]
    chosen = chosen[pitch_hz * chosen < 20_000]
    phases = 2 * np.pi * pitch_hz * np.outer(chosen, times_s) + draw.chance(0.5) * draw.random.uniform(0, 6)
    throb = 1 + draw.chance(0.2) * draw.random.random() * np.sin(2 * np.pi * draw.between(15, 160) * times_s)
    edge = draw.between(1e-5, 0.03)
    return np.asarray(chosen**-1.0 @ np.sin(phases) * throb * _edges(len(times_s), edge, edge))


def _hiss(draw: Augmenter) -> Floats:
    return np.asarray(draw.microphone(draw.hiss(_samples(draw, 0.2, 1.0))), np.float64)


def _samples(draw: Augmenter, shortest_s: float, longest_s: float) -> int:
    return round(draw.between(shortest_s, longest_s) * ANALYSIS_RATE)


def _edges(length: int, rising_share: float, falling_share: float) -> Floats:
    progress = np.linspace(0, 1, length)
    return np.asarray(np.minimum(np.minimum(progress / rising_share, (1 - progress) / falling_share), 1.0))


def _unit(signal: Floats | Mono) -> Floats:
    return np.asarray(signal / (np.abs(signal).max() + 1e-20), np.float64)
