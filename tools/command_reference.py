"""Rewrite docs/commands.md from the commands' own help: python tools/command_reference.py"""

from pathlib import Path

import typer.main

from taptone.cli import build

PAGE = Path(__file__).parents[1] / "docs/commands.md"
INTRODUCTION = """# Commands

From a checkout, write `./run` for `taptone`. This page is made from `--help` by `tools/command_reference.py`.

- Results go to standard output, and messages to standard error. `--json` prints one object a line.
- A failure is one line with its cause and remedy. The status is then 1, or 2 for a mistyped command.
- No file is replaced without `--force`. Commands ignore the window's last state.
"""


def cell(text):
    return " ".join(text.split()).replace("|", r"\|")


def sections(command, path):
    if not hasattr(command, "commands") or command.params:
        arguments = [placeholder(each) for each in command.params if is_argument(each)]
        yield f"## `{' '.join([*path, *arguments])}`\n\n{command.help.strip()}\n"
        if rows := [f"| `{cell(name(each))}` | {cell(explanation(each))} |\n" for each in command.params]:
            yield "".join(["| Given | Means |\n|---|---|\n", *rows])
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from sections(subcommand, [*path, word])


def is_argument(parameter):
    return parameter.param_type_name == "argument"


def placeholder(parameter):
    choices = "|".join(parameter.type_descriptor.choices or ())
    return parameter.metavar or choices or parameter.name.strip("_").upper()


def name(parameter):
    if is_argument(parameter):
        return placeholder(parameter)
    if parameter.is_flag:
        return parameter.opts[0]
    return f"{parameter.opts[0]} {placeholder(parameter)}"


def explanation(parameter):
    has_default = parameter.default not in (None, "") and not isinstance(parameter.default, bool)
    return (parameter.help or "") + (f" Default: `{parameter.default}`." if has_default else "")


def current_page():
    return "\n".join([INTRODUCTION, *sections(typer.main.get_command(build()), ["taptone"])])


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
