"""Play a file through a room into another file, in bounded memory."""

from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain
from pathlib import Path

import numpy as np

from taptone.dsp.audio import Audio
from taptone.dsp.convolution.offline import convolve_stream
from taptone.dsp.effects.limiter import Limiter
from taptone.dsp.errors import TaptoneError
from taptone.dsp.files.sounds import SoundReader, sound_writer
from taptone.dsp.progress import Progress, unwatched

CHUNK_FRAMES = 1 << 18


def render_file(
    source: SoundReader,
    destination: Path,
    response: Audio,
    *,
    limit: bool = True,
    overwrite: bool = False,
    progress: Progress = unwatched,
) -> float:
    """Write the N + M - 1 frames of the convolution with a response at the source's rate.

    With `limit`, peaks are held to -1 dBFS. Returns the most decibels by which that turned the sound down.
    """
    if source.channels > 2 and response.shape[1] > 1:
        raise TaptoneError(
            f"{source.path} has {source.channels} channels and the room is stereo. "
            "Mix it down to mono or stereo, or use a mono response."
        )
    channels = source.channels if response.shape[1] == 1 else 2
    expected_frames = round(source.duration_s * source.sample_rate) + len(response)
    dry = _one_ahead(_read(source, progress))
    blocks = _one_ahead(convolve_stream(dry, response, source.channels))
    limiter = Limiter()
    with (
        closing(dry),
        closing(blocks),
        sound_writer(
            destination,
            source.sample_rate,
            channels,
            overwrite=overwrite,
            expected_frames=expected_frames,
            reproducible=True,
        ) as append,
    ):
        for block in _limited(blocks, limiter, source.sample_rate, channels) if limit else blocks:
            append(block)
    return limiter.deepest_reduction_db if limit else 0.0


def _read(source: SoundReader, progress: Progress) -> Iterator[Audio]:
    frames = 0
    with source:  # Closed before the result takes its name, which may be the source's own.
        for block in source.blocks(CHUNK_FRAMES):
            frames += len(block)
            progress(frames / max(source.duration_s * source.sample_rate, frames))
            yield block
    if frames == 0:
        raise TaptoneError(f"{source.path} holds no samples. Record or export it again.")


def _limited(blocks: Iterable[Audio], limiter: Limiter, sample_rate: int, channels: int) -> Iterator[Audio]:
    """The blocks through the limiter, with its delay taken out."""
    limiter.prepare(sample_rate, CHUNK_FRAMES, channels)
    delay = limiter.latency
    for block in chain(blocks, [np.zeros((delay, channels), np.float32)]):
        yield limiter.process(block)[delay:]
        delay = max(delay - len(block), 0)


def _one_ahead(blocks: Iterator[Audio]) -> Generator[Audio, None, None]:
    """Compute each block on another thread while the caller is busy with the one before."""
    with ThreadPoolExecutor(1) as worker:
        upcoming = worker.submit(next, blocks, None)
        while (block := upcoming.result()) is not None:
            upcoming = worker.submit(next, blocks, None)
            yield block
