"""What passes between the engine and its audio process. Besides these, the process sends events."""

from dataclasses import dataclass
from typing import Any

from taptone.realtime.devices import DeviceChoice

SLOW_METHODS = frozenset(
    {"set_room", "set_correction", "set_effects", "set_effect_parameter", "set_file", "settle", "start"}
)
"""These keep their order among themselves, but do not hold up the others."""


@dataclass(frozen=True)
class Open:
    """The first message. It is answered as request 0, with a `StreamInfo`."""

    choice: DeviceChoice
    memory: int | str


@dataclass(frozen=True)
class Request:
    """Call a method of the `Mixer`, or "start" the stream."""

    number: int
    method: str
    arguments: tuple[Any, ...]
    is_slow: bool


@dataclass(frozen=True)
class Reply:
    number: int
    result: Any = None
    error: str | None = None


@dataclass(frozen=True)
class StreamEnded:
    """The device has stopped calling back."""
