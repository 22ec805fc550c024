"""The real window on the real instrument, with a clock in place of a sound card."""

import time
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from taptone.realtime.devices import NO_DEVICE
from taptone.ui.shell.launch import tuned_for_drawing
from taptone.ui.shell.options import Options
from taptone.ui.shell.window import Shell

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
