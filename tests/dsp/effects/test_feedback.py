import numpy as np
import pytest
from scipy.signal import chirp, fftconvolve

from support.feedback import RATE, acoustic_path, microphone_in_loop
from taptone.dsp.effects.feedback import FeedbackDetector
from taptone.dsp.files.sounds import read_sound, sound_files
from taptone.presets.objects.library import BUILTIN_SOUNDS, builtin_sound
from taptone.presets.rooms.library import load_room

AUDIBLE = 0.03  # -30 dBFS
TIME_S = np.arange(3 * RATE) / RATE


def first_howl(microphone, sample_rate=RATE, block=1000):
    """When a howl is first reported, and at what frequency."""
    detector = FeedbackDetector(sample_rate)
    for end in range(block, len(microphone), block):
        if howl := detector.process(microphone[end - block : end].astype(np.float32)):
            return end / sample_rate, howl.frequency_hz
    return None


def delay_of_detection_s(path, rng):
    microphone = microphone_in_loop(path, rng.normal(0, 1e-3, 3 * RATE))
    return first_howl(microphone)[0] - np.flatnonzero(np.abs(microphone) > AUDIBLE)[0] / RATE


@pytest.mark.parametrize("loop_gain_db", [3, 6, 15])
@pytest.mark.parametrize("seed", range(100, 105))
def test_a_howl_is_heard_within_half_a_second(loop_gain_db, seed):
    rng = np.random.default_rng(seed)
    assert delay_of_detection_s(acoustic_path(rng, loop_gain_db), rng) < 0.45


@pytest.mark.parametrize("gain", [1.2, 3])
def test_so_is_a_loop_that_rings_at_every_frequency(gain):
    assert delay_of_detection_s(np.pad([gain], (500, 0)), np.random.default_rng(0)) < 0.45


@pytest.mark.parametrize("sample_rate", [16_000, 44_100, 96_000])
def test_the_frequency_is_reported_at_any_rate_and_after_a_nan(sample_rate):
    time_s = np.arange(sample_rate) / sample_rate
    microphone = 10 ** (3 * time_s - 3) * np.sin(2 * np.pi * 1234 * time_s)
    microphone[100] = np.nan
    assert first_howl(microphone, sample_rate)[1] == pytest.approx(1234, abs=5)


@pytest.mark.parametrize("name", BUILTIN_SOUNDS)
@pytest.mark.parametrize("room", [None, "classroom", "church"])
def test_the_built_in_sounds_are_not_howls_even_in_a_stable_loop(name, room):
    sound = builtin_sound(name).mono()
    if room:
        sound = fftconvolve(sound, load_room(room, RATE).response[:, 0])[: len(sound)]
    path = acoustic_path(np.random.default_rng(1), loop_gain_db=-12)
    assert first_howl(microphone_in_loop(path, 0.5 * sound / np.abs(sound).max())) is None


@pytest.mark.parametrize("decay_time_s", [1, 5, 20])
@pytest.mark.parametrize("beat_hz", [0, 0.7, 4])
def test_a_glass_that_rings_and_beats_is_not_a_howl(decay_time_s, beat_hz):
    doublet = np.sin(2 * np.pi * 900 * TIME_S) + 0.8 * np.sin(2 * np.pi * (900 + beat_hz) * TIME_S)
    assert first_howl(0.4 * doublet * 10 ** (-3 * TIME_S / decay_time_s)) is None


@pytest.mark.parametrize("pitch_hz", [110, 420, 900])
@pytest.mark.parametrize("attack_s", [0.01, 0.1, 0.5])
def test_a_steady_horn_is_not_a_howl(pitch_hz, attack_s):
    horn = sum(np.sin(2 * np.pi * pitch_hz * number * TIME_S) / number for number in range(1, 12))
    assert first_howl(0.5 * horn * np.minimum(TIME_S / attack_s, 1)) is None


@pytest.mark.parametrize("frequency_hz", [100, 1000])
@pytest.mark.parametrize(("level", "fade_s"), [(0.1, 1e-9), (1.0, 1e-9), (0.5, 0.01)])
def test_a_test_tone_is_not_a_howl(frequency_hz, level, fade_s):
    gate = np.clip((TIME_S - 0.31) / fade_s, 0, 1)
    assert first_howl(level * gate * np.sin(2 * np.pi * frequency_hz * TIME_S)) is None


def test_neither_is_loud_noise_or_a_sweep():
    assert first_howl(np.random.default_rng(0).uniform(-1, 1, len(TIME_S))) is None
    assert first_howl(0.5 * chirp(TIME_S, 20, TIME_S[-1], 20_000, "logarithmic")) is None


@pytest.mark.parametrize("loop_gain_db", [3, 6, 15])
@pytest.mark.parametrize("name", ["wood", "glass"])
def test_a_howl_that_a_strike_starts_out_of_silence_is_heard(name, loop_gain_db):
    path = acoustic_path(np.random.default_rng(loop_gain_db), loop_gain_db)
    strike = np.pad(builtin_sound(name).mono(), (0, RATE))
    assert first_howl(microphone_in_loop(path, strike))[0] < 0.5


def test_recorded_glasses_are_not_howls(data):
    glasses = [
        read_sound(path).mono()[: 2 * RATE]
        for path in sound_files(data / "impacts")
        if path.name[:5] == "glass"
    ]
    assert len(glasses) > 100
    assert not any(first_howl(0.5 * glass / np.abs(glass).max()) for glass in glasses)
