"""Rooms whose answers are known, and a way to put one between Taptone's output and its input."""

import csv

import numpy as np
from scipy import signal

from taptone.dsp.audio import Sound
from taptone.dsp.files.sounds import read_sound
from taptone.dsp.rooms.acoustics import measure_acoustics
from taptone.dsp.rooms.curves import frequency_response
from taptone.dsp.rooms.design import RoomDesign
from taptone.dsp.rooms.simulation import simulate_room

RATE = 48_000
# Frequency in Hz, reverberation time in seconds, and height over the direct sound in dB.
STRONG_MODES = [(41.0, 0.9, 14), (68.0, 0.8, 16), (104.0, 0.7, 12), (151.0, 0.5, 13), (228.0, 0.4, 10)]


def decaying_noise(reverberation_s, noise_db=-200.0, duration_s=None, rate=RATE, seed=0):
    """White noise that decays from unit power, over a steady floor."""
    rng = np.random.default_rng(seed)
    times_s = np.arange(round((duration_s or 2 * reverberation_s) * rate)) / rate
    decay = rng.standard_normal(len(times_s)) * 10 ** (-3 * times_s / reverberation_s)
    return Sound(decay + 10 ** (noise_db / 20) * rng.standard_normal(len(times_s)), rate)


def decaying_tones(reverberation_s, noise_db):
    """One tone in each octave: unlike noise, its decay has no chance part."""
    times_s = np.arange(round(2 * reverberation_s * RATE)) / RATE
    tones = sum(
        np.sqrt(2 * hz / 24_000 * 0.707) * np.sin(2 * np.pi * hz * times_s) for hz in 125 * 2 ** np.arange(7)
    )
    noise = np.random.default_rng(0).standard_normal(len(times_s)) * 10 ** (noise_db / 20)
    return Sound(tones * 10 ** (-3 * times_s / reverberation_s) + noise, RATE)


def plain_room(reverberation_s=0.5, rate=RATE):
    return 0.2 * simulate_room(RoomDesign((6, 4.5, 3), reverberation_s, 1.5), rate).samples[:, 0]


def modal_room(modes=STRONG_MODES):
    """A small room heard close to the loudspeaker, with resonances on top."""
    response = np.zeros(round(1.5 * RATE))
    diffuse = simulate_room(RoomDesign((6, 4.5, 3), 0.3, 0.5)).samples[:, 0]
    response[: len(diffuse)] = diffuse
    for frequency_hz, reverberation_s, height_db in modes:
        resonance = signal.iirpeak(frequency_hz, frequency_hz * reverberation_s / 2.2, RATE)
        response += (10 ** (height_db / 20) - 1) * signal.lfilter(*resonance, response)
    return (0.2 * response).astype(np.float32)


def heard(played, response, delay=700, noise_db=-90.0, seed=1):
    """What a microphone records of `played`."""
    recording = np.pad(signal.fftconvolve(played, response), (delay, 0))[: len(played)]
    noise = 10 ** (noise_db / 20) * np.random.default_rng(seed).standard_normal(len(recording))
    return (recording + noise).astype(np.float32)


def response_error_db(measured, true, band_hz=(50, 16_000)):
    """The largest difference between a measured `Sound` and a true response, in third octaves."""
    curves = (frequency_response(one, measured.sample_rate, 1 / 3) for one in (measured.samples[:, 0], true))
    return np.abs(np.subtract(*(curve.within(band_hz) for curve in curves))).max()


def beside_pyrato(data):
    """(within 5 % or 1 dB, ours, pyrato's) for each of pyrato's unflagged values from 500 Hz up."""
    with (data / "rooms/pyrato_values.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if not row["flags"] and row["band_hz"].isdigit()]
    names = {row["file"] for row in rows}
    bands = {name: measure_acoustics(read_sound(data / "rooms" / name)).bands for name in names}
    compared = {}
    for row in filter(lambda row: int(row["band_hz"]) >= 500, rows):
        for key in ("EDT_s", "T20_s", "T30_s", "C50_db", "C80_db"):
            ours, theirs = bands[row["file"]][int(row["band_hz"])].values[key.lower()], float(row[key])
            agrees = ours is not None and abs(ours - theirs) <= (0.05 * theirs if key.endswith("_s") else 1)
            compared[row["file"], row["band_hz"], key] = (agrees, ours, theirs)
    return compared


def patched_room(server, response):
    """While entered, the left output reaches the first input through `response`."""
    from taptone.dsp.convolution.convolver import Convolver

    room = Convolver(response[:, np.newaxis])
    room.prepare(sample_rate=server.sample_rate, block_size=server.block_size, channels=1)
    return server.patch(lambda output: room.process(output[:, :1])[:, 0])
