"""Put a whole sound in a room, tail included, when nobody is waiting for the next block."""

from collections.abc import Iterable, Iterator

import numpy as np

from taptone.dsp.audio import Audio, Sound
from taptone.dsp.convolution.convolver import Convolver, checked_response
from taptone.dsp.convolution.partitions import head_size
from taptone.dsp.effects.limiter import CEILING

SHORTEST_BLOCK = 2048
PARTITIONS = 3  # With no deadline to meet, a few long partitions of one size cost least.


def _prepared_convolver(response: Audio, channels: int) -> Convolver:
    convolver = Convolver(response)
    block_size = head_size(max(len(response) // PARTITIONS, SHORTEST_BLOCK))
    convolver.prepare(sample_rate=1, block_size=block_size, channels=channels)  # The rate plays no part.
    return convolver


def convolve_stream(blocks: Iterable[Audio], response: Audio, channels: int) -> Iterator[Audio]:
    """Convolve blocks of any length, and then yield the tail: N + M - 1 frames in all."""
    convolver = _prepared_convolver(response, channels)
    yield from map(convolver.process, blocks)
    yield convolver.process(np.zeros((len(response) - 1, channels), np.float32))


def convolve(audio: Audio, response: Audio) -> Audio:
    """The full convolution, with channels paired as `Convolver` pairs them."""
    convolver = _prepared_convolver(response, audio.shape[1])
    return convolver.process(np.pad(audio, ((0, len(response) - 1), (0, 0))))


def mixed_response(response: Audio, mix: float, channels: int) -> Audio:
    """The response that gives `mix` of the room and the rest dry, for audio of so many channels."""
    mixed = checked_response(response) * np.float32(mix)
    is_true_stereo = mixed.shape[1] == 4 and channels <= 2
    mixed[0] += (1 - mix) * (np.eye(2).ravel() if is_true_stereo else 1)
    return mixed


def in_room(sound: Sound, response: Audio, *, mix: float = 1.0, protect: bool = True) -> Sound:
    """The sound as heard through a response at its own rate.

    With `protect`, a result that would peak above -1 dBFS is turned down as a whole.
    """
    wet = convolve(sound.samples, mixed_response(response, mix, sound.channels))
    if protect:
        wet *= CEILING / max(wet.max(initial=CEILING), -wet.min(initial=0))
    return Sound(wet, sound.sample_rate)
