"""The Correct page: fit an EQ to the room or load one for headphones, and compare with and without."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from taptone.dsp.progress import Progress
from taptone.dsp.rooms import fitting
from taptone.dsp.rooms.correction import Correction
from taptone.dsp.rooms.curves import Curve
from taptone.dsp.rooms.exports import CORRECTION_FORMATS, export_correction
from taptone.dsp.rooms.filter_files import read_correction
from taptone.dsp.rooms.survey import Position, mean_curve
from taptone.realtime import measuring
from taptone.ui.room.fields import draw_curve, level_plot, number_field, picker
from taptone.ui.room.visit import Page
from taptone.ui.tasks import Task
from taptone.ui.widgets.basics import STRETCH, Card, Line, button, column, form, row
from taptone.ui.widgets.choices import Segmented
from taptone.ui.widgets.dialogs import ask_open, file_filter
from taptone.ui.widgets.menus import menu_button
from taptone.ui.widgets.table import Table

if TYPE_CHECKING:
    from taptone.ui.room.workspace import RoomWorkspace

BANDS_HZ = {
    "30 to 300 Hz": (30.0, 300.0),
    "30 Hz to 1 kHz": (30.0, 1000.0),
    "30 Hz to 16 kHz": (30.0, 16_000.0),
}
FITS = {"Parametric EQ": fitting.fit_equaliser, "Min. phase FIR": fitting.fit_fir}
FILTERS_WIDTH_PX = 190
NOTHING_YET = "Measure with a sweep to fit a correction, or load a headphone EQ."


class CorrectPage(Page):
    """A fit is only a preview until the user puts it to use on the output."""

    def __init__(self, workspace: "RoomWorkspace") -> None:
        super().__init__(workspace)
        self.output = workspace.output
        self.fitted: Correction | None = None
        self.measured_again: Curve | None = None
        self._fitted_from: object = None
        self._fitting: Task | None = None
        self.plot = level_plot(NOTHING_YET)
        self.filters = Table(["Hz", "dB", "Q"])
        self.filters.setAccessibleName("Filters")
        self.filters.setFixedWidth(FILTERS_WIDTH_PX)
        self.result = Line(role="muted")
        controls = row((self._fit_card(), 3), (self._output_card(), 2))
        self.setLayout(column((Card("", (row((self.plot, 1), self.filters), 1), self.result), 1), controls))
        self.output.changed.connect(self.redraw)

    def _fit_card(self) -> Card:
        self.target, self.band = picker(name.title() for name in fitting.TARGET_CURVES), picker(BANDS_HZ)
        self.kind = picker(FITS)
        self.boost = number_field(fitting.FitLimits.largest_boost_db, (0, 9), 1, "dB", decimals=0)
        self.boost.setPrefix("≤ ")
        for box in (self.target, self.band, self.kind):
            box.currentIndexChanged.connect(self.redraw)
        self.boost.valueChanged.connect(self.redraw)
        self.use = self.workspace.action_button("Use this fit", "U", self._use_fit, "primary")
        self.verify = self.workspace.action_button("Measure again", "V", self._measure_again)
        self.export = menu_button("Export", self._offer_exports)
        settings = row(
            (form(("Range", self.band), ("Filter", self.kind)), 3),
            (form(("Target", self.target), ("Boost", self.boost)), 2),
        )
        return Card("Fit to the room", settings, row(self.use, self.verify, STRETCH, self.export))

    def _output_card(self) -> Card:
        self.in_use = Line()
        self.comparison = Segmented({"on": "A  Corrected", "off": "B  Bypassed"})
        self.comparison.chosen.connect(self._compare)
        self.comparison.setToolTip("Both are equally loud. Key: B")
        self.workspace.add_action("Compare with and without correction", "B", self._toggle)
        self.remove = button("Remove", lambda: self.output.use(None, self.output.profile.kind))
        load = button("Headphone EQ…", self._ask_for_file, tip="Load AutoEq's ParametricEQ or GraphicEQ file")
        return Card("This output", self.in_use, self.comparison, STRETCH, row(load, STRETCH, self.remove))

    def draw(self) -> None:
        self._fit_if_needed()
        self._show_output()
        self.plot.reset()
        self.use.setEnabled(self.fitted is not None)
        self.verify.setEnabled(self.output.correction is not None and bool(self.visit.swept))
        self.export.setEnabled(self._shown is not None)
        self.filters.set_rows([cells[1:] for cells in self._shown.band_table()[1]] if self._shown else [])
        self.filters.setVisible(self.filters.rowCount() > 0)
        if self.visit.swept:
            self._draw_fit(mean_curve(self.visit.positions))
        if (correction := self.output.correction) is not None:
            draw_curve(self.plot, correction.shape, "warning", "Filter in use", width=1)

    def load(self, path: Path) -> None:
        self.workspace.run(
            "", lambda _: read_correction(path), lambda found: self.output.use(found, "headphones")
        )

    @property
    def _shown(self) -> Correction | None:
        """The correction that is listed and exported: the fit, or else the one in use."""
        return self.fitted or self.output.correction

    @property
    def _target(self) -> Curve:
        return fitting.target_curve(self.target.currentText())

    @property
    def _limits(self) -> fitting.FitLimits:
        return fitting.FitLimits(BANDS_HZ[self.band.currentText()], self.boost.value())

    def _fit_if_needed(self) -> None:
        positions = [entry.position for entry in self.visit.swept]
        fit, target, limits = FITS[self.kind.currentText()], self._target, self._limits
        if (inputs := (positions, fit, target, limits)) == self._fitted_from:
            return
        self._fitted_from, self.fitted, self.measured_again = inputs, None, None
        self.result.set_text("Fitting…" if positions else "")
        if self._fitting is not None:
            self._fitting.cancel()
        if positions:
            self._fitting = self.workspace.run(
                "Fitting",
                lambda _: fit(mean_curve(positions), target, limits),
                self._show_fit,
                self.result.set_text,
            )

    def _show_fit(self, fitted: Correction) -> None:
        self.fitted = fitted
        self.redraw()

    def _draw_fit(self, measured: Curve) -> None:
        target, band_hz = self._target, self._limits.band_hz
        curves = {"measured": (measured, "muted")}
        if self.fitted is not None:
            curves["predicted"] = (self.fitted.applied_to(measured), "accent")
        if self.measured_again is not None:
            curves["measured again"] = (self.measured_again, "text")
        self.plot.band(band_hz, -40, 40, "faint")
        draw_curve(self.plot, target, "muted", "Target", width=1, dashed=True)
        for name, (curve, colour) in curves.items():
            offset_db = target.at(1000) - fitting.levelled_target(curve, target).at(1000)
            draw_curve(self.plot, curve.shifted(offset_db), colour, name.capitalize(), width=1.5)
        if self.fitted is not None:
            deviations = (
                f"{fitting.deviation_db(curve, target, band_hz):.1f} dB {name}"
                for name, (curve, _) in curves.items()
            )
            self.result.set_text(
                f"RMS deviation in the shaded range: {', '.join(deviations)}. {self.fitted.describe()}."
            )

    def _show_output(self) -> None:
        correction, device = self.output.correction, self.output.device_name or "No output device"
        self.in_use.set_text(f"{device}: {correction.name if correction else 'no correction'}")
        self.comparison.choose("on" if self.output.heard else "off")
        self.comparison.setVisible(correction is not None)
        self.remove.setEnabled(correction is not None)

    def _use_fit(self) -> None:
        self.measured_again = None
        self.output.use(self.fitted, "loudspeakers")

    def _toggle(self) -> None:
        if self.comparison.isVisible():
            self.comparison.choose_next()

    def _compare(self, choice: str) -> None:
        if (choice == "on") != self.output.heard:
            self.output.hear(choice == "on")

    def _measure_again(self) -> None:
        if (correction := self.output.correction) is None:
            return
        plan = replace(self.workspace.side.plan, corrected=True)

        def measure(progress: Progress) -> Curve:
            measuring.use_correction(self.engine, correction)
            return Position("", measuring.measure_room(self.engine, plan, progress).response).curve

        def show(curve: Curve) -> None:
            self.measured_again = curve
            self.redraw()

        self.comparison.choose("on")
        self.workspace.measurer.listen(
            "Sweeping through the correction. Keep quiet and still.", measure, show
        )

    def _ask_for_file(self) -> None:
        ask_open(self, "Load a headphone EQ", file_filter("Equalisers", (".txt", ".csv")), self.load)

    def _offer_exports(self, menu: QMenu) -> None:
        for suffix, meaning in CORRECTION_FORMATS.items():
            self.workspace.offer_to_save(menu, meaning, f"correction{suffix}", self.export_to)

    def export_to(self, path: Path) -> None:
        if (correction := self._shown) is not None:
            rate = self.engine.sample_rate
            self.workspace.save(path, lambda: export_correction(path, correction, rate, overwrite=True))
