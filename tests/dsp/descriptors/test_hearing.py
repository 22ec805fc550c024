"""The hearing models on signals whose answer is known by definition, and against slow references."""

import numpy as np
import pytest
from scipy import signal as filters

from support.standards import RATE, at_level, measure, noise, times, tone, value
from taptone.dsp.descriptors import roughness
from taptone.dsp.descriptors.analyzer import Block, Context
from taptone.dsp.descriptors.calibration import Calibration
from taptone.dsp.descriptors.cleanness import INTERVAL_S, POINTS, WINDOW_STEPS, cleanness
from taptone.dsp.descriptors.harmonics import PartialSeparator
from taptone.dsp.descriptors.hearing import gammatone, third_octaves
from taptone.dsp.descriptors.series import Histogram, Series
from taptone.dsp.descriptors.spectra import FINE, Stft


def block(samples):
    return Block(np.float32(samples), Context(Calibration(1.0)))


def noise_band(low_hz, high_hz, duration_s=2.0):
    spectrum = np.fft.rfft(noise(duration_s=duration_s))
    frequencies = np.arange(len(spectrum)) / duration_s
    return at_level(np.fft.irfft(spectrum * ((frequencies >= low_hz) & (frequencies <= high_hz))), 60)


@pytest.mark.parametrize(("level_db", "sone"), [(40, 1), (60, 4), (80, 16)])
def test_loudness_of_1_khz_doubles_every_10_db(level_db, sone):
    keys = "loudness_max_sone", "loudness_stationary_sone", "loudness_level_phon"
    _, values = measure(tone(1000, level_db), *keys)
    assert list(values.values()) == pytest.approx([sone, sone, level_db], rel=0.03)


def test_a_diffuse_field_adds_3_db_at_1_khz():
    diffuse = value(tone(1000, 60), "loudness_max_sone", field="diffuse")
    assert diffuse == pytest.approx(value(tone(1000, 63), "loudness_max_sone"), rel=0.01)


def test_specific_loudness_adds_up_to_the_total_and_peaks_at_the_tone():
    series, _ = measure(tone(1000), "specific_loudness", "loudness_sone")
    pattern = series["specific_loudness"].values[-1]
    assert 0.1 * pattern.sum() == pytest.approx(series["loudness_sone"].latest, rel=0.02)
    assert pattern[84] == pattern.max()  # 8.5 Bark


def test_the_histogram_gives_numpys_percentile():
    sones = np.random.default_rng(1).lognormal(size=777)
    histogram = Histogram()
    histogram.add(Series(np.arange(777.0), sones))
    assert histogram.quantile(0.95) == pytest.approx(
        np.quantile(sones, 0.95, method="inverted_cdf"), rel=1e-3
    )


def test_the_third_octave_kernel_equals_scipys_filters():
    sound, bank = np.float32(noise(duration_s=0.2)), third_octaves
    powers = bank.band_powers(sound.reshape(-1, bank.STEP), bank.new_filter_state())
    for band in range(bank.BANDS):
        sections = [[1, bank.B1[s], bank.B2[s], 1, bank.A1[s, band], bank.A2[s, band]] for s in range(3)]
        power = filters.sosfilt(sections, bank.GAIN[band] * np.float64(sound)) ** 2
        for _ in range(3):
            power = filters.lfilter([bank.SMOOTHING[band]], [1, bank.SMOOTHING[band] - 1], power)
        np.testing.assert_allclose(powers[:, band], power[:: bank.STEP], rtol=1e-5)


def test_the_reference_band_of_noise_is_1_acum():
    _, values = measure(noise_band(920, 1080), "sharpness_acum", "sharpness_aures_acum")
    assert values["sharpness_acum"] == pytest.approx(1, abs=0.03)
    assert values["sharpness_aures_acum"] == pytest.approx(1, abs=0.07)


def test_only_aures_sharpness_grows_with_loudness():
    keys = "sharpness_acum", "sharpness_aures_acum"
    (din, aures), (loud_din, loud_aures) = (measure(noise(level), *keys)[1].values() for level in (60, 80))
    assert loud_din == pytest.approx(din, rel=0.06)
    assert loud_aures > 1.3 * aures


def test_silence_around_a_sound_leaves_its_sharpness_alone():
    sound = noise_band(2000, 6000)
    assert value(np.pad(sound, 3 * RATE), "sharpness_acum") == pytest.approx(
        value(sound, "sharpness_acum"), rel=0.01
    )


@pytest.mark.parametrize("key", ["roughness_asper", "modulation_roughness"])
@pytest.mark.parametrize("duration_s", [0.25, 2.0])
def test_the_reference_tone_has_a_roughness_of_1(key, duration_s):
    assert value(tone(1000, duration_s=duration_s, modulation_hz=70), key) == pytest.approx(1, rel=0.02)


@pytest.mark.parametrize("key", ["roughness_asper", "modulation_roughness"])
@pytest.mark.parametrize("modulation_hz", [0, 2])
def test_a_steady_or_slowly_swelling_tone_is_not_rough(key, modulation_hz):
    assert value(tone(1003, modulation_hz=modulation_hz), key) < 0.05


@pytest.mark.parametrize("key", ["roughness_asper", "modulation_roughness"])
@pytest.mark.parametrize("silence", [1000, 4800, 7000, 24_000])
def test_a_sudden_start_and_end_do_not_make_a_sound_rough(key, silence):
    rough, smooth = (np.pad(tone(1000, duration_s=0.5, modulation_hz=hz), silence) for hz in (70, 0))
    assert value(rough, key) == pytest.approx(1, rel=0.05)
    assert value(smooth, key) < 0.05


@pytest.mark.parametrize("depth", [0.25, 0.5, 0.8])
def test_roughness_grows_as_depth_to_the_power_1_6(depth):
    assert value(tone(1000, modulation_hz=70, depth=depth), "roughness_asper") == pytest.approx(
        depth**1.6, abs=0.06
    )


def test_modulation_roughness_is_proportional_to_depth():
    shallow, deep = (
        value(tone(2000, modulation_hz=50, depth=depth), "modulation_roughness") for depth in (0.2, 0.6)
    )
    assert deep / shallow == pytest.approx(3, rel=0.05)


def test_wrapped_spectra_give_the_envelopes_of_whole_ones():
    carrier_bin, distance = 2 * roughness.ENVELOPE_POINTS - 1200, 14
    spectrum = np.zeros(len(FINE.frequencies_hz), complex)
    spectrum[[carrier_bin - distance, carrier_bin, carrier_bin + distance]] = 300, 1000, 300
    channel = roughness.envelope_spectra(spectrum)[-1]
    whole = np.fft.rfft(np.abs(np.fft.ifft(spectrum, FINE.length)), norm="forward")[: len(channel)]
    np.testing.assert_allclose(channel / channel[0], whole / whole[0], atol=1e-3)


@pytest.mark.parametrize("frequency_hz", [100.0, 1000.0, 9000.0])
def test_gammatone_channels_pass_a_tone_as_their_responses_say(frequency_hz):
    sound = tone(frequency_hz)
    powers = np.square(block(sound).shared(gammatone.GammatoneEnvelopes)[1000:]).mean(axis=0) / np.var(sound)
    expected = gammatone.channel_responses(np.array([frequency_hz]))[0]
    np.testing.assert_allclose(powers, expected, rtol=0.01, atol=1e-9)


def test_gammatone_channels_have_unit_gain_and_are_one_erb_wide():
    responses = gammatone.channel_responses(np.arange(24_000.0))[:, 3:]
    np.testing.assert_allclose(responses.max(axis=0), 1, rtol=0.01)
    np.testing.assert_allclose(responses.sum(axis=0), gammatone.erb_hz(gammatone.CENTRES_HZ[3:]), rtol=0.02)


def test_perceptual_centroid_and_spread_of_white_noise_follow_from_the_bandwidths():
    centres, loudness = gammatone.CENTRES_HZ, gammatone.erb_hz(gammatone.CENTRES_HZ) ** 0.25
    centroid = np.average(centres, weights=loudness)
    spread = np.sqrt(np.average((centres - centroid) ** 2, weights=loudness))
    _, values = measure(noise(), "perceptual_centroid_hz", "perceptual_spread_hz")
    assert list(values.values()) == pytest.approx([centroid, spread], rel=0.02)


def motor(level_db=60):
    return at_level(sum(np.sin(2 * np.pi * 83.3 * n * times(2) + n * n) for n in range(1, 20)), level_db)


def test_separation_recovers_the_power_of_partials_and_of_noise():
    partials, hiss = motor(60), noise(55, 2)
    parts = PartialSeparator().split(block(partials + hiss).shared(Stft, FINE).powers)
    found = [part.sum(axis=1).mean() for part in parts]
    assert found == pytest.approx([np.var(partials), np.var(hiss) * 20 / 24], rel=0.1)


@pytest.mark.parametrize("noise_db", [45, 60])
def test_harmonic_emergence_is_the_ratio_of_the_parts_loudness(noise_db):
    partials, hiss = motor(), noise(noise_db, 2)
    expected = value(partials, "loudness_stationary_sone") / value(hiss, "loudness_stationary_sone")
    assert value(partials + hiss, "harmonic_emergence") == pytest.approx(expected, rel=0.1)


def test_noise_has_no_harmonic_emergence():
    assert value(noise(duration_s=3), "harmonic_emergence") < 0.02


def test_complex_brightness_weighs_the_parts_centroids_and_the_spread():
    keys = "harmonic_centroid_hz", "noise_centroid_hz", "perceptual_spread_hz", "complex_brightness_hz"
    partials, hiss, spread, brightness = measure(motor() + noise(50, 2), *keys)[1].values()
    assert partials == pytest.approx(value(motor(), "perceptual_centroid_hz"), rel=0.1)
    assert hiss == pytest.approx(value(noise(), "perceptual_centroid_hz"), rel=0.05)
    assert brightness == pytest.approx((partials + hiss + spread) / 3, rel=0.02)


@pytest.mark.parametrize(("cycles", "expected"), [(40, POINTS / 2), (4, 0), (110, 0)])
def test_cleanness_counts_only_flutter_between_20_and_100_hz(cycles, expected):
    middle_s = (POINTS - 1) * INTERVAL_S / 2
    loudness = 5 + np.cos(
        2 * np.pi * cycles / (POINTS * INTERVAL_S) * (np.arange(WINDOW_STEPS) / 2000 - middle_s)
    )
    assert cleanness(loudness[None])[0] == pytest.approx(expected, abs=3)


def test_a_rattle_scores_higher_on_cleanness_than_one_hit():
    hit = noise(75) * np.exp(-times() / 0.004)
    rattle = sum(0.85**n * np.roll(hit, n * 1400) for n in range(8))
    assert value(rattle, "cleanness") > 1.3 * value(hit, "cleanness")
