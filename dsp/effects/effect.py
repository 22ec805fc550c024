"""What every effect is: a kernel that changes a block in place, and the state that it works on."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numba import types
from numpy.typing import ArrayLike

from taptone.dsp.audio import Audio
from taptone.dsp.errors import TaptoneError
from taptone.dsp.kernels.compile import kernel
from taptone.dsp.kernels.denormals import flush_denormals, restore_denormals
from taptone.dsp.kernels.pointers import call_entry, entry_point
from taptone.dsp.kernels.state import State, state_at
from taptone.dsp.parameters import Parameter

OVERFLOW_GUARD = np.float32(1e12)  # Below this, no sum of samples can reach infinity.
MAX_CHANNELS = 64
MAX_SAMPLE_RATE = 768_000

StateT = TypeVar("StateT", bound=State)


@dataclass(frozen=True)
class Stream:
    """The audio that an effect is prepared for. `block_size` is the most frames in one call of its kernel."""

    sample_rate: int
    block_size: int
    channels: int

    def __post_init__(self) -> None:
        limits = {"sample_rate": MAX_SAMPLE_RATE, "block_size": 1 << 30, "channels": MAX_CHANNELS}
        for name, limit in limits.items():
            if not 1 <= getattr(self, name) <= limit:
                raise TaptoneError(f"{name} is {getattr(self, name)}. Give a number from 1 to {limit}.")


class Slot(State):
    """A prepared effect as compiled code sees it: the addresses of its kernel and of its state."""

    entry: int
    state: int
    block_size: int
    failed: bool = False


@kernel(_nrt=False)
def silence_invalid(block: Audio) -> None:
    """Replace NaN, infinity and absurdly large samples with silence."""
    samples = block.flat
    for index in range(block.size):
        sample = samples[index]
        samples[index] = sample if abs(sample) <= OVERFLOW_GUARD else np.float32(0)


@kernel(_nrt=False)
def run_effect(slot: Slot, audio: Audio) -> None:
    """Run an effect over any number of frames, in place. Nothing invalid gets into it or out of it."""
    for start in range(0, len(audio), slot.block_size):
        block = audio[start : start + slot.block_size]
        silence_invalid(block)
        slot.failed = slot.failed or not call_entry(slot.entry, slot.state, block)
        silence_invalid(block)


@kernel(_nrt=False)
def _run_from_python(slot_address: int, audio: Audio) -> bool:
    slot: Slot = state_at(Slot, slot_address)
    mode = flush_denormals()
    run_effect(slot, audio)
    restore_denormals(mode)
    return not slot.failed


class Effect(ABC, Generic[StateT]):
    """Changes sound block by block, in the audio callback or through `process`.

    A subclass names its `kernel` and builds its state in `create_state`. Each of its `parameters` is a
    float field of that state under the same key, which `set` may change while the kernel runs.
    `prepare` and `reset` replace the state, so call them only while nothing runs the effect.
    """

    label: ClassVar[str] = "Effect"
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    kernel: ClassVar[Callable[..., None]]  # staticmethod(a kernel that takes the state and a block)

    state: StateT
    slot: Slot
    stream: Stream | None = None
    _input_channels = 0
    _values: dict[str, float] = {}  # noqa: RUF012 - replaced, never changed, so subclasses need no __init__

    @abstractmethod
    def create_state(self, stream: Stream) -> StateT:
        """Allocate everything that the kernel needs, as it is before any sound."""

    @property
    def latency(self) -> int:
        """Frames by which the effect delays the sound."""
        return 0

    @property
    def failed(self) -> bool:
        """Whether the kernel raised an exception. From then until `reset`, sound passes it by."""
        return self.stream is not None and self.slot.failed

    def output_channels(self, input_channels: int) -> int:
        """How many channels come out. Only mono may widen: it is copied to every channel first."""
        return input_channels

    def prepare(self, sample_rate: int, block_size: int, channels: int) -> None:
        """Compile and allocate for a stream that usually comes in blocks of `block_size` frames."""
        stream = Stream(int(sample_rate), int(block_size), self.output_channels(int(channels)))
        self._start(stream, Slot(entry=0, state=0, block_size=stream.block_size))
        self._input_channels = channels

    def reset(self) -> None:
        """Forget all past sound. Parameters keep their values."""
        if self.stream is not None:
            self._start(self.stream, self.slot)

    def process(self, audio: ArrayLike) -> Audio:
        """Return the next stretch of output, for `(frames, channels)` of input of any length."""
        output = np.array(audio, np.float32, order="C")
        if self.stream is None:
            raise TaptoneError(f"{type(self).__name__} is not prepared. Call prepare() before process().")
        if output.ndim != 2 or output.shape[1] != self._input_channels:
            raise TaptoneError(
                f"The audio is shaped {output.shape}, but {type(self).__name__} was prepared for "
                f"(frames, {self._input_channels}). Reshape it, or prepare again."
            )
        if self.stream.channels != self._input_channels:
            output = output.repeat(self.stream.channels, axis=1)
        if not _run_from_python(self.slot.address, output):
            raise TaptoneError(f"The kernel of {type(self).__name__} raised an exception. Mend it and reset.")
        return output

    def get(self, key: str) -> float:
        """The value of a parameter."""
        return self._values.get(key, self._parameter(key).default)

    def set(self, key: str, value: float) -> None:
        """Change a parameter, kept within its range. Safe while the audio runs."""
        self._values = {**self._values, key: self._parameter(key).clamp(float(value))}
        if self.stream is not None:
            setattr(self.state, key, self._values[key])

    def _parameter(self, key: str) -> Parameter:
        for parameter in self.parameters:
            if parameter.key == key:
                return parameter
        choices = ", ".join(parameter.key for parameter in self.parameters) or "none"
        raise TaptoneError(f"{self.label} has no parameter '{key}'. Its parameters: {choices}.")

    def _start(self, stream: Stream, slot: Slot) -> None:
        state = self.create_state(stream)
        for parameter in self.parameters:
            if parameter.key not in state.numba_type.fields:
                raise TaptoneError(f"{type(state).__name__} needs a field '{parameter.key}: float'. Add it.")
            setattr(state, parameter.key, self.get(parameter.key))
        slot.entry = entry_point(type(self).kernel, state.numba_type, types.float32[:, ::1])
        slot.state, slot.failed = state.address, False
        self.stream, self.state, self.slot = stream, state, slot


AnyEffect = Effect[Any]
