"""Counts the blocks that Taptone loses, beside a pass-through written in C: JACK's own `jack_thru`.

A probe, in a process of its own, feeds both with quiet noise and listens to their outputs. A block is lost
if it is the same as the one before, or if the server never ran that cycle. Shared machines lose blocks by
themselves, so only the difference between the two means anything.
"""

import contextlib
import json
import subprocess
import sys
import time

import numpy as np

CONTROL = "jack_thru"
PORTS = {
    "control": (f"{CONTROL}:input_1", f"{CONTROL}:output_1"),
    "engine": ("PortAudio:in_0", "PortAudio:out_0"),
}
NOISE_LEVEL = 1e-3


class PassThrough:
    """Enter it on an asynchronous JACK server, with the engine running and its monitor on.

    After leaving, `lost_share` is the control's and `engine_lost_share` is Taptone's.
    """

    def __enter__(self):
        self._control = subprocess.Popen([CONTROL], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self._probe = subprocess.Popen(
            [sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._probe.stdout.readline()
        return self

    def __exit__(self, *_):
        try:
            shares = json.loads(self._probe.communicate()[0])
            self.lost_share, self.engine_lost_share = shares["control"], shares["engine"]
        finally:
            self._control.terminate()
            self._control.wait()


def probe():
    """Count until standard input closes, then print each client's share of lost blocks."""
    import jack

    client = jack.Client("probe", no_start_server=True)
    mouth = client.outports.register("noise")
    ears = {name: client.inports.register(name) for name in PORTS}
    noise = np.random.default_rng(0).uniform(-NOISE_LEVEL, NOISE_LEVEL, (1009, client.blocksize))
    fresh, previous, cycles = dict.fromkeys(PORTS, 0), {}, iter(range(sys.maxsize))

    @client.set_process_callback
    def _(frames):
        mouth.get_array()[:] = noise[next(cycles) % len(noise)]
        for name, ear in ears.items():
            block = bytes(ear.get_buffer())
            fresh[name] += block != previous.get(name)
            previous[name] = block

    with contextlib.closing(client):
        client.activate()
        time.sleep(1)  # for the control to register its ports
        for name, (sink, source) in PORTS.items():
            client.connect(mouth, sink)  # First, so that JACK breaks the loop on the way back.
            client.connect(source, ears[name])
        time.sleep(0.5)
        before, started_s = dict(fresh), time.monotonic()
        print("counting", flush=True)
        sys.stdin.read()
        due = (time.monotonic() - started_s) * client.samplerate / client.blocksize
        print(json.dumps({name: max(0.0, 1 - (fresh[name] - before[name]) / due) for name in PORTS}))
        client.deactivate()


if __name__ == "__main__":
    probe()
