"""The manual's pages on descriptors and plugins say what the code does."""

import re
import runpy
from pathlib import Path

import soundfile

from support.standards import RATE, tone

ROOT = Path(__file__).parents[3]


def python_examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_table_of_descriptors_is_current():
    tool = runpy.run_path(str(ROOT / "tools/descriptor_table.py"))
    assert tool["PAGE"].read_text(encoding="utf-8") == tool["current_page"](), "run tools/descriptor_table.py"


def test_the_plugin_in_the_manual_is_the_example_packages():
    source = (ROOT / "examples/taptone-extras/taptone_extras/crest.py").read_text(encoding="utf-8")
    assert python_examples("plugins.md")[0] in source


def test_the_examples_for_descriptors_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    soundfile.write("mug.wav", tone(1000) / 2, RATE, "FLOAT")
    exec("\n".join(python_examples("descriptors.md")), {})
    assert capsys.readouterr().out.count("4.02") == 2
