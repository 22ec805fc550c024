"""Reading any sound file through FFmpeg, and writing one through libsndfile."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from taptone.dsp.audio import Audio, Sound, repaired
from taptone.dsp.errors import TaptoneError
from taptone.dsp.files.atomic import atomic_path
from taptone.dsp.files.text import require_file

if TYPE_CHECKING:
    import av

MIN_RATE, MAX_RATE = 4_000, 768_000
MAX_CHANNELS = 64
MAX_SAMPLES_IN_MEMORY = 400_000_000  # 69 minutes of stereo at 48 kHz; `SoundReader` has no such limit

SOUND_SUFFIXES = frozenset(
    {
        ".aac",
        ".aif",
        ".aifc",
        ".aiff",
        ".caf",
        ".flac",
        ".m4a",
        ".mp3",
        ".oga",
        ".ogg",
        ".opus",
        ".w64",
        ".wav",
    }
)

_SEEK_RUN_UP_S = 3.0  # Seeking is coarse in some formats, and a lossy decoder needs time to settle.
_DEMUXER_OPTIONS = {
    # Containers that hold their own sound. A playlist could name other files, or the network.
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,au,avi,caf,flac,matroska,mov,mp3,ogg,w64,wav,wv",
    "max_probe_packets": "1",  # or else a long WAV is searched for S/PDIF bursts
    "max_size": "262144",  # bytes in a WAV packet; small ones cost a Python call each
}


class SoundReader:
    """Streams a file in bounded memory. NaN and infinity are read as zero.

    `duration_s` is what the file claims, for progress bars; the blocks are the truth.
    """

    def __init__(self, path: Path) -> None:
        import av

        require_file(path)
        self.path = path
        try:
            self._container = av.open(path, options=_DEMUXER_OPTIONS)
        except av.error.PatchWelcomeError as error:
            raise TaptoneError(
                f"{path} is in an encoding that cannot be read, such as big-endian float WAV. "
                "Export it as an ordinary WAV."
            ) from error
        except av.FFmpegError as error:
            raise TaptoneError(
                f"{path} cannot be read as sound ({error.strerror}). Check the file, or export it as WAV."
            ) from error
        try:
            self._stream = self._playable_stream()
        except TaptoneError:
            self.close()
            raise
        self.sample_rate: int = self._stream.cctx.sample_rate
        self.channels: int = self._stream.cctx.channels
        self.duration_s: float = (self._container.duration or 0) / av.time_base

    def _playable_stream(self) -> "av.AudioStream":
        streams = self._container.streams.audio
        if not streams or streams[0].cctx is None or not streams[0].cctx.channels:
            raise TaptoneError(f"{self.path} holds no sound in a known encoding. Export it as WAV.")
        stream: av.AudioStream = streams[0]
        rate, channels = stream.cctx.sample_rate, stream.cctx.channels
        if not MIN_RATE <= rate <= MAX_RATE:
            raise TaptoneError(
                f"{self.path} has a rate of {rate} Hz. Resample it to {MIN_RATE}-{MAX_RATE} Hz."
            )
        if channels > MAX_CHANNELS:
            raise TaptoneError(f"{self.path} has {channels} channels. Export at most {MAX_CHANNELS}.")
        return stream

    def blocks(self, frames: int = 65_536, *, start_s: float = 0.0) -> Iterator[Audio]:
        """The sound from `start_s` on, in blocks of `frames`; the last may be shorter."""
        held: list[Audio] = []
        count = 0
        for piece in self._pieces(start_s):
            held.append(piece)
            count += len(piece)
            if count >= frames:
                joined = repaired(np.concatenate(held))
                whole, count = count - count % frames, count % frames
                held = [joined[whole:]]
                yield from np.split(joined[:whole], whole // frames)
        if count:
            yield repaired(np.concatenate(held))

    def _pieces(self, start_s: float) -> Iterator[Audio]:
        import av

        reached_s = start_s
        to_float = av.AudioResampler(format="flt", rate=self.sample_rate)
        try:
            for frame, skip in self._frames(start_s):
                for converted in to_float.resample(frame):
                    yield (
                        converted.to_ndarray()
                        .astype(np.float32, copy=False)
                        .reshape(-1, self.channels)[skip:]
                    )
                reached_s += frame.samples / self.sample_rate
        except (av.FFmpegError, ValueError) as error:
            raise TaptoneError(
                f"{self.path} is damaged or cut off after {reached_s:.2f} s. Copy or export it again."
            ) from error

    def _frames(self, start_s: float) -> Iterator[tuple["av.AudioFrame", int]]:
        """Decoded frames, each with the number of its samples that lie before `start_s`."""
        stream = self._stream
        tick_s = float(stream.time_base or 1 / self.sample_rate)
        origin = stream.start_time or 0
        seeks = start_s > _SEEK_RUN_UP_S
        if seeks:
            self._container.seek(origin + round((start_s - _SEEK_RUN_UP_S) / tick_s), stream=stream)
        early = due = None
        for frame in self._container.decode(stream):
            if self._container.format.name == "flac":  # FFmpeg passes over its damaged frames in silence.
                if due not in (None, frame.pts):
                    raise ValueError("frames are missing")
                due = (frame.pts or 0) + frame.samples
            if early is None:
                landed_s = ((frame.pts or 0) - origin) * tick_s if seeks else 0.0
                early = round((start_s - landed_s) * self.sample_rate)
            yield frame, max(0, early)
            early -= frame.samples

    def close(self) -> None:
        self._container.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def read_sound(path: Path | str, *, max_duration_s: float = np.inf) -> Sound:
    """A whole file, at its own rate. Reading stops with an error as soon as it passes the limit."""
    with SoundReader(Path(path)) as reader:
        limit_s = min(max_duration_s, MAX_SAMPLES_IN_MEMORY / reader.channels / reader.sample_rate)
        blocks, frames = [], 0
        for block in reader.blocks():
            blocks.append(block)
            frames += len(block)
            if frames > limit_s * reader.sample_rate:
                raise TaptoneError(f"{path} is longer than the limit of {limit_s:.0f} s. Shorten it.")
    if not blocks:
        raise TaptoneError(f"{path} holds no samples. Record or export it again.")
    return Sound(np.concatenate(blocks), reader.sample_rate)


def sound_files(folder: Path) -> list[Path]:
    """The sound files in a folder and below it, in order, leaving hidden ones out."""
    if not folder.is_dir():
        raise TaptoneError(f"{folder} is not a folder. Check its name.")
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SOUND_SUFFIXES
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


_ENCODINGS = {
    ".wav": ("WAV", "FLOAT"),
    ".flac": ("FLAC", "PCM_24"),
    ".aif": ("AIFF", "PCM_24"),
    ".aiff": ("AIFF", "PCM_24"),
    ".ogg": ("OGG", "VORBIS"),
    ".mp3": ("MP3", "MPEG_LAYER_III"),
}
_MAX_WAV_SAMPLES = 1_000_000_000  # A WAV ends at 4 GiB; a longer one is written as RF64.
_WRITE_FRAMES = 65_536  # libsndfile's Vorbis encoder overflows its stack on much more at once.


@contextmanager
def sound_writer(
    path: Path,
    sample_rate: int,
    channels: int,
    *,
    overwrite: bool,
    expected_frames: int = 0,
    reproducible: bool = False,
) -> Iterator[Callable[[Audio], None]]:
    """Yield a function that appends audio. The suffix chooses the format; a WAV holds 32-bit floats."""
    import soundfile

    if path.suffix.lower() not in _ENCODINGS:
        raise TaptoneError(f"Cannot tell which format {path} should have. End it in {', '.join(_ENCODINGS)}.")
    container, encoding = _ENCODINGS[path.suffix.lower()]
    if container == "WAV" and expected_frames * channels > _MAX_WAV_SAMPLES:
        container = "RF64"

    def append(audio: Audio) -> None:
        for start in range(0, len(audio), _WRITE_FRAMES):
            file.write(audio[start : start + _WRITE_FRAMES])

    with atomic_path(path, overwrite=overwrite, reproducible=reproducible) as temporary:
        try:
            with soundfile.SoundFile(
                temporary, "w", sample_rate, channels, encoding, format=container
            ) as file:
                yield append
        except soundfile.LibsndfileError as error:
            remedy = "Check that the disk has space"
            if encoding != "FLOAT":  # libsndfile's errors do not tell a full disk from a format's limits
                remedy += ", or use .wav, which takes any rate and number of channels"
            raise TaptoneError(f"Cannot write {path}: {error.error_string} {remedy}.") from error


def write_sound(path: Path | str, sound: Sound, *, overwrite: bool = False) -> None:
    with sound_writer(
        Path(path), sound.sample_rate, sound.channels, overwrite=overwrite, expected_frames=sound.frames
    ) as append:
        append(sound.samples)
