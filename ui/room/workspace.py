"""The Room workspace: three steps down the side, and pages for what they give."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from taptone.presets.rooms.library import ROOM_SUFFIXES, RoomEntry
from taptone.realtime.events import Started
from taptone.ui.room.analysis import BassPage, DecayPage, ResponsePage
from taptone.ui.room.calibrate import CalibratePage
from taptone.ui.room.correct import CorrectPage
from taptone.ui.room.design import DesignPage
from taptone.ui.room.measurer import Measurer
from taptone.ui.room.output import Output
from taptone.ui.room.side import SidePanel
from taptone.ui.room.verdict import VerdictPage
from taptone.ui.room.visit import Visit
from taptone.ui.widgets.basics import row, scrolling
from taptone.ui.widgets.choices import Pages
from taptone.ui.widgets.dialogs import ask_save
from taptone.ui.widgets.menus import add_item
from taptone.ui.workspace import Workspace

if TYPE_CHECKING:
    from taptone.ui.shell.window import Shell

PAGES = {
    "Verdict": VerdictPage,
    "Response": ResponsePage,
    "Decay": DecayPage,
    "Bass": BassPage,
    "Correct": CorrectPage,
    "Calibrate": CalibratePage,
    "Design": DesignPage,
}
SIDE_WIDTH_PX = 284


class RoomWorkspace(Workspace):
    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self.visit = Visit(self)
        self.measurer = Measurer(self)
        self.output = Output(self)
        self.side = SidePanel(self)
        self.pages = Pages({title: partial(page, self) for title, page in PAGES.items()})
        self.setLayout(row(scrolling(self.side, SIDE_WIDTH_PX), (self.pages, 1)))
        for number, title in enumerate(PAGES, start=1):
            self.add_action(f"{title} page", f"Alt+{number}", partial(self.pages.show_page, title))
            self.pages.tabs.buttons[title].setToolTip(f"Key: Alt+{number}")
        self.add_action("Listen for a hand clap", "Ctrl+L", self.measurer.clap)
        self.visit.added.connect(self._show_result)
        shell.keys.actions["panic"].triggered.connect(self.measurer.stop)  # also between two takes

    def refresh(self) -> None:
        self.side.refresh()

    def on_event(self, event: object) -> None:
        if isinstance(event, Started):
            self.output.follow_device()

    def left(self) -> None:
        """Nothing is left playing, or bypassed, where it cannot be seen."""
        self.measurer.stop()
        if not self.output.heard:
            self.output.hear(True)

    def open_files(self, paths: list[Path]) -> bool:
        """Analyse responses. A text file is for the page in front, if that is Correct or Calibrate."""
        page = self.pages.current
        for path in paths:
            if path.suffix.lower() not in ROOM_SUFFIXES and isinstance(page, CorrectPage | CalibratePage):
                page.load(path)
            else:
                self.measurer.open_response(path)
        return True

    def _show_result(self) -> None:
        if isinstance(self.pages.current, CalibratePage | DesignPage):
            self.pages.show_page("Verdict")

    def play_in(self, room: RoomEntry) -> None:
        """Switch to a room that has just been added."""
        self.shell.rooms_changed(select=room.name)
        self.notify(f"{room.label} has joined your rooms. Press a pad to hear it.", "good")

    def offer_to_save(self, menu: QMenu, meaning: str, name: str, on_path: Callable[[Path], object]) -> None:
        files = f"{meaning} (*{Path(name).suffix})"
        add_item(menu, f"{meaning}…", lambda: ask_save(self, meaning, name, files, on_path))

    def save(self, path: Path, write: Callable[[], object]) -> None:
        self.run(f"Saving {path.name}", lambda _: write(), lambda _: self.notify(f"Saved {path}", "good"))
