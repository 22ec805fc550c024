import numpy as np
from hypothesis import given, strategies as st

from support.effect_contract import BLOCK, RATE, in_pieces, largest_click, noise, prepared
from taptone.dsp.synthesis.modes import Modes
from taptone.dsp.synthesis.notes import CAPACITY, NOTE_QUEUE_BYTES, NoteQueue
from taptone.dsp.synthesis.render import render_modes
from taptone.dsp.synthesis.voices import POLYPHONY, SPARE_VOICES, Voices
from taptone.presets.objects.library import load_object


def note(frequency_hz, amplitude=0.01):
    return Modes(*np.array([[frequency_hz], [0.5], [amplitude]]))


def silence(frames):
    return np.zeros((frames, 2), np.float32)


def play(voices, frames, *notes):
    for each in notes:
        assert voices.queue.send(each)
    return voices.process(silence(frames))


@given(
    lengths=st.lists(st.integers(1, 700), min_size=1, max_size=5),
    block_size=st.sampled_from([32, 100, 128, 2048]),
)
def test_in_any_blocks_a_voice_adds_the_offline_strike_to_every_channel(lengths, block_size):
    strike, audio = load_object("metal").strike(), noise(4800)
    voices = prepared(Voices(), block_size)
    voices.queue.send(strike)
    expected = audio + render_modes(strike, RATE, duration_s=0.1).samples
    np.testing.assert_allclose(in_pieces(voices, audio, lengths), expected, atol=2e-5)


def test_a_note_sounds_in_the_very_next_block():
    voices = prepared(Voices())
    assert not play(voices, BLOCK).any()
    assert play(voices, BLOCK, note(1000))[1, 0] > 0


def test_all_the_voices_ring_undisturbed():
    assert POLYPHONY >= 32
    notes = [note(100 + 50 * index) for index in range(POLYPHONY)]
    expected = render_modes(Modes.together(notes), RATE, duration_s=0.2).samples
    np.testing.assert_allclose(play(prepared(Voices()), RATE // 5, *notes)[:, :1], expected, atol=1e-5)


def test_the_oldest_note_is_stolen_without_a_click():
    voices = prepared(Voices())
    before = play(voices, 1080, note(100, 0.5), *[note(200, 1e-4)] * (POLYPHONY - 1))  # ends on a crest
    after = play(voices, 4800, note(300, 1e-4))
    assert before[-1, 0] > 0.49
    assert largest_click(np.concatenate([before, after])) < 0.005
    assert 0.003 < np.abs(after[2400:]).max() < 0.006, "the others go on"


def test_a_burst_beyond_the_spare_voices_is_delayed_but_not_lost():
    voices = prepared(Voices())
    output = play(voices, RATE // 2, *[note(200, 1e-4)] * (POLYPHONY + SPARE_VOICES), note(1000, 0.5))
    assert np.abs(output[:BLOCK]).max() < 0.05
    assert np.abs(output[-BLOCK:]).max() > 0.3


def test_silence_fades_what_rings_drops_what_waits_and_spares_what_follows():
    voices = prepared(Voices())
    before = play(voices, 1080, note(100, 0.5))
    voices.queue.send(note(5000, 0.5))
    voices.queue.silence()
    after = play(voices, 4800)
    assert largest_click(np.concatenate([before, after])) < 0.005
    assert not after[-1000:].any()
    assert np.abs(play(voices, 4800, note(100, 0.5))[-1000:]).max() > 0.4


def test_a_full_queue_refuses_notes_and_preparing_drops_the_backlog():
    voices = Voices()
    assert [voices.queue.send(note(440)) for _ in range(CAPACITY + 1)][-2:] == [True, False]
    assert not play(prepared(voices), BLOCK).any()
    assert play(voices, BLOCK, note(440)).any()


def test_after_reset_nothing_rings():
    voices = prepared(Voices())
    play(voices, BLOCK, note(440))
    voices.reset()
    assert not play(voices, BLOCK).any()


def test_notes_pass_between_two_queues_on_one_memory_and_wrap_round():
    memory = bytearray(NOTE_QUEUE_BYTES)
    sender, voices = NoteQueue(memory), prepared(Voices(NoteQueue(memory)))
    knock = Modes(*np.array([[1000.0], [8000.0], [0.5]]))
    for _ in range(2 * CAPACITY + 1):
        assert sender.send(knock)
        assert voices.process(silence(BLOCK)).max() > 0.1
