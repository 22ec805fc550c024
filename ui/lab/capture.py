"""Capturing a real object: wait for its strike, ask its name, save it and put it in the triangle."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from taptone.dsp.errors import TaptoneError
from taptone.dsp.files.sounds import read_sound
from taptone.dsp.material.listener import Impact
from taptone.dsp.strikes.recording import Recording
from taptone.dsp.synthesis.capture import capture_object
from taptone.dsp.synthesis.objects import ModalObject
from taptone.dsp.verdict import MATERIALS
from taptone.presets.objects.library import save_object, saved_objects
from taptone.ui.lab.taps import TapWait
from taptone.ui.widgets.basics import Card, Text, button, row
from taptone.ui.widgets.dialogs import SOUND_FILES, ask_open, ask_text, confirm

if TYPE_CHECKING:
    from taptone.ui.workspace import Workspace

LONGEST_FILE_S = 120.0
IDLE_ADVICE = "Put a real object in the triangle."
WAITING_ADVICE = "Listening. Tap the object once, and let it ring."
NO_MICROPHONE_ADVICE = "Waiting for a strike. For a real one, set Source to the microphone."


class CaptureCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        self.advice = Text(IDLE_ADVICE, "muted", wrap=True)
        self.listen = workspace.action_button("Capture a strike", "C", self._follow_button)
        self.listen.setCheckable(True)
        from_file = button("From a file…", lambda: ask_open(self, "Capture", SOUND_FILES, self.open_file))
        super().__init__("Capture", self.advice, row((self.listen, 1), (from_file, 1)))
        self.wait = TapWait(workspace.instrument.engine)
        self._workspace = workspace

    def hear(self, impact: Impact) -> None:
        if self.wait.accepts(impact):
            self.stop()
            material = impact.material.label if impact.material.label in MATERIALS else None
            self._workspace.run(
                "Capturing", lambda _: capture_object("", impact.recording, material), self._ask_name
            )

    def stop(self) -> None:
        self.listen.setChecked(False)
        self._follow_button()

    def open_file(self, path: Path) -> None:
        def capture(_: object) -> ModalObject:
            return capture_object(
                path.stem, Recording.of(read_sound(path, max_duration_s=LONGEST_FILE_S).mono())
            )

        self._workspace.run("Capturing", capture, self._ask_name)

    def _follow_button(self) -> None:
        waiting = self.listen.isChecked()
        if waiting:
            self.wait.begin()
        else:
            self.wait.end()
        advice = WAITING_ADVICE if self.wait.has_microphone else NO_MICROPHONE_ADVICE
        self.advice.setText(advice if waiting else IDLE_ADVICE)
        self.advice.set_colour("accent" if waiting else None)

    def _ask_name(self, captured: ModalObject, problem: str = "") -> None:
        found = f"Found {len(captured.partials)} partials, pitched at {captured.pitch_hz:.0f} Hz."
        ask_text(
            self,
            "Capture",
            f"{problem or found} Name the object:",
            lambda name: self._check_name(replace(captured, name=name)),
            captured.name or f"Object {len(saved_objects()) + 1}",
        )

    def _check_name(self, captured: ModalObject) -> None:
        if captured.name.lower() in saved_objects():
            question = f"Replace the saved object {captured.name}?"
            dialog = confirm(self, question, "Replace", lambda: self._save(captured, overwrite=True))
            dialog.rejected.connect(lambda: self._ask_name(captured))
        else:
            self._save(captured, overwrite=False)

    def _save(self, captured: ModalObject, overwrite: bool) -> None:
        try:
            path = save_object(captured, overwrite=overwrite)
        except TaptoneError as error:
            self._ask_name(captured, str(error))
            return
        self._workspace.instrument.player.choose(path.stem)
        self._workspace.notify(
            f"{captured.name} is saved, and is now in the triangle. Strike it to compare.", "good"
        )
