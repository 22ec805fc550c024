"""The base of the pages under the spectrogram."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from taptone.ui.live.attention import Attention

HOW_TO_STRIKE = "Tap something near the microphone, or press 1, 2 or 3."


class Page(QWidget):
    """Does no work while it is hidden."""

    needs: tuple[str, ...] = ()
    """Series to compute while this page is in front, beside those of the strips."""

    def __init__(self, attention: Attention) -> None:
        super().__init__()
        self.attention = attention
        attention.changed.connect(self._show_if_visible)

    def advance(self) -> None:
        """Called for each frame."""

    def show_strike(self) -> None:
        """Called when the strikes, the selection or the hiding of the answer have changed."""

    def showEvent(self, event: QShowEvent) -> None:
        self.show_strike()

    def _show_if_visible(self) -> None:
        if self.isVisible():
            self.show_strike()
