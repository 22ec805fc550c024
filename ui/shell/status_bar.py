"""The bottom line: the state of the stream, work in progress, and the meters."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QProgressBar, QWidget

from taptone.dsp.audio import to_db
from taptone.realtime.devices import StreamInfo
from taptone.realtime.events import Status
from taptone.ui.tasks import Task
from taptone.ui.widgets.bars import LevelMeter, percent
from taptone.ui.widgets.basics import Line, Text, button, panel, row
from taptone.ui.widgets.controls import follow

if TYPE_CHECKING:
    from taptone.ui.shell.window import Shell

STATE_COLOURS = {"starting": "warning", "running": "good", "lost": "error", "stopped": "error"}
PROGRESS_STEPS = 200


def describe_stream(status: Status, stream: StreamInfo | None) -> str:
    if status.state == "lost":
        return "Device lost. Taptone reconnects when it returns; Ctrl+D chooses another."
    if status.state == "stopped":
        return "The audio has stopped. Ctrl+D chooses a device."
    if status.state == "starting" or stream is None:
        return "Starting the audio…"
    parts = [stream.label, f"{stream.sample_rate / 1000:g} kHz", f"{stream.block_size} frames"]
    if stream.devices:
        parts.append(f"{status.latency_s * 1000:.1f} ms")
    parts += [f"load {percent(status.load)}", f"{status.dropouts} dropout{'s' * (status.dropouts != 1)}"]
    if status.analysis_dropped_s:
        parts.append(f"{status.analysis_dropped_s:.1f} s not analysed")
    return "  ·  ".join(parts)


class StatusBar(QWidget):
    def __init__(self, shell: "Shell") -> None:
        super().__init__()
        self._shell = shell
        self.lamp = Text("●", "caption")
        self.stream = Line(role="caption")
        self.work_title = Text(role="caption")
        self.progress = QProgressBar()
        self.progress.setFixedWidth(120)
        self.cancel = button("Cancel", self.cancel_work, "quiet")
        self.work = panel(row(self.work_title, self.progress, self.cancel))
        self.midi = Text(role="caption")
        self.input, self.output = LevelMeter(), LevelMeter()
        meters = row(Text("in", "caption"), self.input, Text("out", "caption"), self.output, spacing=6)
        stream = row(self.lamp, (self.stream, 1), spacing=6)
        self.setLayout(row((stream, 1), self.work, self.midi, meters, spacing=16))
        self.setFixedHeight(24)
        for meter, name in ((self.input, "Input level"), (self.output, "Output level")):
            meter.setFixedWidth(72)
            meter.setAccessibleName(name)
        follow(self, self._follow)

    def cancel_work(self) -> None:
        """Cancel the work that is shown, and more of the same that waits behind it."""
        if latest := self._latest_task():
            for task in self._shell.tasks.running:
                if task.title == latest.title:
                    task.cancel()

    def _latest_task(self) -> Task | None:
        shown = [task for task in self._shell.tasks.running if task.title and not task.cancelled]
        return shown[-1] if shown else None

    def _follow(self) -> None:
        instrument = self._shell.instrument
        status = instrument.status()
        self.lamp.set_colour(STATE_COLOURS[status.state])
        self.stream.set_text(describe_stream(status, instrument.engine.stream))
        self.stream.set_colour("error" if STATE_COLOURS[status.state] == "error" else None)
        self.midi.setText(instrument.midi.status)
        channel = instrument.engine.input_channel
        self.input.set_level(float(to_db(max(status.input_peaks[channel : channel + 1], default=0.0))))
        self.output.set_level(float(to_db(max(status.output_peaks, default=0.0))))
        self._show_work()

    def _show_work(self) -> None:
        task = self._latest_task()
        title = task.title if task else self._shell.compiling.message
        fraction = task.fraction if task else 0.0
        self.work.setVisible(bool(title))
        self.cancel.setVisible(task is not None)
        self.work_title.setText(title)
        self.progress.setMaximum(PROGRESS_STEPS if fraction else 0)  # With no maximum, the bar just moves.
        self.progress.setValue(round(PROGRESS_STEPS * fraction))
