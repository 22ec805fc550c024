"""Helpers for tests of the running engine."""

import json
import subprocess
import sys
import threading

import numpy as np

from support.jack import wait_until


class EventLog(list):
    """Collects events: `engine.subscribe(log := EventLog())`."""

    def __call__(self, event):
        self.append(event)

    def of(self, kind, **fields):
        return [
            event
            for event in list(self)
            if event.type == kind and all(getattr(event, name) == value for name, value in fields.items())
        ]

    def wait_for(self, kind, count=1, **fields):
        wait_until(lambda: len(self.of(kind, **fields)) >= count)
        return self.of(kind, **fields)[count - 1]

    def final_impacts(self, tap="dry"):
        return [event.impact for event in self.of("impact") if event.impact.final and event.impact.tap == tap]


class LiveCommand:
    """`taptone live --headless --json` in a process of its own. Entering waits for its first line."""

    def __init__(self, *options):
        line = [sys.executable, "-m", "taptone", "live", "--headless", "--json", *map(str, options)]
        self.process = subprocess.Popen(line, stdout=subprocess.PIPE, text=True)
        self.lines = []
        self._reader = threading.Thread(
            target=lambda: self.lines.extend(map(json.loads, self.process.stdout))
        )

    def __enter__(self):
        self._reader.start()
        wait_until(lambda: self.lines or self.process.poll() is not None)
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        self.process.wait()
        self._reader.join()
        self.process.stdout.close()

    def of(self, kind, **fields):
        return [line for line in list(self.lines) if line["type"] == kind and fields.items() <= line.items()]


def run_for(engine, duration_s):
    """Wait until the engine's clock has moved on."""
    end_s = engine.time_s + duration_s
    wait_until(lambda: engine.time_s >= end_s)


def noise(frames, level=0.05, channels=None, seed=0):
    shape = frames if channels is None else (frames, channels)
    return np.random.default_rng(seed).uniform(-level, level, shape).astype(np.float32)
