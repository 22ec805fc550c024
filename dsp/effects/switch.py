"""Replace one effect with another while the audio runs, without a click.

The old effect's output fades out while the new effect's *input* fades in. Fading the new output instead
would not do: a room would hear the sound start abruptly, and repeat that click in every reflection.

Python leaves each request in a one-place mailbox, which the kernel empties between fades. So at most two
effects run at once, the latest request wins, and Python always knows which effects it may free.
"""

import math

import numpy as np

from taptone.dsp.audio import Audio
from taptone.dsp.effects.chain import Chain
from taptone.dsp.effects.effect import AnyEffect, Effect, Slot, Stream, run_effect
from taptone.dsp.errors import TaptoneError
from taptone.dsp.kernels.atomics import exchange
from taptone.dsp.kernels.compile import kernel
from taptone.dsp.kernels.state import Frames, Integers, Shared, State, state_at

CROSSFADE_S = 0.05
EMPTY = 0


class SwitchState(State):
    current: Slot
    incoming: Slot
    mailbox: Integers  # the address of the slot to fade to next, or EMPTY
    incoming_audio: Frames
    fade_frames: int
    frames_left: int = 0
    fades_done: Shared = 0


@kernel(_nrt=False)
def incoming_share(frames_left: int, fade_frames: int) -> float:
    """A raised cosine that rises from 0 to 1 as the fade runs out."""
    return 0.5 + 0.5 * math.cos(math.pi * max(frames_left, 0) / fade_frames)


@kernel(_nrt=False)
def crossfade(state: SwitchState, block: Audio) -> None:
    frames, channels = block.shape
    incoming = state.incoming_audio[:frames]
    for frame in range(frames):
        share = incoming_share(state.frames_left - frame, state.fade_frames)
        for channel in range(channels):
            incoming[frame, channel] = share * block[frame, channel]
    run_effect(state.incoming, incoming)
    run_effect(state.current, block)
    for frame in range(frames):
        share = incoming_share(state.frames_left - frame, state.fade_frames)
        for channel in range(channels):
            block[frame, channel] = (1 - share) * block[frame, channel] + incoming[frame, channel]


@kernel(_nrt=False)
def run_switch(state: SwitchState, block: Audio) -> None:
    if state.frames_left == 0:
        request = exchange(state.mailbox, 0, EMPTY)
        if request == EMPTY:
            run_effect(state.current, block)
            return
        state.incoming = state_at(Slot, request)
        state.frames_left = state.fade_frames
    crossfade(state, block)
    state.frames_left = max(state.frames_left - len(block), 0)
    if state.frames_left == 0:
        state.current = state.incoming
        state.fades_done += 1


class Switch(Effect[SwitchState]):
    """Holds one effect, or none, and crossfades to each new one. Use it from one Python thread at a time."""

    label = "Switch"
    kernel = staticmethod(run_switch)

    def __init__(self, effect: AnyEffect | None = None) -> None:
        self._held: list[AnyEffect] = [effect or Chain()]  # oldest first: all that the kernel may touch
        self._released = 0

    @property
    def effect(self) -> AnyEffect:
        """The effect that was asked for last."""
        return self._held[-1]

    @property
    def latency(self) -> int:
        return self.effect.latency

    @property
    def settled(self) -> bool:
        """Whether only the effect that was asked for last is heard."""
        return self.stream is None or self.state.fades_done - self._released == len(self._held) - 1

    def output_channels(self, input_channels: int) -> int:
        return self.effect.output_channels(input_channels)

    def switch_to(self, effect: AnyEffect | None) -> None:
        """Prepare a new effect on this thread and fade to it. If that fails, the old one plays on."""
        effect = effect or Chain()
        if self.stream is None:
            self._held = [effect]
            return
        self.collect()
        if effect is self.effect:
            return
        if effect in self._held:
            raise TaptoneError(f"That {effect.label} is still fading out. Switch to a new one instead.")
        if effect.output_channels(self.stream.channels) != self.stream.channels:
            raise TaptoneError(f"That {effect.label} is stereo and the stream is mono. Prepare two channels.")
        effect.prepare(self.stream.sample_rate, self.stream.block_size, self.stream.channels)
        self._held.append(effect)
        if exchange(self.state.mailbox, 0, effect.slot.address) != EMPTY:
            del self._held[-2]  # overtaken before the kernel saw it

    def collect(self) -> None:
        """Free the effects that have faded out. Switching does this too."""
        if self.stream is not None:
            finished = self.state.fades_done - self._released
            del self._held[:finished]
            self._released += finished

    def create_state(self, stream: Stream) -> SwitchState:
        self.effect.prepare(stream.sample_rate, stream.block_size, stream.channels)
        self._held, self._released = [self.effect], 0
        return SwitchState(
            current=self.effect.slot,
            incoming=self.effect.slot,
            mailbox=np.full(1, EMPTY, np.int64),
            incoming_audio=np.zeros((stream.block_size, stream.channels), np.float32),
            fade_frames=math.ceil(CROSSFADE_S * stream.sample_rate),
        )
