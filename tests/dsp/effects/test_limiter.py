import numpy as np
import pytest

from support.effect_contract import RATE, largest_click, noise, prepared, tone
from taptone.dsp.effects.limiter import CEILING, Limiter


@pytest.mark.parametrize("level", [1, 30, 1e9])
def test_nothing_passes_the_ceiling(level):
    assert np.abs(prepared(Limiter()).process(noise(20_000) ** 3 * 1000 * level)).max() <= np.float32(CEILING)


def test_a_sudden_peak_is_met_by_a_smooth_gain_not_by_clipping():
    audio = np.full((2000, 2), 0.5, np.float32)
    audio[1000, 0] = 4
    limiter = prepared(Limiter())
    output = limiter.process(audio)[limiter.latency :]
    assert output[1000] == pytest.approx([CEILING, CEILING / 8], rel=1e-5)
    assert largest_click(output[:, 1]) < 0.01
    assert limiter.deepest_reduction_db == pytest.approx(13.04, abs=0.01)


def test_a_loud_low_note_is_turned_down_without_distortion():
    output = prepared(Limiter()).process(tone(30, 2, level=3))[RATE:, 0].astype(float)
    spectrum = np.abs(np.fft.rfft(output)) ** 2
    assert spectrum[30] / spectrum.sum() > 1 - 1e-8


def test_it_is_exactly_transparent_again_after_an_overload():
    limiter, quiet = prepared(Limiter()), tone(440, 1)
    limiter.process(noise(500, level=3))
    np.testing.assert_array_equal(limiter.process(quiet)[-1000:], quiet[: -limiter.latency][-1000:])
