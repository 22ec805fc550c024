"""The convolver's processor time and its slowest blocks, on stereo at 48 kHz.

The peers add no latency either: ffmpeg's afir with its smallest partition equal to the block (less the
time that it takes to start and pass the audio through), and pedalboard if it is installed.
"""

import importlib.util
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from harness import race, report, seconds

from taptone import Convolver
from taptone.dsp.effects.biquads import Band
from taptone.dsp.effects.chain import Chain
from taptone.dsp.effects.equaliser import Equaliser
from taptone.dsp.effects.limiter import Limiter
from taptone.dsp.effects.room import RoomEffect
from taptone.dsp.effects.volume import Volume

RATE, AUDIO_S = 48_000, 32
CASES = [(0.5, 512), (2, 128), (8, 64), (20, 128)]  # seconds of response, frames in a block
LONGEST_FOR_PEDALBOARD_S = 2  # Its uniform partitions would take minutes over the longer cases.

rng = np.random.default_rng(0)
AUDIO = rng.normal(0, 0.1, (AUDIO_S * RATE, 2)).astype(np.float32)


def decaying_noise(duration_s):
    frames = round(duration_s * RATE)
    return (rng.normal(0, 0.01, (frames, 2)) * np.logspace(0, -3, frames)[:, None]).astype(np.float32)


def prepared(effect, block_size):
    effect.prepare(sample_rate=RATE, block_size=block_size, channels=2)
    return effect


def processor_time():
    """Seconds used by this process and by the children that have ended."""
    return time.process_time() + os.times().children_user + os.times().children_system


def cost_ms(work):
    """Milliseconds of processor time for each second of audio."""
    return np.median([seconds(work, processor_time) for _ in range(3)]) * 1e3 / AUDIO_S


def afir_cost_ms(response, block_size):
    with tempfile.TemporaryDirectory() as folder:
        audio, room = Path(folder, "audio.wav"), Path(folder, "room.wav")
        soundfile.write(audio, AUDIO, RATE, "FLOAT")
        soundfile.write(room, response, RATE, "FLOAT")

        def ffmpeg(graph):
            line = [
                "ffmpeg",
                "-nostdin",
                "-i",
                audio,
                "-i",
                room,
                "-filter_complex",
                graph,
                "-f",
                "null",
                "-",
            ]
            return cost_ms(lambda: subprocess.run(line, check=True, capture_output=True))

        return ffmpeg(f"afir=minp={block_size}:maxp=16384") - ffmpeg("anull")


def pedalboard_cost_ms(response, block_size):
    import pedalboard

    plugin = pedalboard.Convolution(np.ascontiguousarray(response.T), sample_rate=RATE)
    planar = np.ascontiguousarray(AUDIO.T)
    return cost_ms(lambda: plugin(planar, RATE, buffer_size=block_size, reset=False))


def report_cost(name, convolver, block_size):
    response, peers = convolver.response, {}
    if shutil.which("ffmpeg"):
        peers["ffmpeg afir"] = afir_cost_ms(response, block_size)
    if importlib.util.find_spec("pedalboard") and len(response) <= LONGEST_FOR_PEDALBOARD_S * RATE:
        peers["pedalboard"] = pedalboard_cost_ms(response, block_size)
    own = cost_ms(lambda: convolver.process(AUDIO))
    against = ", ".join(f"{peer} {cost:.1f} ms ({cost / own:.1f}×)" for peer, cost in peers.items())
    report(f"{name}: processor time", own, "ms a second", against)


def report_blocks(name, effect, block_size):
    """Each block is timed from Python, so the figures include about a microsecond that the callback saves."""
    blocks = AUDIO.reshape(-1, block_size, 2)
    times_s = [seconds(lambda block=block: effect.process(block)) for block in blocks]
    median, slow = np.percentile(times_s, [50, 99.9]) * RATE / block_size * 100
    report(f"{name}: 99.9th-percentile block", slow, "% of its period", f"median {median:.2f} %")


def main():
    for duration_s, block_size in CASES:
        name, response = f"`Convolver`, {duration_s:g} s at {block_size} frames", decaying_noise(duration_s)
        convolver = prepared(Convolver(response), block_size)
        report_cost(name, convolver, block_size)
        report_blocks(name, convolver, block_size)

    room = RoomEffect(decaying_noise(2))
    bands = [Band("peak", 40 * 1.5**number, -3, 4) for number in range(10)]
    chain = prepared(Chain([room, Equaliser(bands), Volume(12), Limiter()]), 128)
    report_blocks("Room of 2 s, ten bands, volume and limiter at 128 frames", chain, 128)
    for duration_s in (2, 20):
        response = decaying_noise(duration_s)
        race(f"Changing to a room of {duration_s} s", lambda response=response: room.load(response))


if __name__ == "__main__":
    main()
