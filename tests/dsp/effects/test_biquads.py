import numpy as np
import pytest
from scipy import signal

from support.effect_contract import RATE, prepared
from taptone.dsp.effects.biquads import Band, response_db
from taptone.dsp.effects.equaliser import Equaliser
from taptone.dsp.errors import TaptoneError


@pytest.mark.parametrize(
    ("kind", "expected_db"), [("peak", [0, 8, 0]), ("low_shelf", [8, 4, 0]), ("high_shelf", [0, 4, 8])]
)
def test_gain_at_the_ends_and_at_the_frequency_of_the_band(kind, expected_db):
    assert Band(kind, 9000, 8).response_db([0, 9000, RATE / 2], RATE) == pytest.approx(expected_db, abs=1e-9)


@pytest.mark.parametrize("kind", ["low_pass", "high_pass"])
def test_passes_are_butterworth_by_default(kind):
    expected = signal.butter(2, 300, kind.replace("_", ""), fs=RATE, output="sos")[0]
    assert Band(kind, 300).coefficients(RATE) == pytest.approx(expected)


def test_q_sets_the_width_at_half_the_gain():
    edges_hz = 100 * (np.sqrt(1 + 1 / 64) + np.array([-1, 1]) / 8)
    assert Band("peak", 100, -10, 4).response_db(edges_hz, RATE) == pytest.approx([-5, -5], abs=0.01)


def test_the_equaliser_sounds_as_its_bands_predict():
    bands = [Band("peak", 120, -8, 3), Band("low_shelf", 60, 3), Band("notch", 5000.5, q=5)]
    impulse_response = prepared(Equaliser(bands), channels=1).process(signal.unit_impulse(RATE)[:, None])
    measured_db = 20 * np.log10(np.abs(np.fft.rfft(impulse_response[:, 0])))
    np.testing.assert_allclose(measured_db, response_db(bands, np.arange(RATE // 2 + 1), RATE), atol=0.01)


@pytest.mark.parametrize("band", [("bell", 100), ("peak", 0), ("peak", 100, np.nan), ("peak", 100, 3, -1)])
def test_impossible_bands_are_refused(band):
    with pytest.raises(TaptoneError):
        Band(*band)
