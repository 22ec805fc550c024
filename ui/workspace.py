"""The base of the four workspaces."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QWidget

from taptone.dsp.progress import Progress
from taptone.ui.actions import add_action, key_text
from taptone.ui.tasks import Result, Task
from taptone.ui.widgets.basics import ButtonKind, button
from taptone.ui.widgets.messages import Level

if TYPE_CHECKING:
    from taptone.ui.shell.window import Shell


class Workspace(QWidget):
    """One tab of the window, built when it is first opened, with the instrument already running."""

    def __init__(self, shell: "Shell") -> None:
        super().__init__()
        self.shell = shell
        self.instrument = shell.instrument

    def notify(self, text: str, level: Level = "info") -> None:
        """Show a message that goes away by itself."""
        self.shell.messages.post(text, level)

    def run(
        self,
        title: str,
        work: Callable[[Progress], Result],
        on_done: Callable[[Result], object] | None = None,
        on_error: Callable[[str], object] | None = None,
    ) -> Task:
        """Do work(progress) on a thread, with a bar and Cancel. A failure becomes a message."""
        return self.shell.tasks.run(title, work, on_done, on_error)

    def add_action(self, label: str, key: str, callback: Callable[[], object]) -> QAction:
        """Add a key that works while this workspace is shown, and appears in the key list."""
        action = add_action(self, label, key, callback)
        action.enabledChanged.connect(self.shell.share_keys)
        self.shell.share_keys()
        return action

    def action_button(
        self, label: str, key: str, callback: Callable[[], object], kind: ButtonKind = "plain"
    ) -> QPushButton:
        """A button with a key. The key does nothing while the button is hidden or disabled."""
        result = button(label, callback, kind)
        action = self.add_action(label, key, lambda: result.click() if result.isVisible() else None)
        result.setToolTip(f"Key: {key_text(action)}")
        return result

    def refresh(self) -> None:
        """Called for each frame while the workspace is shown."""

    def on_event(self, event: object) -> None:
        """Called with each of the instrument's events, whether or not the workspace is shown."""

    def opened(self) -> None:
        """Called each time the workspace comes to the front."""

    def left(self) -> None:
        """Called when another workspace takes its place."""

    def shut_down(self) -> None:
        """Called once as the window closes, before the instrument stops."""

    def open_files(self, paths: list[Path]) -> bool:
        """Take files dropped on the window, or return False to leave them to the shell."""
        return False
