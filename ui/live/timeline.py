"""The spectrogram above the envelope, and the page of descriptor strips."""

from functools import partial

from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from taptone.dsp.descriptors.catalogue import strip_descriptors
from taptone.dsp.descriptors.views import ENVELOPE
from taptone.ui.live.attention import Attention
from taptone.ui.live.lane import LaneStack
from taptone.ui.live.page import Page
from taptone.ui.live.spectrogram import SpectrogramLane
from taptone.ui.live.strip import EnvelopeStrip, Strip
from taptone.ui.widgets.basics import EmptyState, column, scrolling
from taptone.ui.widgets.menus import add_item


class Timeline(LaneStack):
    def __init__(self, attention: Attention) -> None:
        super().__init__("Spectrogram and envelope", attention)
        self.spectrogram = SpectrogramLane(attention)
        self.envelope = EnvelopeStrip(attention, ENVELOPE)
        self.add(self.spectrogram, 3)
        self.add(self.envelope, 1)


class StripsPage(Page):
    """One strip for each descriptor that the user has chosen."""

    def __init__(self, attention: Attention) -> None:
        super().__init__(attention)
        self.stack = LaneStack("Descriptors", attention)
        self._shown: tuple[str, ...] | None = None
        self._lanes: QWidget = scrolling(self.stack)
        self._empty = EmptyState("No descriptors", "Choose some from the menu above, or press S.")
        self._either = QStackedWidget()
        self._either.addWidget(self._lanes)
        self._either.addWidget(self._empty)
        self.setLayout(column(self._either))

    def fill_menu(self, menu: QMenu) -> None:
        chosen = self.attention.view.strips
        for key, descriptor in strip_descriptors().items():
            add_item(menu, descriptor.label, partial(self.toggle, key), key in chosen, descriptor.meaning)

    def toggle(self, key: str) -> None:
        view = self.attention.view
        view.strips = tuple(each for each in view.strips if each != key) + (key,) * (key not in view.strips)

    def advance(self) -> None:
        if self._shown != self.attention.view.strips:
            self._rebuild()
        if not self.attention.view.freeze:
            self.stack.advance()

    def _rebuild(self) -> None:
        self._shown, known = self.attention.view.strips, strip_descriptors()
        self.stack.remove_all()
        for key in self._shown:
            if key in known:
                self.stack.add(Strip(self.attention, known[key]))
        self.stack.advance()
        self._either.setCurrentWidget(self._lanes if self.stack.lanes else self._empty)
