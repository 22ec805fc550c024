import os
import subprocess
import sys

import pytest

from taptone.dsp.threads import VARIABLES

COUNT = """
from threadpoolctl import threadpool_info
count = lambda: max(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")
"""
COMMAND = """
import contextlib, taptone.cli
with contextlib.suppress(SystemExit):
    taptone.cli.main(["room", "list"])
assert count() == 1
"""
LIBRARY = """
from taptone import analyze, builtin_sound
sound, seen = builtin_sound("wood"), set()
before = count()
analyze(sound, keys=[], progress=lambda _: seen.add(count()))
assert (min(seen), count()) == (1, before)
"""


@pytest.mark.parametrize("script", [COMMAND, LIBRARY], ids=["command", "library"])
def test_blas_is_held_to_one_thread(script):
    environment = {name: value for name, value in os.environ.items() if name not in VARIABLES}
    done = subprocess.run(
        [sys.executable, "-c", COUNT + script], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
