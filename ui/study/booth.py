"""Quiet for a listening test: no microphone, no pads and no verdicts, only the test's own sounds."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from taptone.dsp.audio import Sound
from taptone.presets.objects.library import BUILTIN_SOUNDS
from taptone.ui.workspace import Workspace


class Booth(QObject):
    """Between `enter` and `leave`, MIDI pads are silent and are reported by their position, from 0."""

    pad_hit = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._shell, self._instrument = workspace.shell, workspace.instrument
        self._restorers: list[Callable[[], object]] = []

    @property
    def occupied(self) -> bool:
        return bool(self._restorers)

    def enter(self) -> None:
        if self.occupied:
            return
        engine = self._instrument.engine
        self._restorers = [self._instrument.midi.borrow_pads(self._on_pad)]
        if engine.source == "mic":
            self._restorers.append(partial(engine.use_microphone, engine.input_channel))
        engine.set_monitor(False)
        engine.use_pads_only()
        engine.stop()
        self._shell.set_undisturbed(True)

    def leave(self) -> None:
        """Give everything back. The microphone is listened to again, but monitoring stays off."""
        if not self.occupied:
            return
        self.stop()
        self.listen(False)
        while self._restorers:
            self._restorers.pop()()
        self._shell.set_undisturbed(False)

    def listen(self, on: bool) -> None:
        """Let the microphone into the analysis, for something that is tapped."""
        engine = self._instrument.engine
        if on and engine.source != "mic":
            engine.use_microphone()
        elif not on and engine.source == "mic":
            engine.use_pads_only()

    def play(self, sound: Sound) -> None:
        """Play a finished sound in place of the last. It passes neither the live room nor the analysis."""
        self.stop()
        self._instrument.engine.play(sound, direct=True)

    def stop(self) -> None:
        self._instrument.engine.stop()

    def _on_pad(self, name: str, velocity: float) -> None:
        if name in BUILTIN_SOUNDS:
            self.pad_hit.emit(BUILTIN_SOUNDS.index(name))  # the signal leaves the MIDI thread
