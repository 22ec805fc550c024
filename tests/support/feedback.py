"""A simulated acoustic loop: microphone, monitor chain, loudspeaker, room, and back."""

import numpy as np
from scipy import signal

from taptone.dsp.audio import from_db
from taptone.dsp.convolution.convolver import Convolver
from taptone.dsp.effects.chain import Chain
from taptone.dsp.effects.limiter import Limiter

RATE, BLOCK = 48_000, 256


def acoustic_path(rng, loop_gain_db):
    """A coloured loudspeaker 0.3 to 7 m away in a small room, with this gain at its strongest frequency."""
    frames = RATE // 4
    room = rng.standard_normal(frames) * np.logspace(0, -3, frames) * rng.choice([0.0, 0.005, 0.02])
    room[0] = 1
    centre_hz = np.exp(rng.uniform(np.log(200), np.log(6000)))
    loudspeaker = signal.butter(1, [centre_hz / 1.3, centre_hz * 1.3], "bandpass", fs=RATE, output="sos")
    path = np.pad(signal.sosfilt(loudspeaker, room), (rng.integers(40, 1000), 0))
    return path * from_db(loop_gain_db) / np.abs(np.fft.rfft(path, 1 << 18)).max()


def microphone_in_loop(path, source):
    """What the microphone hears of a mono source while it is monitored. It clips at full scale."""
    loop = Chain([Limiter(), Convolver(path)])
    loop.prepare(RATE, BLOCK, 1)
    heard, returning = [], np.zeros((BLOCK, 1))
    for block in source[: len(source) // BLOCK * BLOCK].reshape(-1, BLOCK, 1):
        heard.append(np.clip(block + returning, -1, 1))
        returning = loop.process(heard[-1])
    return np.concatenate(heard)[:, 0].astype(np.float32)
