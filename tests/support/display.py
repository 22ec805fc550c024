"""A private X server for the window."""

import os
import shutil
import subprocess
from contextlib import contextmanager


@contextmanager
def virtual_display(size="3840x2160"):
    """Point Qt at a new Xvfb; where there is none (macOS, Windows), at Qt's off-screen platform."""
    if not shutil.which("Xvfb"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        yield None
        return
    # With -terminate the server ends by itself once its last client, this process, has gone.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-terminate"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    with server.stdout:
        name = f":{server.stdout.readline().strip()}"
    os.environ.update(DISPLAY=name, QT_QPA_PLATFORM="xcb")
    from PySide6.QtWidgets import QApplication

    QApplication.instance() or QApplication([])
    yield name
