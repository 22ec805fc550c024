"""Timing for the benchmarks. Each prints rows of one Markdown table."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

# The tests' private JACK server, display and window serve the benchmarks too.
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))


def seconds(work, clock=time.perf_counter):
    start = clock()
    work()
    return clock() - start


def command(*arguments):
    """Work that runs `taptone` in a new process, start-up included."""
    line = [sys.executable, "-m", "taptone", *map(str, arguments)]
    return lambda: subprocess.run(line, check=True, capture_output=True)


def race(name, ours, *, repeats=3, warm_up=True, clock=time.perf_counter, before_each=lambda: None, **peers):
    """Time `ours` and each peer in turn, and print the medians with the ratio to the quickest peer."""
    runners = {"ours": ours, **peers}
    if warm_up:
        for work in runners.values():
            work()

    def lap(work):
        before_each()
        return seconds(work, clock)

    laps = [[lap(work) for work in runners.values()] for _ in range(repeats)]
    medians = dict(zip(runners, map(statistics.median, zip(*laps, strict=True)), strict=True))
    own = medians.pop("ours")
    against = ", ".join(f"{peer} {_duration(took)}" for peer, took in medians.items())
    _row(name, _duration(own), against, f"{min(medians.values()) / own:.1f}×" if medians else "")
    return own


def report(name, value, unit, against=""):
    """Print a figure that is not a race."""
    decimals = 0 if isinstance(value, int) or abs(value) >= 100 else 2
    _row(name, f"{value:.{decimals}f} {unit}".strip(), against, "")


def _duration(took_s):
    return f"{took_s:.2f} s" if took_s >= 1 else f"{took_s * 1e3:.3g} ms"


def _row(*cells):
    print("|", " | ".join(cells), "|", flush=True)
