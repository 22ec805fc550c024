import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support.display import virtual_display
from taptone.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test has an empty user folder of its own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TAPTONE_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def data():
    """The recordings and reference values, which are not part of the project."""
    if not os.environ.get("TAPTONE_DATA"):
        pytest.skip("TAPTONE_DATA does not name the folder of reference data")
    return Path(os.environ["TAPTONE_DATA"]).resolve()


@pytest.fixture(scope="session")
def stored():
    """Samples of every stored format, as each version wrote them."""
    return Path(__file__).parent / "stored"


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        """One object for each line of output."""
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def taptone(capsys):
    """Runs the command in this process: `taptone("room", "list")`."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Outcome(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def display():
    with virtual_display() as name:
        yield name


@pytest.fixture(scope="session")
def qapp_args(display):
    """Makes pytest-qt's application wait for the private display."""
    return []
