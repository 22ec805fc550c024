"""What the material model hears in a strike: a few hundred numbers that do not depend on its level.

They come in families, each about one thing that can be said in words. A family's first number is its
headline, the one that an explanation quotes.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from taptone.dsp.audio import ANALYSIS_RATE, Floats
from taptone.dsp.strikes.modes import LOWEST_HZ, decay_rates, find_peaks
from taptone.dsp.strikes.recording import LEAD, SPECTRUM_FRAME, Recording
from taptone.dsp.strikes.spectra import (
    BRIEF_FRAME,
    BRIEF_HOP,
    FINE_FRAME,
    HIGHEST_HZ,
    band_sums,
    bin_of,
    power_frames,
)

Features = NDArray[np.float32]

#: The model hears this much of a strike. More adds only the room.
HEARD_LENGTH = round(0.5 * ANALYSIS_RATE)
#: Bands of about two thirds of an octave from 50 Hz to 16 kHz, as bins of a brief frame; and pairs of them.
NARROW_BANDS = np.array([1, 2, 4, 6, 9, 13, 19, 28, 41, 60, 86, 121, 171])
WIDE_BANDS = NARROW_BANDS[::2]
BAND_OCTAVES = np.log2(np.sqrt(NARROW_BANDS[1:] * NARROW_BANDS[:-1]) * ANALYSIS_RATE / BRIEF_FRAME / 1000)
#: Spans of time that grow from 10 ms to 200 ms, as brief frames; the first six end within 150 ms.
SPANS = np.array([0, 2, 4, 8, 13, 20, 27, 42, 62, 92])
EARLY_SPANS = 6
#: Levels are floored this far below the top, where noise and codecs would take over.
FLOOR = 1e-5
PEAK_COUNT, PEAK_RANGE_DB = 60, 45.0
OCTAVE_CENTRES = np.arange(-2.0, 4.0)  # from 250 Hz to 8 kHz
RATE_CENTRES = np.log([2.0, 6.0, 18.0, 54.0, 160.0])


class Measurements:
    """The analyses that the families share. Frequencies are in octaves from 1 kHz."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        peaks = find_peaks(recording, PEAK_COUNT, PEAK_RANGE_DB)
        self.octaves, self.levels_db, self.log_rates = np.zeros(1), np.zeros(1), np.full(1, np.log(300.0))
        self.sharpness_db = np.zeros(1)
        if len(peaks):
            self.octaves = np.log2(peaks.frequencies_hz / 1000)
            self.levels_db = _decibels(peaks.powers / peaks.powers[0])
            self.log_rates = np.log(decay_rates(recording, peaks))
            around = np.abs(peaks.bins[:, None] + np.arange(-24, 25, 3))
            self.sharpness_db = _decibels(peaks.powers / (np.sort(recording.spectrum[around])[:, 6] + 1e-12))
        self.log_losses = self.log_rates - np.log(np.pi * 1000) - np.log(2) * self.octaves
        #: Loud partials count most, and clear ones more than bumps in noise.
        self.weights = 10 ** (self.levels_db / 40) * np.clip(self.sharpness_db / 20, 0.1, 1.5) ** 2
        self.weights /= self.weights.sum()

    @cached_property
    def frames(self) -> Floats:
        """The power above the background in each brief frame and narrow band; the loudest frame sums to 1."""
        power = power_frames(self.recording.isolated[LEAD - BRIEF_HOP :], BRIEF_FRAME, BRIEF_HOP)
        ratio = FINE_FRAME // BRIEF_FRAME
        noise = band_sums(self.recording.noise, NARROW_BANDS * ratio - ratio // 2) / ratio**2
        bands = np.maximum(band_sums(power[: SPANS[-1]], NARROW_BANDS) - 1.5 * noise, 0).astype(np.float64)
        return np.asarray(bands / (bands[: SPANS[EARLY_SPANS]].sum(axis=1).max() + 1e-20))

    @cached_property
    def spans(self) -> Floats:
        """The mean of `frames` over each span. A span that was not heard repeats the last that was."""
        starts = SPANS[:-1][SPANS[:-1] + 3 < len(self.frames)]
        means = np.add.reduceat(self.frames, starts) / np.diff(starts, append=len(self.frames))[:, None]
        return np.asarray(means[np.minimum(np.arange(len(SPANS) - 1), len(starts) - 1)])

    @cached_property
    def near_octaves(self) -> Floats:
        """How much each partial (column) belongs to each octave (row)."""
        return _nearness(self.octaves, OCTAVE_CENTRES)

    def mean(self, values: Floats) -> float:
        return float(self.weights @ values)

    def quantiles(self, values: Floats) -> Floats:
        order = np.argsort(values)
        shares = np.cumsum(self.weights[order]) - self.weights[order] / 2
        return np.asarray(np.interp([0.1, 0.3, 0.5, 0.7, 0.9], shares, values[order]))

    def by_octave(self, values: Floats) -> Floats:
        """Return the mean in each octave, which tends to the overall mean where there are no partials."""
        weights = self.near_octaves * self.weights
        return np.asarray((weights @ values + 0.01 * self.mean(values)) / (weights.sum(axis=1) + 0.01))

    def strongest(self, values: Floats) -> Floats:
        """Return the values of the three strongest partials."""
        return values[np.minimum(np.arange(3), len(values) - 1)]


def ring(heard: Measurements) -> list[Floats | float]:
    """How long it rings: the partials' decay rates, and the level over time."""
    rates = heard.log_rates
    envelope_db = _decibels(heard.spans.sum(axis=1) + FLOOR)
    return [heard.mean(rates), heard.quantiles(rates), heard.strongest(rates), envelope_db]


def damping(heard: Measurements) -> list[Floats | float]:
    """Decay for its pitch: loss factors, which belong to the material whatever the object's size."""
    losses = heard.log_losses
    joint = (heard.near_octaves * heard.weights) @ _nearness(heard.log_rates, RATE_CENTRES).T
    clear = losses[(heard.sharpness_db >= min(15.0, heard.sharpness_db.max()))]
    return [
        heard.mean(losses),
        heard.quantiles(losses),
        heard.strongest(losses),
        heard.by_octave(losses),
        clear.min(),
        np.sqrt(joint).ravel(),
    ]


def pitch(heard: Measurements) -> list[Floats | float]:
    """Where the partials lie."""
    octaves = heard.octaves
    loud, audible = octaves[heard.levels_db > -12], octaves[heard.levels_db > -25]
    extremes = np.array([loud.min(), loud.max(), audible.min(), audible.max()])
    return [heard.mean(octaves), heard.quantiles(octaves), heard.strongest(octaves), extremes]


def density(heard: Measurements) -> list[Floats | float]:
    """How many partials there are, and how close together."""
    ranges_db = np.array([6.0, 12.0, 20.0, 30.0, 40.0])
    within = heard.levels_db > -ranges_db[:, None]
    clear = heard.sharpness_db > 18
    gaps = np.abs(heard.octaves[:, None] - heard.octaves) + 2 * np.eye(len(heard.octaves))
    comparable = heard.levels_db > heard.levels_db[:, None] - 15
    log_gaps = np.log(np.where(comparable, gaps, 2.0).min(axis=1).clip(0.005, 2.0))
    return [
        np.log(within[3].sum()),
        np.log(within.sum(axis=1)),
        np.log1p((within & clear).sum(axis=1)),
        np.log1p(heard.near_octaves @ (clear & within[-1])),
        -heard.mean(np.log(heard.weights)),
        heard.mean(log_gaps),
        heard.strongest(log_gaps),
        heard.strongest(heard.levels_db)[1:],
    ]


def purity(heard: Measurements) -> list[Floats | float]:
    """Clear tones or noise: how far peaks stand out, and how flat each band is, early and late."""
    recording = heard.recording
    edges = WIDE_BANDS * (FINE_FRAME // BRIEF_FRAME)
    frames = recording.spectrogram
    stages = np.array(
        [frames[0], frames[2:5].mean(axis=0), frames[6:11].mean(axis=0), frames[-8:].mean(axis=0)]
    )
    stages += 2 * recording.noise + stages[:, edges[0] : edges[-1]].max() * FLOOR / 10 + 1e-20
    return [
        heard.mean(heard.sharpness_db),
        heard.strongest(heard.sharpness_db),
        heard.by_octave(heard.sharpness_db),
        np.sqrt(np.maximum(_peakiness(stages, edges), 0)).ravel(),
    ]


def brightness(heard: Measurements) -> list[Floats | float]:
    """The balance of low and high, at the blow and over the first 150 ms."""
    energy = heard.frames[: SPANS[EARLY_SPANS]].sum(axis=0) + 1e-12
    blow = heard.spans[0] + 1e-12
    spectrum = heard.recording.spectrum[
        bin_of(LOWEST_HZ, SPECTRUM_FRAME) : bin_of(HIGHEST_HZ, SPECTRUM_FRAME)
    ]
    cumulative = np.cumsum(np.sqrt(spectrum))
    quartiles = np.searchsorted(cumulative, cumulative[-1] * np.array([0.1, 0.25, 0.5, 0.75, 0.9]))
    return [
        np.average(BAND_OCTAVES, weights=np.sqrt(energy)),
        _decibels(energy / energy.sum() + FLOOR),
        _decibels((blow / blow.sum()).reshape(-1, 2).sum(axis=1) + FLOOR),
        np.log2(quartiles + 12.0),
    ]


def fading(heard: Measurements) -> list[Floats | float]:
    """How the colour changes: each band's level over time, and the drift of the centroid."""
    amplitudes = np.sqrt(heard.spans + FLOOR * 1e-3)
    centroids = amplitudes @ BAND_OCTAVES / amplitudes.sum(axis=1)
    wide = heard.spans.reshape(len(heard.spans), -1, 2).sum(axis=2) + FLOOR / 10
    levels_db = _decibels(wide / wide[:EARLY_SPANS].max(axis=0) + 1e-4)
    return [centroids[3] - centroids[0], centroids, levels_db.ravel()]


def circumstances(heard: Measurements) -> list[Floats | float]:
    """How much was heard, and over how much background: not cues, but what the cues are worth."""
    recording = heard.recording
    edges = WIDE_BANDS[::2] * (FINE_FRAME // BRIEF_FRAME)
    signal = band_sums(recording.spectrogram[0], edges).sum() + 1e-20
    return [
        np.log(len(recording.isolated) - LEAD),
        _decibels(band_sums(recording.noise, edges) / signal + FLOOR),
    ]


FAMILIES: tuple[Callable[[Measurements], list[Floats | float]], ...] = (
    ring,
    damping,
    pitch,
    density,
    purity,
    brightness,
    fading,
    circumstances,
)


@lru_cache(maxsize=4)
def feature_families(recording: Recording) -> dict[str, Features]:
    """Return each family's numbers, under its name."""
    heard = Measurements(
        recording if len(recording.samples) <= HEARD_LENGTH else recording.shortened(HEARD_LENGTH)
    )
    return {family.__name__: np.hstack(family(heard), dtype=np.float32) for family in FAMILIES}


def strike_features(recording: Recording) -> Features:
    return np.concatenate(list(feature_families(recording).values()))


def _decibels(power: NDArray[np.floating]) -> Floats:
    return np.asarray(10 * np.log10(power))


def _nearness(values: Floats, centres: Floats) -> Floats:
    """Share each value (column) between the two nearest of evenly spaced centres (rows)."""
    distances = np.abs(values.clip(centres[0], centres[-1]) - centres[:, None])
    return np.asarray(np.maximum(1 - distances / (centres[1] - centres[0]), 0))


def _peakiness(power: NDArray[np.float32], edges: NDArray[np.int64]) -> Floats:
    """Return ln(arithmetic mean / geometric mean) in each band: 0 if flat, large for a lone tone."""
    widths = np.diff(edges)
    return np.asarray(np.log(band_sums(power, edges) / widths) - band_sums(np.log(power), edges) / widths)
