"""What the material model hears in a strike: a few hundred numbers that do not depend on its level.

They come in families, each about one thing that can be said in words. A family's first number is its
headline, the one that an explanation quotes.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from taptone.dsp.audio import ANALYSIS_RATE, Floats, power_to_db
from taptone.dsp.material.partials import Partials, lasting_partials, nearness, opening_partials
from taptone.dsp.strikes.modes import LOWEST_HZ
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
Family = list[Floats | float]

#: The model hears this much of a strike. More adds only the room.
HEARD_LENGTH = round(0.5 * ANALYSIS_RATE)
#: Bands of about two thirds of an octave from 50 Hz to 16 kHz, as bins of a brief frame; and pairs of
#: them, the wide bands, as bins of a fine frame.
NARROW_BANDS = np.array([1, 2, 4, 6, 9, 13, 19, 28, 41, 60, 86, 121, 171])
FINE_BANDS = NARROW_BANDS[::2] * (FINE_FRAME // BRIEF_FRAME)
BAND_OCTAVES = np.log2(np.sqrt(NARROW_BANDS[1:] * NARROW_BANDS[:-1]) * ANALYSIS_RATE / BRIEF_FRAME / 1000)
#: Spans of time that grow from 10 ms to 200 ms, as brief frames; the first six end within 150 ms.
SPANS = np.array([0, 2, 4, 8, 13, 20, 27, 42, 62, 92])
EARLY_SPANS = 6
#: Levels are floored this far below the top, where noise and codecs would take over.
FLOOR = 1e-5
#: Fine frames that hardly overlap, from the onset to 430 ms.
MOMENTS = np.array([0, 3, 7, 12, 19, 28, 40])
RATE_CENTRES = np.log([2.0, 6.0, 18.0, 54.0, 160.0])


class Measurements:
    """The analyses that the families share, each made when it is first needed."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording

    @cached_property
    def opening(self) -> Partials:
        return opening_partials(self.recording)

    @cached_property
    def lasting(self) -> Partials:
        return lasting_partials(self.recording)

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
    def colour(self) -> Floats:
        """Each narrow band's share of the first 150 ms."""
        energy = self.frames[: SPANS[EARLY_SPANS]].sum(axis=0) + 1e-12
        return np.asarray(energy / energy.sum())

    @cached_property
    def fading_db(self) -> Floats:
        """The level of each wide band (column) in each span (row), against its own highest."""
        wide = self.spans.reshape(len(self.spans), -1, 2).sum(axis=2) + FLOOR / 10
        return np.asarray(power_to_db(wide / wide[:EARLY_SPANS].max(axis=0) + 1e-4))


def ring(heard: Measurements) -> Family:
    """How long it rings: the partials' decay rates, and the level over time."""
    opening, lasting = heard.opening, heard.lasting
    return [
        opening.mean(opening.log_rates),
        opening.quantiles(opening.log_rates),
        opening.strongest(opening.log_rates),
        lasting.quantiles(lasting.log_rates),
        power_to_db(heard.spans.sum(axis=1) + FLOOR),
    ]


def damping(heard: Measurements) -> Family:
    """Decay for its pitch: loss factors, which belong to the material whatever the object's size."""
    opening = heard.opening
    joint = (opening.near_octaves * opening.weights) @ nearness(opening.log_rates, RATE_CENTRES).T
    clear = opening.sharpness_db >= min(15.0, opening.sharpness_db.max())
    numbers: Family = []
    for partials in (opening, heard.lasting):
        losses = partials.log_losses
        numbers += [partials.mean(losses), partials.quantiles(losses), partials.by_octave(losses)]
    return [
        *numbers,
        opening.strongest(opening.log_losses),
        opening.log_losses[clear].min(),
        np.sqrt(joint).ravel(),
    ]


def pitch(heard: Measurements) -> Family:
    """Where the partials lie, and the lowest one that lasts."""
    opening, lasting = heard.opening, heard.lasting
    loud, audible = opening.octaves[opening.levels_db > -12], opening.octaves[opening.levels_db > -25]
    lowest = _series(lasting)[:1]
    return [
        opening.mean(opening.octaves),
        opening.quantiles(opening.octaves),
        opening.strongest(opening.octaves),
        np.array([loud.min(), loud.max(), audible.min(), audible.max()]),
        lasting.quantiles(lasting.octaves),
        np.sqrt(lasting.near_octaves @ lasting.weights),
        lowest,
        nearness(lowest, np.arange(-3.0, 4.0)).ravel(),
    ]


def density(heard: Measurements) -> Family:
    """How many partials there are in the opening, and how close together."""
    opening = heard.opening
    within = opening.levels_db > -np.array([6.0, 12.0, 20.0, 30.0, 40.0])[:, None]
    clear = opening.sharpness_db > 18
    gaps = np.abs(opening.octaves[:, None] - opening.octaves) + 2 * np.eye(len(opening.octaves))
    comparable = opening.levels_db > opening.levels_db[:, None] - 15
    log_gaps = np.log(np.where(comparable, gaps, 2.0).min(axis=1).clip(0.005, 2.0))
    return [
        np.log(within[3].sum()),
        np.log(within.sum(axis=1)),
        np.log1p((within & clear).sum(axis=1)),
        np.log1p(opening.near_octaves @ (clear & within[-1])),
        -opening.mean(np.log(opening.weights)),
        opening.mean(log_gaps),
        opening.strongest(log_gaps),
        opening.strongest(opening.levels_db)[1:],
    ]


def overtones(heard: Measurements) -> Family:
    """How many partials outlast the blow, and the steps between them: wide in a cup, narrow in a sheet."""
    lasting = heard.lasting
    above = lasting.sharpness_db > np.array([16.0, 12.0, 22.0, 26.0, 30.0])[:, None]
    series = _series(lasting)
    steps = np.diff(np.append(series, max(series[-1] + 0.1, 4.0) + np.arange(4)))[:4].clip(0, 2)
    return [
        np.log1p(above.sum(axis=1)),
        np.log1p(lasting.near_octaves @ above[[0, 3]].T).ravel(),
        -lasting.mean(np.log(lasting.weights)),
        lasting.mean(lasting.levels_db),
        np.log(len(series)),
        np.log(steps + 0.1),
        nearness(steps[:1], np.linspace(0, 2, 6)).ravel(),
    ]


def purity(heard: Measurements) -> Family:
    """Clear tones or noise: how far peaks stand out, and how flat each band is, early and late."""
    recording, opening, lasting = heard.recording, heard.opening, heard.lasting
    frames = recording.spectrogram
    stages = np.array(
        [frames[0], frames[2:5].mean(axis=0), frames[6:11].mean(axis=0), frames[-8:].mean(axis=0)]
    )
    stages += 2 * recording.noise + stages[:, FINE_BANDS[0] : FINE_BANDS[-1]].max() * FLOOR / 10 + 1e-20
    return [
        opening.mean(opening.sharpness_db),
        opening.strongest(opening.sharpness_db),
        opening.by_octave(opening.sharpness_db),
        lasting.mean(lasting.sharpness_db),
        lasting.sharpness_db.max(),
        ((lasting.near_octaves > 0.5) * lasting.sharpness_db).max(axis=1),
        np.sqrt(np.maximum(np.log(_band_means(stages)) - _band_means(np.log(stages)), 0)).ravel(),
    ]


def steadiness(heard: Measurements) -> Family:
    """Whether the spectrum's ripple stays put from moment to moment. An object's does; a room's is random."""
    frames = heard.recording.spectrogram[:, : FINE_BANDS[-1]]
    floor = 2 * heard.recording.noise[: FINE_BANDS[-1]] + frames.max() * 1e-7 + 1e-20
    moments = ripple(np.log(frames[np.minimum(MOMENTS, len(frames) - 1)] + floor), 15)
    depths = np.sqrt(_band_means(moments**2)) + 0.05
    likeness = _band_means(moments[1:] * moments[:-1]) / depths[1:] / depths[:-1]
    lasting = np.log(np.exp(ripple(np.log(frames[2:30:2] + floor), 21) / 2).mean(axis=0))
    return [
        likeness[:3].mean(),
        likeness.ravel(),
        np.log(np.maximum.reduceat(lasting, FINE_BANDS[:-1]).clip(0) + 0.1),
        np.log(np.sqrt(_band_means(lasting**2)) + 0.03),
    ]


def brightness(heard: Measurements) -> Family:
    """The balance of low and high, at the blow and over the first 150 ms."""
    blow = heard.spans[0] + 1e-12
    spectrum = heard.recording.spectrum[
        bin_of(LOWEST_HZ, SPECTRUM_FRAME) : bin_of(HIGHEST_HZ, SPECTRUM_FRAME)
    ]
    cumulative = np.cumsum(np.sqrt(spectrum))
    quartiles = np.searchsorted(cumulative, cumulative[-1] * np.array([0.1, 0.25, 0.5, 0.75, 0.9]))
    return [
        np.average(BAND_OCTAVES, weights=np.sqrt(heard.colour)),
        power_to_db(heard.colour + FLOOR),
        power_to_db((blow / blow.sum()).reshape(-1, 2).sum(axis=1) + FLOOR),
        np.log2(quartiles + 12.0),
    ]


def fading(heard: Measurements) -> Family:
    """How the colour changes: each band's level over time, and the drift of the centroid."""
    amplitudes = np.sqrt(heard.spans + FLOOR * 1e-3)
    centroids = amplitudes @ BAND_OCTAVES / amplitudes.sum(axis=1)
    return [centroids[3] - centroids[0], centroids, heard.fading_db.ravel()]


def circumstances(heard: Measurements) -> Family:
    """How much was heard, and over how much background: not cues, but what the cues are worth."""
    recording = heard.recording
    edges = FINE_BANDS[::2]
    signal = band_sums(recording.spectrogram[0], edges).sum() + 1e-20
    return [
        np.log(len(recording.isolated) - LEAD),
        power_to_db(band_sums(recording.noise, edges) / signal + FLOOR),
    ]


FAMILIES: tuple[Callable[[Measurements], Family], ...] = (
    ring,
    damping,
    pitch,
    density,
    overtones,
    purity,
    steadiness,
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


def ripple(levels: NDArray[np.floating], width: int) -> Floats:
    """Return what is left of the last axis without its running mean over `width` places."""
    edged = np.pad(levels, [(0, 0)] * (levels.ndim - 1) + [(width // 2 + 1, width // 2)], "edge")
    sums = np.cumsum(edged, axis=-1, dtype=np.float64)
    return np.asarray(levels - (sums[..., width:] - sums[..., :-width]) / width)


def _series(partials: Partials) -> Floats:
    """Return the octaves of the clear partials, lowest first. A doublet counts once."""
    clearest = partials.sharpness_db.argmax()
    clear = partials.sharpness_db >= min(22.0, partials.sharpness_db[clearest])
    audible = partials.levels_db >= min(-40.0, partials.levels_db[clearest])
    octaves = np.sort(partials.octaves[clear & audible])
    return np.asarray(octaves[np.diff(octaves, prepend=-np.inf) > 0.07])


def _band_means(values: NDArray[np.floating]) -> Floats:
    sums = np.add.reduceat(values[..., : FINE_BANDS[-1]], FINE_BANDS[:-1], axis=-1)
    return np.asarray(sums / np.diff(FINE_BANDS))
