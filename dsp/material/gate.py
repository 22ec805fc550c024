"""What tells a strike from the start of a word, a motor or a beep, within its first 150 ms."""

import numpy as np
from scipy import fft

from taptone.dsp.audio import Floats, power_to_db
from taptone.dsp.material.features import Features, strike_features
from taptone.dsp.strikes.cutting import EARLY_LENGTH
from taptone.dsp.strikes.recording import LEAD, Recording
from taptone.dsp.strikes.spectra import BRIEF_FRAME, BRIEF_HOP, band_sums, power_frames

#: Edges of the spans whose level is measured, in samples from the onset. They are shortest just after it.
SPANS = np.array(
    [-LEAD, -4096, -2048, -768, 0, 96, 240, 480, 960, 1440, 2400, 3360, 4320, 5760, EARLY_LENGTH]
)
BANDS = np.array([1, 6, 16, 43, 171])
#: The periods, in samples, of voices and motors from 600 Hz down to 50 Hz.
PERIODS = slice(80, 960)


def gate_features(recording: Recording) -> Features:
    """Return the material features of an early recording, with the shape of its start and its steadiness."""
    signal = Recording.at(
        np.concatenate([recording.before, recording.samples]), 0, LEAD + EARLY_LENGTH
    ).samples
    signal /= np.abs(signal).max() + 1e-20
    parts = [_levels_db(signal), _levels_db(np.diff(signal, prepend=signal[0]))]
    parts += [_regrowth(recording), _steadiness(recording)]
    return np.hstack([strike_features(recording), *parts], dtype=np.float32)


def _levels_db(signal: Features) -> Floats:
    """The level in each span against the loudest, and the steps between spans, with small ones magnified."""
    power = np.add.reduceat(np.square(signal, dtype=np.float64), LEAD + SPANS[:-1]) / np.diff(SPANS)
    levels_db = power_to_db(power / (power.max() + 1e-20) + 1e-6)
    return np.concatenate([levels_db, np.arcsinh(5 * np.diff(levels_db[-7:]))])


def _regrowth(recording: Recording) -> Floats:
    """For each band, when it peaks and how far it ever climbs back. A strike peaks at once and only falls."""
    signal = recording.isolated[LEAD - BRIEF_HOP : LEAD + EARLY_LENGTH]
    power = band_sums(power_frames(signal, BRIEF_FRAME, BRIEF_HOP), BANDS)
    levels_db = power_to_db(power / (power.max() + 1e-20) + 1e-5)
    smooth_db = (levels_db[2:] + levels_db[1:-1] + levels_db[:-2]) / 3
    climb_db = (smooth_db - np.minimum.accumulate(smooth_db)).max(axis=0)
    fall_db = smooth_db[3] - smooth_db[-1]
    return np.concatenate([np.log1p(power.argmax(axis=0)), np.log1p(climb_db), np.arcsinh(5 * fall_db)])


def _steadiness(recording: Recording) -> Floats:
    """How harmonic the sound is at three moments, and how well its partials keep their frequencies."""
    frames = recording.spectrogram[[0, 4, 9]]
    levels = np.log(frames + frames.max() * 1e-6 + 1e-20)
    harmonicity = fft.irfft(levels)[:, PERIODS].max(axis=1)
    shapes = np.sqrt(frames / (frames.sum(axis=1, keepdims=True) + 1e-20))
    overlaps = (shapes @ shapes.T)[np.triu_indices(3, 1)]
    return np.log(np.concatenate([np.abs(harmonicity), np.abs(1 - overlaps)]) + 1e-4)
