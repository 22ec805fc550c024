"""The three kinds of MIDI message that play and control the instrument."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Kind = Literal["note", "controller", "program"]

LARGEST_VALUE = 127
DRUM_CHANNEL = 10

_STATUS: dict[Kind, int] = {"note": 0x90, "controller": 0xB0, "program": 0xC0}
_KINDS = {status: kind for kind, status in _STATUS.items()}


@dataclass(frozen=True)
class Message:
    """Channels count from 1, as on a controller's panel. A note of value 0 ends that note."""

    kind: Kind
    channel: int
    number: int
    value: int = LARGEST_VALUE

    @classmethod
    def parse(cls, data: bytes) -> Message | None:
        """Return the message, or None if it is damaged or of no use here, like the end of a note."""
        kind = _KINDS.get(data[0] & 0xF0) if data else None
        if kind is None or len(data) != (2 if kind == "program" else 3) or max(data[1:]) > LARGEST_VALUE:
            return None
        message = cls(kind, (data[0] & 0x0F) + 1, *data[1:])
        return None if kind == "note" and message.value == 0 else message

    def encode(self) -> bytes:
        data = bytes([_STATUS[self.kind] + self.channel - 1, self.number, self.value])
        return data[:2] if self.kind == "program" else data

    @property
    def fraction(self) -> float:
        return self.value / LARGEST_VALUE

    def __str__(self) -> str:
        value = "" if self.kind == "program" else f", value {self.value}"
        return f"{self.kind} {self.number}, channel {self.channel}{value}"
