"""The tour: built-in sounds in built-in rooms, played round and round until it is stopped."""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from taptone.presets.objects.library import SUSTAINED_SOUNDS
from taptone.presets.scenes.library import Scene, load_scenes
from taptone.realtime.events import ControlChanged
from taptone.realtime.player import PAD_PREFIX
from taptone.realtime.scenes import apply_scene
from taptone.ui.widgets.controls import CLICK_STRENGTH

if TYPE_CHECKING:
    from taptone.ui.shell.window import Shell

WAIT_S = 0.05
LONGEST_ROOM_WAIT_S = 5.0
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

    def perform(self, scene: Scene) -> None:
        """Play the sounds of one scene that has been applied, once."""
        self._pauses = self._sounds(scene)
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
        if (pause_s := next(self._pauses, None)) is not None:
            self._timer.start(round(1000 * pause_s))

    def _play(self) -> Iterator[float]:
        """Do each thing in turn, and yield how many seconds to wait after it."""
        for scene in itertools.cycle(load_scenes("tour").scenes):
            for problem in apply_scene(self._shell.instrument, scene):
                self._shell.messages.post(problem, "warning")
            self._shell.view.caption = scene.caption
            yield from self._sounds(scene)

    def _sounds(self, scene: Scene) -> Iterator[float]:
        instrument = self._shell.instrument
        engine = instrument.engine
        while not self._shell.is_warm:
            yield WAIT_S
        for _ in range(round(LONGEST_ROOM_WAIT_S / WAIT_S)):
            if (engine.room and engine.room.name) != engine.room_name:
                yield WAIT_S
        yield ROOM_FADE_S
        for sound in scene.play:
            if PAD_PREFIX + sound in instrument.controls:
                instrument.controls.trigger(PAD_PREFIX + sound, CLICK_STRENGTH)
            else:
                instrument.player.play(sound)
            yield AFTER_SUSTAINED_S if sound in SUSTAINED_SOUNDS else AFTER_STRIKE_S
