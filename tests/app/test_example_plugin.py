"""The example package, really installed into a folder of its own and used from a new process."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile

from support.standards import RATE, tone

PACKAGE = Path(__file__).parents[2] / "examples/taptone-extras"
TREMOLO = """
import numpy as np
from taptone.dsp.effects.registry import effect_plugins
tremolo = effect_plugins().classes["tremolo"]()
tremolo.set("depth", 0.75)
tremolo.prepare(sample_rate=48000, block_size=128, channels=1)
print(tremolo.process(np.ones((48000, 1), np.float32)).min())
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs Python with the package installed, and returns what it prints."""
    folder = tmp_path_factory.mktemp("plugin")
    environment = os.environ | {"PYTHONPATH": str(folder / "site"), "TAPTONE_HOME": str(folder / "home")}

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, *map(str, arguments)], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    source = shutil.copytree(PACKAGE, folder / "source")
    run("-m", "pip", "install", "--no-index", "--no-build-isolation", "--target", folder / "site", source)
    return run


def test_its_descriptor_and_parameter_reach_the_exports(python, tmp_path):
    soundfile.write(tmp_path / "tone.wav", tone(1000), RATE, "FLOAT")
    command = "-m", "taptone", "analyze", tmp_path / "tone.wav", "--json"
    record = json.loads(python(*command, "--series", tmp_path / "series.csv"))
    assert record["descriptors"]["crest_db"] == pytest.approx(3.01, abs=0.01)
    assert "crest_db" in (tmp_path / "series.csv").read_text().splitlines()[0]
    assert json.loads(python(*command, "--set", "crest.gate_db=-10"))["descriptors"]["crest_db"] is None


def test_its_effect_is_found_and_processes_sound(python):
    assert float(python("-c", TREMOLO)) == pytest.approx(0.25, abs=1e-3)
