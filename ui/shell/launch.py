"""Running the window as a program: the Qt application, signals, faults and screenshots."""

import gc
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from taptone.dsp.errors import TaptoneError
from taptone.ui.shell.options import Options
from taptone.ui.shell.window import Shell
from taptone.ui.tasks import describe_failure

SWITCH_INTERVAL_S = 0.001  # How long a frame may wait for a busy thread to hand over the interpreter.
COLLECT_INTERVAL_MS = 1000
COLLECTIONS_BETWEEN_FULL = 30


def run_window(options: Options, screenshot: Path | None = None, seconds: float | None = None) -> None:
    """Show the window until it is closed, or for `seconds` from when it is ready."""
    application = QApplication.instance() or QApplication(["taptone"])
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    shell = Shell(options)
    failures: list[str] = []

    def finish() -> None:
        from taptone.ui.widgets.export import save_screenshot

        try:
            if screenshot is not None:
                save_screenshot(shell, screenshot, overwrite=True)
        except TaptoneError as error:
            failures.append(str(error))
        finally:
            shell.close()

    if seconds is not None:
        shell.failed.connect(failures.append)
        shell.failed.connect(shell.close)
        _call_when_warm(shell, seconds, finish)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, shell.close))
    shell.show()
    with faults_as_messages(shell), collecting_here(shell):
        application.exec()
    if failures:
        raise TaptoneError(failures[0])


def _call_when_warm(shell: Shell, seconds: float, finish: Callable[[], None]) -> None:
    """Count the seconds from when sound can be heard, so that a first compile does not use them up."""
    watch = QTimer(shell, interval=20)

    def check() -> None:
        if shell.is_warm:
            watch.stop()
            QTimer.singleShot(round(seconds * 1000), shell, finish)

    watch.timeout.connect(check)
    watch.start()


@contextmanager
def faults_as_messages(shell: Shell) -> Iterator[None]:
    """Show what a click or a key raises as a message. The window carries on."""

    def show(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        if shell.isVisible():
            shell.messages.post(describe_failure(error), "error")
        else:
            print(describe_failure(error), file=sys.stderr)

    earlier, sys.excepthook = sys.excepthook, show
    try:
        yield
    finally:
        sys.excepthook = earlier


@contextmanager
def collecting_here(shell: Shell) -> Iterator[None]:
    """Collect garbage on this thread alone, since Qt crashes if another one destroys a widget.

    What start-up made is frozen, so that a full collection does not hold up a frame.
    """
    timer = QTimer(shell, interval=COLLECT_INTERVAL_MS)
    timer.timeout.connect(lambda: gc.collect(2 if gc.get_count()[2] >= COLLECTIONS_BETWEEN_FULL else 1))
    shell.ready.connect(gc.freeze)
    shell.ready.connect(timer.start)
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
