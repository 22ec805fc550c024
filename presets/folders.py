"""Where the user's rooms, scenes, profiles and settings are kept."""

import os
from pathlib import Path

import platformdirs


def user_folder(name: str = "") -> Path:
    """A folder of the user's Taptone data, which may not exist yet. TAPTONE_HOME moves them all."""
    home = os.environ.get("TAPTONE_HOME") or platformdirs.user_data_dir("taptone", appauthor=False)
    return Path(home, name)
