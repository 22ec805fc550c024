"""What tells one object from another, even of the same material: above all, where its partials lie."""

from functools import lru_cache

import numpy as np

from taptone.dsp.audio import power_to_db
from taptone.dsp.material.features import Features
from taptone.dsp.strikes.modes import BIN_HZ
from taptone.dsp.strikes.recording import Recording
from taptone.dsp.strikes.spectra import HIGHEST_HZ, band_sums

#: Bands of a 96th of an octave, or single bins where those are wider.
EDGES = np.unique(np.geomspace(80 / BIN_HZ, HIGHEST_HZ / BIN_HZ, 734).astype(np.int64))
#: Strikes whose fingerprints' product is above this are taken to be on one object.
SAME_OBJECT = 0.7


@lru_cache(maxsize=4)
def fingerprint(recording: Recording) -> Features:
    """Return a unit vector, from the first 150 ms. The product of two is their likeness, up to 1."""
    power = band_sums(recording.spectrum, EDGES)
    levels_db = power_to_db(power / (power.max() + 1e-20) + 1e-5)
    levels_db -= levels_db.mean()
    return np.asarray(levels_db / (np.linalg.norm(levels_db) + 1e-9), np.float32)
