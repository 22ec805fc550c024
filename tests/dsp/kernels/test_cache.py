import os
import subprocess
import sys

CALLER = """
from taptone.dsp.kernels.compile import kernel
from sample.constants import GAIN

@kernel
def amplify(sample):
    return GAIN * sample
"""
RUN = "from sample.caller import amplify; print(amplify(2), sum(amplify.stats.cache_hits.values()))"


def test_a_kernel_is_cached_until_a_module_that_it_imports_changes(tmp_path):
    def result_and_cache_hits(gain):
        (package / "constants.py").write_text(f"GAIN = {gain}")
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, "-c", RUN], cwd=tmp_path, env=environment).split()

    package = tmp_path / "sample"
    package.mkdir()
    (package / "caller.py").write_text(CALLER)
    assert [result_and_cache_hits(gain) for gain in (3, 3, 5)] == [[b"6", b"0"], [b"6", b"1"], [b"10", b"0"]]
