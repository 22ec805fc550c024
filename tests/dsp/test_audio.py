import numpy as np
import pytest
from hypothesis import given, strategies as st

from taptone.dsp.audio import ANALYSIS_RATE, FLOOR_DB, AnalysisFeed, Sound, from_db, to_db


@given(st.floats(-190, 100))
def test_decibels_go_there_and_back(level_db):
    assert to_db(from_db(level_db)) == pytest.approx(level_db, abs=1e-9)


def test_silence_has_a_finite_level():
    assert to_db(0.0) == FLOOR_DB


@given(st.sampled_from([8000, 44100, 48000, 96000]), st.integers(1, 5000))
def test_the_analysis_feed_keeps_timing_at_any_rate_and_split(rate, split):
    click = np.zeros((rate, 2), np.float32)
    click[rate // 2], click[10] = 1, np.nan
    feed = AnalysisFeed(rate)
    mono = np.concatenate([feed.process(click[:split]), feed.process(click[split:]), feed.flush()])
    assert (len(mono), mono.argmax()) == (ANALYSIS_RATE, ANALYSIS_RATE // 2)
    np.testing.assert_allclose(mono, Sound(click, rate).mono(), atol=1e-6)
