"""The real window on the real instrument, with a clock in place of a sound card."""

import time
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QEventLoop, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QWidget

from taptone.realtime.devices import NO_DEVICE
from taptone.ui.shell.launch import tuned_for_drawing
from taptone.ui.shell.options import Options
from taptone.ui.shell.window import Shell
from taptone.ui.widgets.basics import Line

FIRST_COMPILE_S = 280
TEST_OPTIONS = Options(devices=NO_DEVICE, size=(1280, 800), restore=False, remember=False)


def run_for(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def run_until(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, "the window never reached the expected state"
        run_for(0.02)


def open_test_window(**changes):
    """A window that is shown, active and analysing. `changes` are fields of `Options`."""
    QApplication.instance() or QApplication([])
    shell = Shell(replace(TEST_OPTIONS, **changes))
    failures = []
    shell.failed.connect(failures.append)
    shell.show()
    shell.activateWindow()
    run_until(lambda: shell.is_warm or failures, FIRST_COMPILE_S)
    assert not failures, failures
    return shell


def close_test_window(shell):
    shell.close()
    shell.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def window(qtbot):
    with tuned_for_drawing():
        shell = open_test_window()
        yield shell
        close_test_window(shell)


def clipped(root):
    """Describe each visible control or label that is too small for its text, or that is cut off sideways."""
    faults = []
    for widget in root.findChildren(QWidget):
        if not (widget.isVisible() and isinstance(widget, QAbstractButton | QLabel | QComboBox)):
            continue
        text = widget.currentText() if isinstance(widget, QComboBox) else widget.text()
        needed = widget.minimumSizeHint()
        if isinstance(widget, Line):
            needed.setWidth(0)
        elif isinstance(widget, QLabel) and widget.wordWrap():
            needed.setHeight(widget.heightForWidth(widget.width()))
        shown = widget.visibleRegion().boundingRect()
        if text and (widget.width() < needed.width() or widget.height() < needed.height()):
            faults.append(f"{text!r} has {widget.size().toTuple()} and needs {needed.toTuple()}")
        elif text and 0 < shown.width() < widget.width():
            faults.append(f"{text!r} is cut off")
    return faults
