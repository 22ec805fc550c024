"""The measurements of one room, and what they say together."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from taptone.dsp.audio import Floats, Mono, Sound, to_db
from taptone.dsp.errors import TaptoneError
from taptone.dsp.rooms.acoustics import PARAMETERS, Acoustics, measure_acoustics
from taptone.dsp.rooms.conditioning import find_onset
from taptone.dsp.rooms.curves import Curve, frequency_response, power_average
from taptone.dsp.rooms.fitting import FIT_SMOOTHING_OCTAVES
from taptone.dsp.rooms.resonances import RoomMode, Waterfall, find_room_modes, waterfall

ENVELOPE_POINTS = 1500
SHOWN_BEFORE_ONSET_S = 0.01


@dataclass(frozen=True, eq=False)
class Position:
    """One response, analysed on demand from its first channel. A clap's is not `swept`."""

    name: str
    response: Sound
    swept: bool = True

    @property
    def samples(self) -> Mono:
        return self.response.samples[:, 0]

    @cached_property
    def octaves(self) -> Acoustics:
        return measure_acoustics(self.response)

    @cached_property
    def thirds(self) -> Acoustics:
        return measure_acoustics(self.response, per_octave=3)

    @cached_property
    def curve(self) -> Curve:
        """The frequency response, at the finest smoothing in use."""
        return frequency_response(self.samples, self.response.sample_rate, FIT_SMOOTHING_OCTAVES)

    @cached_property
    def modes(self) -> list[RoomMode]:
        return find_room_modes(self.samples, self.response.sample_rate)

    @cached_property
    def waterfall(self) -> Waterfall:
        longest_s = max((band.reverberation_s or 0 for band in self.octaves.bands.values()), default=0)
        return waterfall(self.samples, self.response.sample_rate, max(longest_s, 0.3))

    @cached_property
    def envelope(self) -> tuple[Floats, Floats]:
        """Times in seconds from the direct sound, and the peak level around each, in dB re the highest."""
        rate, onset = self.response.sample_rate, find_onset(self.samples)
        first = max(onset - round(SHOWN_BEFORE_ONSET_S * rate), 0)
        starts = np.arange(first, len(self.samples), max((len(self.samples) - first) // ENVELOPE_POINTS, 1))
        peaks = np.maximum.reduceat(np.abs(self.samples), starts)
        return (starts - onset) / rate, to_db(peaks / peaks.max())

    def analysed(self) -> "Position":
        """Work everything out now, so that whoever shows it later need not wait."""
        _ = self.octaves, self.thirds, self.curve, self.modes, self.waterfall, self.envelope
        return self


def mean_reverberation_s(positions: list[Position]) -> dict[int, float]:
    """Each octave's reverberation time, averaged over the positions where it could be measured."""
    times_s: dict[int, list[float]] = {}
    for position in positions:
        for octave, band in position.octaves.bands.items():
            if band.reverberation_s is not None:
                times_s.setdefault(octave, []).append(band.reverberation_s)
    return {octave: fmean(times_s[octave]) for octave in sorted(times_s)}


def mean_curve(positions: list[Position]) -> Curve:
    """The power average of the swept positions' frequency responses."""
    curves = [position.curve for position in positions if position.swept]
    if not curves:
        raise TaptoneError("A clap gives no frequency response. Measure with a sweep first.")
    return power_average(curves)


def parameter_table(acoustics: Acoustics) -> tuple[list[str], list[list[str]]]:
    """A header, and a row for each band and for the unfiltered response."""
    keys = list(acoustics.broadband.values)
    header = [
        "Band (Hz)",
        *(f"{label} ({unit})" if unit else label for label, unit in map(PARAMETERS.__getitem__, keys)),
    ]
    bands = [*acoustics.bands.items(), ("All", acoustics.broadband)]
    return header, [[str(centre), *(_shown(key, band.values[key]) for key in keys)] for centre, band in bands]


def missing_values(acoustics: Acoustics) -> list[str]:
    """One line for each band that lacks a value, with the reasons."""
    bands = [
        *((f"{centre} Hz", band) for centre, band in acoustics.bands.items()),
        ("All", acoustics.broadband),
    ]
    return [
        f"{name}: {'. '.join(dict.fromkeys(band.reasons.values()))}" for name, band in bands if band.reasons
    ]


def _shown(key: str, value: float | None) -> str:
    decimals = 1 if key.endswith("_db") else 3 if key == "centre_time_s" else 2
    return "–" if value is None else f"{value:z.{decimals}f}"
