"""The Calibrate page: the microphone's response, levels in dB SPL, and the round trip."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from taptone.dsp.descriptors.calibration import Calibration
from taptone.dsp.rooms.curve_files import read_microphone
from taptone.presets.profiles import InputProfile, StoredCurve, edit_input_profile, input_profile
from taptone.realtime import measuring
from taptone.ui.room.fields import draw_curve, level_plot, number_field
from taptone.ui.room.visit import Page
from taptone.ui.widgets.basics import STRETCH, Card, Line, Text, button, column, row, scrolling
from taptone.ui.widgets.dialogs import ask_open, file_filter

if TYPE_CHECKING:
    from taptone.ui.room.workspace import RoomWorkspace

NO_FILE = "Open the calibration file that came with your microphone to preview it."
LEVEL_STEPS = (
    "Hold a sound level meter, set to dB(A), beside the microphone. Play the noise, then enter what it read. "
    "Changing the gain or the amplifier's volume afterwards undoes this."
)
LATENCY_STEPS = "Connect the output to the input with a cable, or hold the microphone to the loudspeaker."


class CalibratePage(Page):
    def __init__(self, workspace: "RoomWorkspace") -> None:
        super().__init__(workspace)
        self.profile = InputProfile()
        self.preview: StoredCurve | None = None
        self.heard: measuring.HeardLevel | None = None
        others = column((self._level_card(), 1), self._latency_card())
        self.setLayout(row((self._microphone_card(), 1), (scrolling(others), 1)))
        workspace.output.changed.connect(self.redraw)

    def _microphone_card(self) -> Card:
        self.plot = level_plot(NO_FILE, "Microphone's response", step_db=2)
        self.microphone = Text(role="muted", wrap=True)
        self.apply = button("Apply", lambda: self._keep_microphone(self.preview), "primary")
        self.forget = button("Forget", lambda: self._keep_microphone(None))
        files = file_filter("Calibrations", (".txt", ".cal", ".frd", ".csv"))
        choose = button(
            "Open a file…", lambda: ask_open(self, "Open a microphone calibration", files, self.load)
        )
        return Card(
            "Microphone", (self.plot, 1), self.microphone, row(choose, self.apply, STRETCH, self.forget)
        )

    def _level_card(self) -> Card:
        self.level, self.levels = Line(role="value"), Text(role="caption", wrap=True)
        self.reading = number_field(75, measuring.METER_LIMITS_DB, 0.5, "dB")
        self.reading.setAccessibleName("My meter reads")
        self.calibrate = button("Calibrate", self._calibrate, "primary")
        self.reading.lineEdit().returnPressed.connect(self._calibrate)
        self.play = button("Play the noise", lambda: self._listen(play_noise=True))
        listen = button(
            "Just listen", lambda: self._listen(play_noise=False), tip="To a calibrator, or to the room"
        )
        return Card(
            "Level",
            Text(LEVEL_STEPS, "muted", wrap=True),
            row(self.play, listen, STRETCH),
            Text("My meter reads", "muted"),
            row(self.reading, self.calibrate, STRETCH),
            self.level,
            self.levels,
            STRETCH,
        )

    def _latency_card(self) -> Card:
        self.latency = Line("–", "title")
        timing = row(button("Time the round trip", self._time_round_trip), (self.latency, 1), spacing=14)
        return Card("Latency", Text(LATENCY_STEPS, "muted", wrap=True), timing)

    @property
    def _input_name(self) -> str | None:
        stream = self.engine.stream
        return stream.input.name if stream and stream.input else None

    def draw(self) -> None:
        name = self._input_name
        self._show(self.profile)
        self.workspace.run("", lambda _: input_profile(name) if name else InputProfile(), self._show)

    def load(self, path: Path) -> None:
        def preview(curve: StoredCurve) -> None:
            self.preview = curve
            self.redraw()

        self.workspace.run("", lambda _: StoredCurve.of(read_microphone(path), path.name), preview)

    def _show(self, profile: InputProfile) -> None:
        self.profile = profile
        self._show_microphone()
        calibration = Calibration(profile.pascals_per_unit)
        unit = "dB SPL" if calibration.is_calibrated else "dBFS"
        level = (
            f"LAeq {self.heard.input_db + calibration.level_offset_db:.1f} {unit}"
            if self.heard
            else "Not heard yet"
        )
        self.level.set_text(level.replace("-", "−"))
        self.level.set_colour("text" if self.heard else "faint")
        self.levels.setText(f"{profile.describe_level()}. {self.workspace.output.profile.describe_level()}.")
        self.calibrate.setEnabled(self.heard is not None)

    def _show_microphone(self) -> None:
        self.plot.reset()
        reach_db = 5.0
        for stored, colour, name in (
            (self.profile.microphone, "accent", "In use"),
            (self.preview, "warning", "Preview"),
        ):
            if stored is not None:
                draw_curve(self.plot, stored.curve(), colour, name)
                reach_db = max(reach_db, 1 + np.abs(stored.levels_db).max())
        self.plot.set_ranges(y=(-reach_db, reach_db))
        device, kept = self._input_name or "No input device", self.profile.microphone
        self.microphone.setText(
            f"{device}: {kept.name} is subtracted from every sweep." if kept else f"{device}: no calibration."
        )
        self.apply.setEnabled(self.preview is not None and self._input_name is not None)
        self.forget.setEnabled(kept is not None)

    def _keep_microphone(self, curve: StoredCurve | None) -> None:
        def keep(name: str) -> InputProfile:
            with edit_input_profile(name) as profile:
                profile.microphone = curve
            return profile

        if (name := self._input_name) is not None:
            self.preview = None
            self.workspace.run("", lambda _: keep(name), self._show)

    def _listen(self, play_noise: bool) -> None:
        def ask_for_reading(heard: measuring.HeardLevel) -> None:
            self.heard = heard
            self.redraw()
            self.reading.setFocus()
            self.reading.selectAll()

        self.workspace.measurer.listen(
            "Read your meter now.",
            lambda progress: measuring.hear_level(self.engine, play_noise, progress),
            ask_for_reading,
        )

    def _calibrate(self) -> None:
        def apply(calibration: Calibration) -> None:
            self.workspace.instrument.set_calibration(calibration)
            self.workspace.output.follow_device()
            self.workspace.notify("Calibrated. Levels now read dB SPL, and loudness true sones.", "good")

        self.reading.interpretText()
        if (heard := self.heard) is not None:
            meter_db = self.reading.value()
            self.workspace.run("", lambda _: measuring.calibrate_level(self.engine, heard, meter_db), apply)

    def _time_round_trip(self) -> None:
        self.workspace.measurer.listen(
            "Timing the round trip.",
            lambda progress: measuring.measure_latency_s(self.engine, progress),
            lambda latency_s: self.latency.set_text(f"{1000 * latency_s:.2f} ms"),
        )
