"""The tour: built-in sounds in built-in rooms, played round and round until it is stopped."""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from taptone.presets.objects.library import SUSTAINED_SOUNDS
from taptone.presets.scenes.library import load_scenes
from taptone.realtime.events import ControlChanged
from taptone.realtime.player import PAD_PREFIX
from taptone.realtime.scenes import apply_scene
from taptone.ui.widgets.controls import CLICK_STRENGTH

if TYPE_CHECKING:
    from taptone.ui.shell.window import Shell

WAIT_S = 0.05
ROOM_FADE_S = 0.25
AFTER_STRIKE_S = 1.25
AFTER_SUSTAINED_S = 3.5
ENDED_BY = ("panic", "scene.next", "scene.previous")


class Tour:
    def __init__(self, shell: "Shell") -> None:
        self._shell = shell
        self._pauses: Iterator[float] = iter(())
        self._timer = QTimer(shell, singleShot=True)
        self._timer.timeout.connect(self._continue)

    @property
    def running(self) -> bool:
        return self._timer.isActive()

    def start(self) -> None:
        self._pauses = self._play()
        self._continue()

    def stop(self) -> None:
        if self.running:
            self._timer.stop()
            self._shell.view.caption = ""

    def toggle(self) -> None:
        if self.running:
            self.stop()
        else:
            self.start()

    def on_event(self, event: object) -> None:
        if isinstance(event, ControlChanged) and event.key in ENDED_BY:
            self.stop()

    def _continue(self) -> None:
        self._timer.start(round(1000 * next(self._pauses)))

    def _play(self) -> Iterator[float]:
        """Do each thing in turn, and yield how many seconds to wait after it."""
        instrument = self._shell.instrument
        engine = instrument.engine
        for scene in itertools.cycle(load_scenes("tour").scenes):
            for problem in apply_scene(instrument, scene):
                self._shell.messages.post(problem, "warning")
            self._shell.view.caption = scene.caption
            while not self._shell.is_warm or (engine.room and engine.room.name) != engine.room_name:
                yield WAIT_S
            yield ROOM_FADE_S
            for sound in scene.play:
                instrument.controls.trigger(PAD_PREFIX + sound, CLICK_STRENGTH)
                yield AFTER_SUSTAINED_S if sound in SUSTAINED_SOUNDS else AFTER_STRIKE_S
