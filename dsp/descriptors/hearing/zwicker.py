"""Zwicker's loudness model (ISO 532-1), from third-octave intensities onwards.

An intensity of 1 is 0 dB SPL. The standard holds up to 120 dB in the bands below 300 Hz; above that its last
correction is carried on.
"""

import numpy as np
from numpy.typing import NDArray

from taptone.dsp.audio import Floats
from taptone.dsp.descriptors.calibration import Calibration
from taptone.dsp.descriptors.hearing import iso532_tables as tables
from taptone.dsp.descriptors.hearing.iso532_tables import SLOPE_RANGES_SONE, UPPER_EDGES_BARK, UPPER_SLOPES
from taptone.dsp.kernels.compile import kernel

BARK_STEP = 0.1
BARK = np.arange(1, 241) * BARK_STEP
"""Where specific loudness is sampled."""

CRITICAL_BANDS = len(UPPER_EDGES_BARK)


def _intensity(level_db: Floats) -> Floats:
    return np.asarray(10 ** (level_db / 10))


LOW_BAND_LIMITS = _intensity(tables.LOW_BAND_RANGES_DB[:, None] - tables.LOW_BAND_CORRECTIONS_DB)
LOW_BAND_GAINS = _intensity(tables.LOW_BAND_CORRECTIONS_DB)
CRITICAL_BAND_OF = np.array([0] * 6 + [1] * 3 + [2] * 2 + list(range(3, 20)))
THRESHOLD = _intensity(tables.THRESHOLD_DB)
BANDWIDTH_GAIN = _intensity(-tables.BANDWIDTH_CORRECTION_DB)
LOUDNESS_SCALE = 0.0635 * THRESHOLD**0.25
THRESHOLD_FACTOR = 0.25
TRANSMISSION = {
    "free": _intensity(-tables.EAR_ATTENUATION_DB),
    "diffuse": _intensity(tables.DIFFUSE_FIELD_DB - tables.EAR_ATTENUATION_DB),
}


@kernel
def _low_band_gain(intensity: float, band: int) -> float:
    level_range = 0
    while level_range < len(LOW_BAND_LIMITS) - 1 and intensity > LOW_BAND_LIMITS[level_range, band]:
        level_range += 1
    return float(LOW_BAND_GAINS[level_range, band])


@kernel(fastmath=True)
def _core_loudness(intensities: Floats, transmission: Floats) -> Floats:
    cores = np.zeros((len(intensities), CRITICAL_BANDS))
    for frame in range(len(intensities)):
        core = cores[frame]
        for band in range(len(CRITICAL_BAND_OF)):
            intensity = intensities[frame, band]
            if band < LOW_BAND_GAINS.shape[1]:
                intensity *= _low_band_gain(intensity, band)
            core[CRITICAL_BAND_OF[band]] += intensity
        for band in range(len(THRESHOLD)):
            excitation = core[band] * transmission[band] / THRESHOLD[band]
            growth = 1 - THRESHOLD_FACTOR + THRESHOLD_FACTOR * excitation * BANDWIDTH_GAIN[band]
            loudness = LOUDNESS_SCALE[band] * (np.sqrt(np.sqrt(growth)) - 1)
            core[band] = max(loudness, 0.0) if excitation > 1 else 0.0
        core[0] *= min(1.0, 0.4 + 0.32 * core[0] ** 0.2)  # the threshold varies steeply within this band
    return cores


def core_loudness(band_powers: Floats, calibration: Calibration) -> Floats:
    """Each critical band's own loudness in sone/Bark, from third-octave mean squares; one row a frame."""
    return _core_loudness(band_powers * calibration.gain**2, TRANSMISSION[calibration.field])


@kernel
def _slope_range(loudness: float) -> int:
    row = len(SLOPE_RANGES_SONE) - 1
    while row > 0 and SLOPE_RANGES_SONE[row - 1] < loudness:
        row -= 1
    return row


@kernel
def _trace_pattern(core: Floats, pattern: Floats) -> float:
    """Walk up the Bark scale along the higher of each core and the slope from below, and return the area.

    The path is sampled into `pattern`, which may be empty.
    """
    area = bark = height = 0.0
    point = 0
    for band in range(CRITICAL_BANDS):
        edge = UPPER_EDGES_BARK[band]
        while bark < edge:
            if height > core[band]:
                row = _slope_range(height)
                slope = UPPER_SLOPES[row, min(band, UPPER_SLOPES.shape[1]) - 1]
                end_height = max(SLOPE_RANGES_SONE[row], core[band], height - slope * (edge - bark))
                reaches_edge = end_height == height - slope * (edge - bark)
                end = edge if reaches_edge else bark + (height - end_height) / slope
            else:
                height = end_height = core[band]
                slope, end = 0.0, edge
            area += (end - bark) * (height + end_height) / 2
            while point < len(pattern) and BARK[point] < end + 1e-6:
                pattern[point] = max(0.0, height - slope * (BARK[point] - bark))
                point += 1
            bark, height = end, end_height
    return area


@kernel
def _trace_patterns(cores: Floats, sampled: NDArray[np.bool_], totals: Floats, patterns: Floats) -> None:
    no_pattern = np.empty(0)
    row = 0
    for frame in range(len(cores)):
        totals[frame] = _trace_pattern(cores[frame], patterns[row] if sampled[frame] else no_pattern)
        row += sampled[frame]


def add_slopes(cores: Floats, sampled: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Total loudness in sone of every frame, and specific loudness of the frames that `sampled` marks."""
    totals, patterns = np.empty(len(cores)), np.empty((np.count_nonzero(sampled), len(BARK)))
    _trace_patterns(cores, sampled, totals, patterns)
    return totals, patterns


def stationary_loudness(band_powers: Floats, calibration: Calibration) -> tuple[Floats, Floats]:
    """Total and specific loudness of steady sounds, from one row each of 28 third-octave mean squares."""
    return add_slopes(core_loudness(band_powers, calibration), np.ones(len(band_powers), dtype=bool))


def to_phon(loudness_sone: float) -> float:
    """Loudness level: the level in dB SPL of an equally loud 1 kHz tone."""
    if loudness_sone >= 1:
        return float(40 + 10 * np.log2(loudness_sone))
    return float(40 * (loudness_sone + 0.0005) ** 0.35)
