"""What the window shows, as plain values that keys, MIDI and scenes may set from any thread."""

from dataclasses import dataclass
from functools import partial

from taptone.realtime.controls import Controls, Switch

SWITCHES = {"freeze": "Freeze", "hide_answer": "Hide the answer", "presenter": "Present"}


@dataclass
class View:
    """The window compares itself with this at each frame, so nothing here touches Qt."""

    workspace: str = "live"
    strips: tuple[str, ...] = ()
    freeze: bool = False
    hide_answer: bool = False
    presenter: bool = False
    caption: str = ""
    room_list_version: int = 0

    def register(self, controls: Controls) -> None:
        for key, label in SWITCHES.items():
            controls.add(Switch(key, label, partial(getattr, self, key), partial(setattr, self, key), False))
