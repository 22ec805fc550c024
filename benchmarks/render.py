"""Rendering a file in a two-second room, beside ffmpeg's afir and scipy's oaconvolve.

Every runner reads the same 16-bit stereo WAV and writes a new float WAV. The arguments are lengths in
minutes; an hour (`python benchmarks/render.py 60`) needs 4 GB of disk, and scipy about 10 GB of memory.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from harness import command, race
from scipy.signal import oaconvolve

from taptone.dsp.audio import Sound
from taptone.dsp.convolution.offline import in_room
from taptone.presets.rooms.library import load_room

RATE = 48_000
SCIPY_SCRIPT = """
import sys, soundfile, scipy.signal
(sound, rate), (room, _) = (soundfile.read(path, dtype="float32") for path in sys.argv[1:3])
soundfile.write(sys.argv[3], scipy.signal.oaconvolve(sound, room, axes=0), rate, "FLOAT")
"""
AFIR = "afir=irnorm=-1:minp=32768:maxp=32768"  # its quickest partitions, and no change of level
AFIR_BEFORE_FFMPEG_7 = "afir=gtype=none:minp=32768:maxp=32768"


def run(*line):
    return lambda: subprocess.run(list(map(str, line)), check=True, capture_output=True)


def peers(source, room, output):
    found = {"scipy": run(sys.executable, "-c", SCIPY_SCRIPT, source, room, output)}
    if shutil.which("ffmpeg"):
        afir = AFIR if b"irnorm" in run("ffmpeg", "-h", "filter=afir")().stdout else AFIR_BEFORE_FFMPEG_7
        found["ffmpeg"] = run(
            "ffmpeg", "-y", "-i", source, "-i", room, "-filter_complex", afir, "-c:a", "pcm_f32le", output
        )
    return found


def race_commands(folder, minutes, minute, response):
    source, room, output = (folder / name for name in ("source.wav", "room.wav", "output.wav"))
    soundfile.write(room, response, RATE, "FLOAT")
    with soundfile.SoundFile(source, "w", RATE, 2, "PCM_16") as file:
        for _ in range(minutes):
            file.write(minute)

    def start_afresh():
        output.unlink(missing_ok=True)
        os.sync()

    ours = ("render", source, output, "--room", room)
    options = {"warm_up": False, "before_each": start_afresh}
    race(f"`render --raw`, {minutes} min", command(*ours, "--raw"), **options, **peers(source, room, output))
    race(f"`render` with level match and limiter, {minutes} min", command(*ours), **options)


def main():
    response = load_room("concert-hall", RATE).response
    minute = np.random.default_rng(0).normal(0, 0.05, (60 * RATE, 2)).astype(np.float32)
    for seconds in (6, 60):
        sound = Sound(minute[: seconds * RATE], RATE)
        race(
            f"`in_room`, {seconds} s",
            lambda sound=sound: in_room(sound, response),
            scipy=lambda sound=sound: oaconvolve(sound.samples, response, axes=0),
        )
    with tempfile.TemporaryDirectory() as folder:
        for minutes in map(int, sys.argv[1:] or (1, 10)):
            race_commands(Path(folder), minutes, minute, response)


if __name__ == "__main__":
    main()
