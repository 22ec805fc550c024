"""Small inputs and plots that several of the Room workspace's pages use."""

from collections.abc import Iterable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QDoubleSpinBox, QSizePolicy, QWidget

from taptone.dsp.rooms.curves import Curve
from taptone.dsp.rooms.design import SIDE_LIMITS_M
from taptone.ui.widgets.basics import Text, row
from taptone.ui.widgets.plot import Plot

AUDIBLE_HZ = (20, 20_000)
OCTAVE_TICKS: dict[float, str] = {
    63: "63",
    125: "125",
    250: "250",
    500: "500",
    1000: "1k",
    2000: "2k",
    4000: "4k",
    8000: "8k",
}
OCTAVES_SHOWN_HZ = (45, 11_500)


def number_field(
    value: float, limits: tuple[float, float], step: float, unit: str = "", decimals: int = 1
) -> QDoubleSpinBox:
    field = QDoubleSpinBox()
    field.setDecimals(decimals)
    field.setRange(*limits)
    field.setSingleStep(step)
    field.setValue(value)
    field.setSuffix(f" {unit}" if unit else "")
    field.setKeyboardTracking(False)
    return field


def picker(labels: Iterable[str]) -> QComboBox:
    box = QComboBox()
    box.addItems(list(labels))
    return box


class SizeField(QWidget):
    """A room's length, width and height."""

    changed = Signal()

    def __init__(self, size_m: tuple[float, float, float]) -> None:
        super().__init__()
        self.sides = [number_field(side_m, SIDE_LIMITS_M, 0.1) for side_m in size_m]
        for side, name in zip(self.sides, ("Length", "Width", "Height"), strict=True):
            side.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
            side.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            side.setAccessibleName(f"{name} in metres")
            side.setToolTip(f"{name} in metres")
            side.valueChanged.connect(self.changed)
        length, width, height = ((side, 1) for side in self.sides)
        self.setLayout(
            row(length, Text("×", "muted"), width, Text("×", "muted"), height, Text("m", "muted"), spacing=3)
        )

    @property
    def size_m(self) -> tuple[float, float, float]:
        length_m, width_m, height_m = (side.value() for side in self.sides)
        return length_m, width_m, height_m


def stacked(headers: Iterable[str]) -> list[str]:
    """Headers with their units on a second line, for narrow tables."""
    return [header.replace(" (", "\n(") for header in headers]


def level_plot(empty: str, quantity: str = "Level", legend: bool = True, step_db: int = 10) -> Plot:
    plot = Plot(("Frequency", "Hz"), (quantity, "dB"), log_x=True, legend=legend, empty=empty)
    plot.set_ticks("left", {level_db: str(level_db) for level_db in range(-40, 41, step_db)})
    plot.set_ranges(x=AUDIBLE_HZ, y=(-25, 25))
    return plot


def reverberation_plot() -> Plot:
    plot = Plot(("Frequency", "Hz"), ("Reverberation time", "s"), log_x=True)
    plot.set_ticks("bottom", OCTAVE_TICKS)
    plot.set_ranges(x=OCTAVES_SHOWN_HZ)
    return plot


def draw_curve(
    plot: Plot, curve: Curve, colour: str, name: str | None = None, width: float = 2, dashed: bool = False
) -> None:
    step = 1 + len(curve.frequencies_hz) // 480
    plot.line(curve.frequencies_hz[::step], curve.levels_db[::step], colour, name, width, dashed)
