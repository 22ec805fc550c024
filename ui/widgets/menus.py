"""Menus that are filled afresh each time that they open."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from taptone.ui.widgets.basics import ButtonKind, button, literal, tooltip


def popup_menu(parent: QWidget) -> QMenu:
    """A menu for one use."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def menu_button(label: str, fill: Callable[[QMenu], object], kind: ButtonKind = "plain") -> QPushButton:
    result = button(label, kind=kind)
    menu = QMenu(result)
    menu.setToolTipsVisible(True)
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill(menu))
    result.setProperty("drops", True)
    result.setMenu(menu)
    return result


def add_item(
    menu: QMenu, label: str, callback: Callable[[], object], checked: bool | None = None, tip: str = ""
) -> QAction:
    action = menu.addAction(literal(label))
    action.setCheckable(checked is not None)
    action.setChecked(bool(checked))
    action.setToolTip(tooltip(tip))
    action.triggered.connect(lambda: callback())
    return action
