"""Many strikes at once, in the audio callback."""

from collections.abc import Sequence

import numpy as np

from taptone.dsp.audio import Audio
from taptone.dsp.effects.effect import Effect, Stream
from taptone.dsp.kernels.atomics import load_acquire, store_release
from taptone.dsp.kernels.compile import kernel
from taptone.dsp.kernels.state import Frames, Integers, Samples, State
from taptone.dsp.synthesis.notes import CAPACITY, SENT, SILENCED, TAKEN, ModeTables, NoteQueue
from taptone.dsp.synthesis.resonators import BANK_SHAPE, damp, excite, ring

POLYPHONY = 48
"""This many notes ring undisturbed. One more steals the oldest."""

SPARE_VOICES = 48
"""A stolen note fades in a voice of its own, so the new note need not wait for it."""

RELEASE_RATE_PER_S = 300.0
"""The damping added to a stolen or silenced note: 60 dB in 23 ms."""


class Voice(State):
    bank: Frames
    ringing: int
    """How many modes still sound. At 0 the voice is free."""
    note: int
    released: bool


class VoicesState(State):
    voices: Sequence[Voice]
    counters: Integers
    mode_counts: Integers
    tables: ModeTables
    mixed: Samples
    sample_rate: float


@kernel(_nrt=False)
def play_voices(state: VoicesState, block: Audio) -> None:
    silenced = load_acquire(state.counters, SILENCED)
    _start_waiting_notes(state, silenced)
    mixed = state.mixed[: len(block)]
    mixed[:] = 0.0
    for voice in state.voices:
        if voice.ringing:
            if voice.note < silenced:
                _release(voice, state.sample_rate)
            voice.ringing = ring(voice.bank, voice.ringing, mixed)
    for frame in range(len(block)):
        for channel in range(block.shape[1]):
            block[frame, channel] += mixed[frame]


@kernel(_nrt=False)
def _start_waiting_notes(state: VoicesState, silenced: int) -> None:
    """Give each waiting note a free voice. If even the spare ones are fading, the rest wait a block."""
    note, sent = max(state.counters[TAKEN], silenced), load_acquire(state.counters, SENT)
    for voice in state.voices:
        if note < sent and not voice.ringing:
            _make_room(state)
            slot = note % CAPACITY
            voice.ringing = excite(voice.bank, state.tables[slot], state.mode_counts[slot], state.sample_rate)
            voice.note, voice.released = note, False
            note += 1
    store_release(state.counters, TAKEN, note)


@kernel(_nrt=False)
def _make_room(state: VoicesState) -> None:
    """Release the oldest note if there is no room for another."""
    held, oldest = 0, state.voices[0]
    for voice in state.voices:
        if voice.ringing and not voice.released:
            if held == 0 or voice.note < oldest.note:
                oldest = voice
            held += 1
    if held >= POLYPHONY:
        _release(oldest, state.sample_rate)


@kernel(_nrt=False)
def _release(voice: Voice, sample_rate: float) -> None:
    if not voice.released:
        damp(voice.bank, RELEASE_RATE_PER_S, sample_rate)
        voice.released = True


class Voices(Effect[VoicesState]):
    """Adds the strikes sent to `queue` to every channel. Each starts with the next block.

    `prepare` and `reset` drop the notes that are waiting, so those sent while a device was away stay unheard.
    """

    label = "Voices"
    kernel = staticmethod(play_voices)

    def __init__(self, queue: NoteQueue | None = None) -> None:
        self.queue = queue or NoteQueue()

    def create_state(self, stream: Stream) -> VoicesState:
        self.queue.discard_waiting()
        banks = np.zeros((POLYPHONY + SPARE_VOICES, *BANK_SHAPE), np.float32)
        return VoicesState(
            voices=[Voice(bank=bank, ringing=0, note=0, released=False) for bank in banks],
            counters=self.queue.counters,
            mode_counts=self.queue.mode_counts,
            tables=self.queue.tables,
            mixed=np.zeros(stream.block_size, np.float32),
            sample_rate=stream.sample_rate,
        )
