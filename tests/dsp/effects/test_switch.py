import gc
import threading
import weakref

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.signal import fftconvolve

from support.effect_contract import largest_click, noise, prepared, tone
from taptone.dsp.convolution.convolver import Convolver
from taptone.dsp.effects.biquads import Band
from taptone.dsp.effects.equaliser import Equaliser
from taptone.dsp.effects.room import RoomEffect
from taptone.dsp.effects.switch import Switch
from taptone.dsp.effects.volume import Volume
from taptone.dsp.errors import TaptoneError


def echo(delay_frames, gain):
    response = np.zeros((delay_frames + 1, 1))
    response[delay_frames] = gain
    return response


ROOMS = [None, echo(0, -1), echo(700, 1), echo(3100, -1)]
CLICK = 2e-4  # A steady tone of this pitch and level measures 5e-5; a hard switch, up to 1.


@given(st.lists(st.tuples(st.sampled_from(range(len(ROOMS))), st.integers(0, 4000)), min_size=1, max_size=12))
def test_rooms_change_without_a_click_however_fast(changes):
    room, audio = prepared(RoomEffect()), tone(77, 1.2)
    pieces = np.split(audio, np.cumsum([100] + [frames for _, frames in changes[:-1]]))
    output = [room.process(pieces[0])]
    for (choice, _), piece in zip(changes, pieces[1:], strict=True):
        room.load(ROOMS[choice])
        output.append(room.process(piece))
    output, last = np.concatenate(output), ROOMS[changes[-1][0]]
    assert largest_click(output) < CLICK
    assert room.settled
    expected = audio if last is None else fftconvolve(audio, last, axes=0)[: len(audio)]
    np.testing.assert_allclose(output[-1000:], expected[-1000:], atol=1e-5)


def test_corrections_are_swapped_without_a_click():
    switch, output = prepared(Switch()), []
    corrections = [None, Equaliser([Band("peak", 77, -12, 4)]), Convolver(echo(200, 1)), None]
    for correction, piece in zip(corrections, np.split(tone(77, 0.8), 4), strict=True):
        switch.switch_to(correction)
        output.append(switch.process(piece))
    assert largest_click(np.concatenate(output)) < CLICK


def test_an_effect_is_kept_while_it_is_heard_and_freed_afterwards():
    switch, held = prepared(Switch()), []
    for frames in (5000, 100, 0, 0):
        switch.switch_to(Volume())
        held.append(weakref.ref(switch.effect))
        switch.process(noise(frames))
    gc.collect()
    assert [effect() is not None for effect in held] == [True, True, False, True]
    assert not switch.settled
    switch.process(noise(6000))
    switch.collect()
    assert [effect() is not None for effect in held] == [False, False, False, True]


def test_switching_from_another_thread_only_ever_gives_blends_of_the_rooms():
    room, done, extremes = prepared(RoomEffect()), threading.Event(), []

    def play():
        while not done.is_set():
            output = room.process(np.ones((20_000, 2), np.float32))
            extremes.extend([output.min(), output.max()])

    player = threading.Thread(target=play)
    player.start()
    for gain in np.linspace(0.5, 1, 150):
        room.load(np.pad([gain], (0, 3000)))
    done.set()
    player.join()
    assert 0.499 < min(extremes) < 0.99 < max(extremes) < 1.001


def test_a_room_that_cannot_be_used_leaves_the_old_one_playing():
    room = prepared(RoomEffect(echo(0, 0.5)))
    with pytest.raises(TaptoneError, match="3 channels"):
        room.load(np.ones((10, 3)))
    np.testing.assert_allclose(room.process(np.ones((5000, 2))), 0.5, atol=1e-6)
