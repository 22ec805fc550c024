import numpy as np
import pytest
from scipy import signal

from support.rooms import RATE, STRONG_MODES, modal_room
from taptone.dsp.effects.biquads import Band, response_db
from taptone.dsp.errors import TaptoneError
from taptone.dsp.rooms import fitting
from taptone.dsp.rooms.correction import Correction
from taptone.dsp.rooms.curves import GRID_HZ, Curve, frequency_response, power_average
from taptone.dsp.rooms.resonances import find_room_modes, placed_in, waterfall

FLAT, LIMITS = fitting.TARGET_CURVES["flat"], fitting.FitLimits()
both_fits = pytest.mark.parametrize("fit", [fitting.fit_equaliser, fitting.fit_fir])


def through(effect, samples):
    effect.prepare(sample_rate=RATE, block_size=1024, channels=1)
    return effect.process(samples.astype(np.float32)[:, np.newaxis])[:, 0]


def curve_of(response):
    return frequency_response(response, RATE, fitting.FIT_SMOOTHING_OCTAVES)


@both_fits
def test_strong_modes_are_more_than_halved(fit):
    before = curve_of(modal_room())
    after = curve_of(through(fit(before, FLAT, LIMITS).effect(RATE), modal_room()))
    deviations_db = [fitting.deviation_db(curve, FLAT, LIMITS.band_hz) for curve in (before, after)]
    assert deviations_db[1] < deviations_db[0] / 3


@both_fits
def test_boost_is_limited_and_withheld_from_a_null_and_a_roll_off(fit):
    faults = [
        Band("peak", 120, -25, 8),
        Band("peak", 250, -5, 2),
        Band("peak", 75, 8, 4),
        *[Band("high_pass", 55)] * 3,
    ]
    correction = fit(Curve(GRID_HZ, response_db(faults, GRID_HZ, RATE)), FLAT, LIMITS)
    null_db, roll_off_db, dip_db = correction.shape.at([120, 30, 250])
    assert null_db < 0.5
    assert roll_off_db < 0.5
    assert dip_db > 2
    assert correction.shape.levels_db.max() < LIMITS.largest_boost_db + 0.3
    assert correction.shape.levels_db.max() + correction.safe_preamp_db <= 0


def test_a_louder_position_counts_for_no_more_in_the_average():
    peaked = Curve(GRID_HZ, Band("peak", 50, 10, 4).response_db(GRID_HZ, RATE))
    mean = power_average([peaked, Curve(GRID_HZ, 0 * GRID_HZ + 30)])
    assert mean.at(50) - mean.at(1000) == pytest.approx(10 * np.log10(5.5), abs=0.1)


def test_a_flat_response_is_left_alone():
    with pytest.raises(TaptoneError, match="already follows"):
        fitting.fit_equaliser(Curve(GRID_HZ, 0 * GRID_HZ), FLAT, LIMITS)


def test_the_fir_is_minimum_phase_like_the_biquads_that_it_copies():
    correction = Correction("", (Band("peak", 60, -9, 6), Band("high_shelf", 3000, 4)))
    impulse = signal.unit_impulse(len(correction.fir(RATE)))
    np.testing.assert_allclose(correction.fir(RATE), through(correction.effect(RATE), impulse), atol=1e-3)


def test_the_bypass_is_as_loud_as_the_correction():
    correction = Correction("", (Band("peak", 200, -9, 0.5), Band("high_shelf", 3000, 6)))
    levels_db = [
        curve_of(through(correction.effect(RATE, enabled), signal.unit_impulse(RATE))).pink_level_db()
        for enabled in (True, False)
    ]
    assert levels_db[0] == pytest.approx(levels_db[1], abs=0.05)
    assert levels_db[0] < -3


def test_modes_are_listed_with_their_decay_and_their_place_in_the_room():
    modes = placed_in(find_room_modes(modal_room(), RATE), size_m=(343 / 2 / 41, 343 / 2 / 68, 1.9))
    for frequency_hz, reverberation_s, _ in STRONG_MODES[:3]:
        mode = min(modes, key=lambda mode: abs(mode.frequency_hz - frequency_hz))
        assert mode.frequency_hz == pytest.approx(frequency_hz, rel=0.02)
        assert mode.reverberation_s == pytest.approx(reverberation_s, rel=0.3)
    assert [mode.order for mode in modes[:2]] == [(1, 0, 0), (0, 1, 0)]


def test_a_mode_outlasts_its_neighbours_in_the_waterfall():
    slices = waterfall(modal_room([(68.0, 0.9, 16)]), RATE, 0.5)
    assert slices.frequencies_hz[np.argmax(slices.levels_db[:, -1])] == pytest.approx(68, rel=0.03)
