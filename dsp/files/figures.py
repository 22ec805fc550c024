"""Figures for files and reports, drawn with no window."""

import io
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from taptone.dsp.errors import TaptoneError
from taptone.dsp.files.atomic import atomic_path
from taptone.dsp.files.colours import SERIES_COLOURS

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=SERIES_COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "grid.alpha": 0.3,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "text.parse_math": False,  # A dollar sign in a user's label stays a dollar sign.
}


def new_figure(width_in: float = 8.0, height_in: float = 4.0) -> Figure:
    """An empty figure in the house style, which stays in force for the axes added to it."""
    matplotlib.rcParams.update(_STYLE)
    return Figure(figsize=(width_in, height_in), layout="constrained")


def figure_svg(figure: Figure) -> str:
    """The figure as an `<svg>` element."""
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return "<svg" + text.getvalue().partition("<svg")[2]


def save_figure(path: Path, figure: Figure, *, overwrite: bool) -> None:
    if path.suffix.lower() not in FIGURE_SUFFIXES:
        raise TaptoneError(
            f"Cannot tell which format {path} should have. End it in {', '.join(FIGURE_SUFFIXES)}."
        )
    with atomic_path(path, overwrite=overwrite) as temporary:
        figure.savefig(temporary, dpi=150)
