"""What every effect must do. Subclass `EffectContract` as `Test...` and define `make` and `reference`."""

import itertools

import numpy as np
import pytest
from hypothesis import given, strategies as st

RATE, BLOCK = 48_000, 128


def noise(frames, channels=2, level=0.1, seed=0):
    return np.random.default_rng(seed).normal(0, level, (frames, channels)).astype(np.float32)


def tone(frequency_hz, seconds, level=0.5):
    time_s = np.arange(round(seconds * RATE)) / RATE
    return np.repeat(level * np.sin(2 * np.pi * frequency_hz * time_s)[:, None], 2, axis=1).astype(np.float32)


def prepared(effect, block_size=BLOCK, channels=2, sample_rate=RATE):
    effect.prepare(sample_rate=sample_rate, block_size=block_size, channels=channels)
    return effect


def in_pieces(effect, audio, lengths):
    """Process the audio in calls whose lengths go round and round `lengths`."""
    cuts = itertools.takewhile(lambda cut: cut < len(audio), itertools.accumulate(itertools.cycle(lengths)))
    return np.concatenate([effect.process(piece) for piece in np.split(audio, list(cuts))])


def largest_click(audio):
    """The largest second difference: tiny for low tones, however they fade, and large at any jump."""
    return np.abs(np.diff(audio, n=2, axis=0)).max()


class EffectContract:
    tolerance = 1e-5
    audio = noise(6000, level=0.4)

    def make(self):
        """A new, unprepared effect, set so that it changes the sound."""
        raise NotImplementedError

    def reference(self, audio):
        """The output for stereo audio at `RATE`, by a slow and obvious method."""
        raise NotImplementedError

    def assert_same(self, actual, expected):
        np.testing.assert_allclose(actual, expected, rtol=0, atol=self.tolerance)

    def test_equals_the_slow_reference(self):
        output = prepared(self.make()).process(self.audio)
        assert output.dtype == np.float32
        self.assert_same(output, self.reference(self.audio.astype(np.float64)))

    @given(
        lengths=st.lists(st.integers(0, 700), min_size=1, max_size=6).filter(any),
        block_size=st.sampled_from([1, 32, 100, 128, 480, 2048]),
    )
    def test_any_split_into_blocks_gives_the_result_of_the_whole(self, lengths, block_size):
        whole = prepared(self.make()).process(self.audio)
        self.assert_same(in_pieces(prepared(self.make(), block_size), self.audio, lengths), whole)

    def test_after_reset_it_behaves_as_new(self):
        effect = prepared(self.make())
        first = effect.process(self.audio)
        effect.process(noise(777, level=2, seed=1))
        effect.reset()
        np.testing.assert_array_equal(effect.process(self.audio), first)

    def test_the_input_is_left_alone(self):
        audio = self.audio.copy()
        prepared(self.make()).process(audio)
        np.testing.assert_array_equal(audio, self.audio)

    @pytest.mark.parametrize("value", [0.0, 1.0, -1.0, 1e-42, 1e11])
    @pytest.mark.parametrize("sample_rate", [8_000, 192_000])
    def test_extremes_leave_it_finite_and_working(self, value, sample_rate):
        effect = prepared(self.make(), sample_rate=sample_rate)
        assert np.isfinite(effect.process(np.full((2000, 2), value, np.float32))).all()
        assert effect.process(self.audio).any()

    @pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 3e38])
    def test_an_invalid_burst_counts_as_silence(self, value):
        damaged, silenced = self.audio.copy(), self.audio.copy()
        damaged[1000:1200], silenced[1000:1200] = value, 0
        expected = prepared(self.make()).process(silenced)
        np.testing.assert_array_equal(prepared(self.make()).process(damaged), expected)
