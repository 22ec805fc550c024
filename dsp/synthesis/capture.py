"""Turn a recorded strike into an object that can be played and morphed."""

from dataclasses import astuple

import numpy as np

from taptone.dsp.errors import TaptoneError
from taptone.dsp.strikes.modes import find_modes
from taptone.dsp.strikes.recording import Recording
from taptone.dsp.synthesis.objects import (
    DEFAULT_HARDNESS,
    DEFAULT_VELOCITY,
    MAX_PARTIALS,
    Contact,
    ModalObject,
    mallet_spectrum,
)

CONTACT_LEVEL_DB = -18.0
"""The modes of a recording already hold most of its attack, so little noise is added."""


def capture_object(name: str, recording: Recording, material: str | None = None) -> ModalObject:
    """Return an object whose strike, with the default velocity and mallet, has the recording's partials.

    Partials a few hertz apart become one, and lose their beat. In a reverberant room, a short partial takes
    on the room's decay time.
    """
    modes = [] if recording.is_silent else find_modes(recording, MAX_PARTIALS)
    if not modes:
        raise TaptoneError("No partial stands clear of the background. Tap harder, or nearer the microphone.")
    heard = ModalObject.from_measurements(name, map(astuple, modes)).partials
    centre_hz = float(np.average(heard.frequencies_hz, weights=np.abs(heard.amplitudes)))
    mallet = mallet_spectrum(heard.frequencies_hz, DEFAULT_VELOCITY, DEFAULT_HARDNESS)
    return ModalObject(
        name, heard.scaled(amplitude=1 / mallet), Contact(CONTACT_LEVEL_DB, centre_hz), material
    )
