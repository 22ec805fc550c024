"""The top of the window: workspaces, source, levels and the main menu."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QWidget

from taptone.ui.shell.options import WORKSPACES
from taptone.ui.widgets.basics import STRETCH, elided, literal, row
from taptone.ui.widgets.choices import Segmented, ValueSlider
from taptone.ui.widgets.controls import control_button, control_widget, follow
from taptone.ui.widgets.menus import add_item, menu_button

if TYPE_CHECKING:
    from taptone.ui.shell.window import Shell

SOURCE_WIDTHS = (124, 170)
SLIDER_WIDTHS = {"mix": 200, "volume_db": 230}
SPACINGS = (6, 14)


class Header(QWidget):
    def __init__(self, shell: "Shell") -> None:
        super().__init__()
        self._shell = shell
        instrument = shell.instrument
        self.tabs = Segmented(WORKSPACES)
        self.tabs.chosen.connect(shell.open)
        self.source = menu_button("", self._fill_sources)
        self.source.setAccessibleName("Source")
        follow(self.source, self._name_source)
        self.monitor = control_widget(instrument, "monitor")
        self.sliders = {key: control_widget(instrument, key) for key in SLIDER_WIDTHS}
        for key, width in SLIDER_WIDTHS.items():
            self.sliders[key].setMaximumWidth(width)
        self.freeze = control_button(instrument, "freeze")
        self.record = control_button(instrument, "record", "Record", "danger")
        levels = [(slider, 10) for slider in self.sliders.values()]
        self.menu = menu_button("Menu", shell.keys.fill_menu, "quiet")
        buttons = row(self.freeze, self.record, self.menu, spacing=6)
        self._row = row(self.tabs, STRETCH, self.source, self.monitor, *levels, buttons)
        self.setLayout(self._row)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """On a small screen, close the gaps, and then drop the sliders' readings, until all else fits."""
        readings = [slider.reading for slider in self.findChildren(ValueSlider)]
        for roomy, dropped in ((True, 0), (False, 0), (False, 1), (False, 2)):
            self._row.setSpacing(SPACINGS[roomy])
            self.source.setFixedWidth(SOURCE_WIDTHS[roomy])
            for index, reading in enumerate(readings):
                reading.setVisible(index >= dropped)
            if self._row.minimumSize().width() <= self.width():
                break

    def _name_source(self) -> None:
        engine = self._shell.instrument.engine
        may_have_input = engine.stream is None or engine.stream.input is not None
        if engine.source == "file" and engine.file is not None:
            name = "A file" if self._shell.view.hide_answer else Path(engine.file).name
        else:
            name = "Microphone" if engine.source == "mic" and may_have_input else "Pads only"
        self.source.setText(literal(elided(self.source, name, self.source.width() - 36)))

    def _fill_sources(self, menu: QMenu) -> None:
        source, actions = self._shell.instrument.engine.source, self._shell.keys.actions
        for key in ("mic", "file", "pads"):
            add_item(menu, actions[key].text(), actions[key].trigger, checked=key == source)
        menu.addSeparator()
        menu.addAction(actions["devices"])
