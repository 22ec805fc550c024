"""The `taptone` command: gathers the subcommands, and turns failures into one line."""

import atexit
import gc
import importlib
import io
import pkgutil
import sys
from collections.abc import Sequence

import typer

import taptone.commands
from taptone.commands.console import note
from taptone.dsp.errors import TaptoneError, explain


def build() -> typer.Typer:
    application = typer.Typer(
        help="Tap something, hear it in any room, and see what it is made of. Alone, opens the window.",
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for found in pkgutil.iter_modules(taptone.commands.__path__):
        module = importlib.import_module(f"taptone.commands.{found.name}")
        if hasattr(module, "commands"):
            application.add_typer(module.commands)
        if hasattr(module, "open_window"):
            application.callback(invoke_without_command=True)(module.open_window)
    return application


def main(arguments: Sequence[str] | None = None) -> None:
    atexit.register(gc.freeze)  # A last collection over numba's objects would take 0.2 s, for nothing.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A pipe on Windows cannot take every name or arrow.
    try:
        build()(arguments, prog_name="taptone")
    except (TaptoneError, OSError) as error:
        note(explain(error))
        sys.exit(1)
