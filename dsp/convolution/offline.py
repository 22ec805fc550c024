"""Put a whole sound in a room, tail included, when nobody is waiting for the next block."""

from collections.abc import Iterable, Iterator

import numpy as np

from taptone.dsp.audio import Audio, Sound
from taptone.dsp.convolution.convolver import Convolver, checked_response
from taptone.dsp.effects.limiter import CEILING

BLOCK_FRAMES = 32_768


def convolve_stream(blocks: Iterable[Audio], response: Audio, channels: int) -> Iterator[Audio]:
    """Convolve blocks of any length, and then yield the tail: N + M - 1 frames in all."""
    convolver = Convolver(response)
    convolver.prepare(sample_rate=1, block_size=BLOCK_FRAMES, channels=channels)  # The rate plays no part.
    for block in blocks:
        yield convolver.process(block)
    yield convolver.process(np.zeros((len(response) - 1, channels), np.float32))


def convolve(audio: Audio, response: Audio) -> Audio:
    """The full convolution, with channels paired as `Convolver` pairs them."""
    return np.concatenate(list(convolve_stream([audio], response, audio.shape[1])))


def mixed_response(response: Audio, mix: float, channels: int) -> Audio:
    """The response that gives `mix` of the room and the rest dry, for audio of so many channels."""
    mixed = checked_response(response) * np.float32(mix)
    is_true_stereo = mixed.shape[1] == 4 and channels <= 2
    mixed[0] += (1 - mix) * (np.eye(2).ravel() if is_true_stereo else 1)
    return mixed


def safe_gain(peak: float) -> float:
    """The gain, never above 1, that keeps a peak at or below -1 dBFS."""
    return CEILING / max(peak, CEILING)


def in_room(sound: Sound, response: Audio, *, mix: float = 1.0, protect: bool = True) -> Sound:
    """The sound as heard through a response at its own rate.

    With `protect`, a result that would peak above -1 dBFS is turned down as a whole.
    """
    wet = convolve(sound.samples, mixed_response(response, mix, sound.channels))
    if protect:
        wet *= safe_gain(float(np.abs(wet).max(initial=0)))
    return Sound(wet, sound.sample_rate)
