"""Rewrite the table in docs/descriptors.md from the declarations: python tools/descriptor_table.py"""

import re
from pathlib import Path

from taptone.dsp.descriptors.catalogue import BUILT_IN, available_analyzers
from taptone.dsp.strikes.descriptors import IMPACT_DESCRIPTORS

PAGE = Path(__file__).parents[1] / "docs/descriptors.md"
TABLE = re.compile(r"^\| Key \| Name \|.*?\n\n", re.MULTILINE | re.DOTALL)


def declarations():
    for name in BUILT_IN:
        analyzer = available_analyzers().classes[name]
        yield from (("moment", each) for each in analyzer.descriptors)
        yield from (("sound", each) for each in analyzer.summaries)
    yield from (("strike", each) for each in IMPACT_DESCRIPTORS)


def current_page():
    rows = [("Key", "Name", "Unit", "For each", "Meaning", "Source"), ("---",) * 6]
    rows += [
        (f"`{each.key}`", each.label, each.unit, scope, each.meaning, each.source)
        for scope, each in declarations()
    ]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    before, after = TABLE.split(PAGE.read_text(encoding="utf-8"))
    return f"{before}{table}\n{after}"


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
