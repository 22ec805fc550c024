"""Actions with keys. One list serves the keyboard, the menus and the key list."""

from collections.abc import Callable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget


def add_action(owner: QWidget, label: str, key: str, callback: Callable[[], object]) -> QAction:
    """Give a key, such as "Ctrl+O", to a callback for as long as the owner is visible."""
    action = QAction(label, owner)
    action.setShortcut(QKeySequence(key))
    action.setData(key)
    action.setAutoRepeat(False)
    action.triggered.connect(lambda: callback())
    owner.addAction(action)
    return action


def key_text(action: QAction) -> str:
    """The action's key as this platform writes it."""
    return QKeySequence(action.data() or "").toString(QKeySequence.SequenceFormat.NativeText)


def give_way(shared: list[QAction], own: list[QAction]) -> None:
    """Lend the shared keys that a workspace also uses to it: Qt fires neither of two rival keys."""
    taken = {action.shortcut().toString() for action in own if action.isEnabled()}
    for action in shared:
        key = QKeySequence(action.data())
        action.setShortcut(QKeySequence() if key.toString() in taken else key)
