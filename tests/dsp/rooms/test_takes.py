import numpy as np
import pytest
import soxr

from support.rooms import RATE, decaying_noise, heard, plain_room, response_error_db
from taptone.dsp.audio import Sound
from taptone.dsp.errors import TaptoneError
from taptone.dsp.rooms import checks, takes
from taptone.dsp.rooms.acoustics import measure_acoustics
from taptone.dsp.rooms.curves import Curve, frequency_response
from taptone.dsp.rooms.sweep import Sweep

SWEEP = Sweep(duration_s=2.0, tail_s=1.0)
ROOM = plain_room()


def t30_s(sound):
    return measure_acoustics(sound).reverberation_s


def test_the_sweep_starts_with_silence_and_keeps_to_its_level():
    played = SWEEP.signal()
    assert not played[: RATE // 2].any()
    assert np.abs(played[SWEEP.start :][: RATE // 50]).max() < 0.05 * np.abs(played).max()
    assert 20 * np.log10(np.abs(played).max()) == pytest.approx(SWEEP.level_db, abs=0.01)


@pytest.mark.parametrize(("rate", "delay"), [(44_100, 0), (48_000, 700), (96_000, 30_000)])
def test_a_sweep_recovers_the_room_and_its_delay(rate, delay):
    sweep, room = Sweep(rate, 2.0, 1.0), plain_room(rate=rate)
    measured = takes.measure_sweep(heard(sweep.signal(), room, delay), sweep)
    assert response_error_db(measured.response, room) < 0.2
    assert t30_s(measured.response) == pytest.approx(t30_s(Sound(room, rate)), rel=0.01)
    assert measured.delay_s == pytest.approx(delay / rate, abs=1e-4)


@pytest.mark.parametrize("ppm", [-100, 100])
def test_clock_drift_is_measured_and_undone(ppm):
    recording = heard(SWEEP.signal(), ROOM)
    measured = takes.measure_sweep(soxr.resample(recording, 1, 1 + ppm * 1e-6, "VHQ"), SWEEP)
    assert measured.drift_ppm == pytest.approx(ppm, abs=1)
    assert response_error_db(measured.response, ROOM) < 0.2
    direct_energy = np.sum(measured.response.samples[478:486] ** 2)
    assert direct_energy == pytest.approx(ROOM[0] ** 2, rel=0.1)


def test_harmonic_distortion_is_reported_and_kept_out_of_the_response():
    played = SWEEP.signal()
    oversampled = soxr.resample(played, 1, 2)
    second_harmonic = soxr.resample(oversampled**2, 2, 1) * 0.1 * 2 / np.abs(played).max()
    measured = takes.measure_sweep(heard(played + second_harmonic, ROOM), SWEEP)
    assert measured.distortion_db == pytest.approx(-20, abs=2)
    assert response_error_db(measured.response, ROOM) < 0.5
    assert t30_s(measured.response) == pytest.approx(t30_s(Sound(ROOM, RATE)), rel=0.02)


def test_clipping_noise_and_silence_are_rejected_with_the_remedy():
    with pytest.raises(checks.ClippedTake, match="gain"):
        takes.measure_sweep(np.clip(heard(SWEEP.signal(), 40 * ROOM), -1, 1), SWEEP)
    with pytest.raises(checks.RejectedTake, match=r"Too much noise.*loudspeaker up"):
        takes.measure_sweep(heard(SWEEP.signal(), ROOM, noise_db=-26), SWEEP)
    for noise_db in (-40, -np.inf):
        with pytest.raises(checks.RejectedTake, match="not heard"):
            takes.measure_sweep(heard(SWEEP.signal(), 0 * ROOM, noise_db=noise_db), SWEEP)


@pytest.mark.parametrize("time_s", [0.4, 0.9, 1.4, 1.8])
@pytest.mark.parametrize("damage", ["gap in", "gap out", "lost block"])
def test_a_dropout_is_found_without_the_devices_help(damage, time_s):
    block = SWEEP.start + round(time_s * RATE) + np.arange(128)
    played = SWEEP.signal()
    played[block] *= damage != "gap out"
    recording = heard(played, ROOM)
    recording[block] *= damage != "gap in"
    with pytest.raises(checks.BrokenTake, match="dropout"):
        takes.measure_sweep(np.delete(recording, block) if damage == "lost block" else recording, SWEEP)


@pytest.mark.parametrize("response", [np.ones(1), ROOM, 0.01 * decaying_noise(0.4).samples[:, 0]])
@pytest.mark.parametrize("noise_db", [-np.inf, -60])
def test_a_clean_take_passes_even_if_the_device_reports_a_dropout(response, noise_db):
    measured = takes.measure_sweep(heard(SWEEP.signal(), response, noise_db=noise_db), SWEEP, dropouts=1)
    assert response_error_db(measured.response, response) < 0.3


def test_repeats_with_different_latencies_add_up_and_lower_the_noise():
    def take(seed):
        late = soxr.resample(np.pad(soxr.resample(SWEEP.signal(), 1, 4, "VHQ"), (101 * seed, 0)), 4, 1, "VHQ")
        return takes.measure_sweep(heard(late, ROOM, noise_db=-55, seed=seed), SWEEP)

    repeats = [take(seed) for seed in range(4)]
    mean = takes.average_repeats(repeats).response
    assert response_error_db(mean, ROOM) < 0.3
    assert mean.samples[-5000:].std() == pytest.approx(repeats[0].response.samples[-5000:].std() / 2, rel=0.1)


def test_a_recording_made_elsewhere_may_start_early_and_have_another_rate():
    recording = Sound(np.pad(heard(SWEEP.signal(), ROOM), (3 * RATE, RATE)), RATE).resampled(44_100)
    assert response_error_db(takes.measure_recorded_sweep(recording, SWEEP).response, ROOM) < 0.2
    with pytest.raises(TaptoneError, match="misses the start or the end"):
        takes.measure_recorded_sweep(Sound(recording.samples[: 6 * 44_100], 44_100), SWEEP)


@pytest.mark.parametrize("duration_s", [1.0, 2.2, 3.0])
def test_a_recording_of_another_sweep_is_refused(duration_s):
    recording = np.pad(heard(Sweep(duration_s=duration_s, tail_s=1.0).signal(), ROOM), 2 * RATE)
    with pytest.raises(TaptoneError):
        takes.measure_recorded_sweep(Sound(recording, RATE), SWEEP)


def test_a_clap_gives_the_decay_up_to_the_next_clap():
    claps = np.zeros(4 * RATE)
    burst = decaying_noise(0.02).samples[:, 0]
    claps[RATE:][: len(burst)], claps[2 * RATE :][: len(burst)] = 0.2 * burst, 0.1 * burst
    measured = takes.measure_clap(Sound(heard(claps, ROOM), RATE))
    assert not measured.swept
    assert measured.response.duration_s < 1.05
    assert t30_s(measured.response) == pytest.approx(0.5, rel=0.1)


def test_a_microphone_calibration_is_subtracted():
    bright = Curve(np.array([1000.0, 8000.0]), np.array([0.0, 6.0]))
    corrected = takes.Measurement(Sound(np.eye(1, RATE)[0], RATE)).calibrated(bright).response
    levels_db = frequency_response(corrected.samples[:, 0], RATE).at([100, 12_000])
    assert levels_db == pytest.approx([0, -6], abs=0.05)


def test_a_room_that_outlasts_the_take_asks_for_a_longer_tail():
    hall = 0.003 * decaying_noise(4.0, duration_s=4).samples[:, 0]
    with pytest.raises(checks.CutOffTake) as rejection:
        takes.measure_sweep(heard(SWEEP.signal(), hall), SWEEP)
    assert 4 <= rejection.value.tail_s <= 9


def test_aliased_distortion_is_not_taken_for_a_room_that_still_rings():
    sweep, room = Sweep(44_100), plain_room(rate=44_100)
    played = sweep.signal()
    recording = heard(played + 0.3 * played**2 + 2.4 * played**3, room, noise_db=-80)
    measured = takes.measure_sweep(recording, sweep, wanted_range_db=52)
    assert t30_s(measured.response) == pytest.approx(t30_s(Sound(room, 44_100)), rel=0.03)
