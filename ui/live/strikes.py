"""The earlier strikes, and the modes and descriptors of the selected one."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QGridLayout, QStackedWidget

from taptone.dsp.material.listener import Impact
from taptone.dsp.strikes.descriptors import IMPACT_DESCRIPTORS
from taptone.realtime.history import HeardStrike
from taptone.ui.live.attention import Attention
from taptone.ui.live.page import HOW_TO_STRIKE, Page
from taptone.ui.live.wording import HIDDEN, number, room_title, summary
from taptone.ui.widgets.basics import EmptyState, Text, column, panel, row, tooltip
from taptone.ui.widgets.table import Table


class StrikesPage(Page):
    """Newest first. Choosing a row selects that strike everywhere."""

    def __init__(self, attention: Attention) -> None:
        super().__init__(attention)
        self.strikes = Table(["Strike", "Dry", "Room", "In the room"])
        self.modes = Table(["Mode (Hz)", "T60 (s)", "Loss"], "No clear modes")
        self.modes.setToolTip("The strongest modes of the dry strike: frequency, decay time and loss factor.")
        self.strikes.currentCellChanged.connect(self._choose)
        self._rows: list[list[str]] = []
        self._either = QStackedWidget()
        self._either.addWidget(EmptyState("No strikes yet", HOW_TO_STRIKE))
        self._either.addWidget(panel(row((self.strikes, 5), (self.modes, 3))))
        self.setLayout(column(self._either))

    def show_strike(self) -> None:
        attention = self.attention
        self._either.setCurrentIndex(attention.strike is not None)
        if attention.strike is None:
            return
        rows = [self._row(strike) for strike in reversed(attention.strikes)]
        with QSignalBlocker(self.strikes):
            if rows != self._rows:
                self._rows = rows
                self.strikes.set_rows(rows)
            self.strikes.selectRow(len(rows) - 1 - attention.index)
        modes = sorted(attention.strike.dry.modes, key=lambda mode: mode.frequency_hz)
        self.modes.set_rows(
            [
                [number(mode.frequency_hz), number(mode.decay_time_s), number(mode.loss_factor)]
                for mode in modes
            ]
        )

    def _row(self, strike: HeardStrike) -> list[str]:
        def says(impact: Impact | None) -> str:
            return "" if impact is None else HIDDEN if self.attention.hidden else summary(impact.material)

        return [str(strike.strike_id), says(strike.dry), room_title(strike.room_name), says(strike.room)]

    def _choose(self, line: int) -> None:
        if line >= 0:
            self.attention.select(self.attention.strikes[-1 - line])


class ImpactFigures(Page):
    """The four impact descriptors of the selected strike, dry and in the room."""

    def __init__(self, attention: Attention) -> None:
        super().__init__(attention)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)
        self.figures: dict[tuple[str, str], Text] = {}
        for line, descriptor in enumerate(IMPACT_DESCRIPTORS):
            name = Text(f"{descriptor.label} ({descriptor.unit})".removesuffix(" ()"), "caption")
            name.setToolTip(tooltip(descriptor.meaning))
            name.setContentsMargins(0, 4 if line else 0, 0, 0)
            grid.addWidget(name, 2 * line, 0, 1, 2)
            for place, tap in enumerate(("dry", "room")):
                self.figures[descriptor.key, tap] = Text(colour=tap)
                grid.addWidget(self.figures[descriptor.key, tap], 2 * line + 1, place)
                grid.setColumnStretch(place, 1)

    def show_strike(self) -> None:
        strike = self.attention.strike
        for (key, tap), figure in self.figures.items():
            impact: Impact | None = getattr(strike, tap, None)
            absent = number(None) if tap == "dry" else ""
            figure.setText(number(impact.descriptors.values.get(key)) if impact else absent)
            figure.setToolTip(tooltip(impact.descriptors.reasons.get(key, "")) if impact else "")
