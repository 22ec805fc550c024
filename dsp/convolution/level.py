"""One level of the convolver: uniformly partitioned overlap-save, carried out step by step.

Each time a partition's worth of input is complete, the last two partitions of input are transformed.
That spectrum joins a history of earlier ones, each is multiplied by the partition of the response that
matches its age, and the sum is transformed back. Its second half is the next partition of output.
"""

import numpy as np

from taptone.dsp.audio import Audio
from taptone.dsp.convolution.partitions import Span
from taptone.dsp.convolution.schedule import Action, Step, Steps, schedule
from taptone.dsp.convolution.transform import (
    PAIR,
    ROOT,
    Twiddles,
    forward,
    inverse,
    merge_from_four,
    split_in_four,
    twiddles_for,
)
from taptone.dsp.kernels.compile import kernel
from taptone.dsp.kernels.state import Frames, Integers, State
from taptone.dsp.kernels.vectors import (
    LANES,
    Pack,
    Packs,
    broadcast,
    inlined,
    new_packs,
    prefetch,
    read_pack,
    write_imaginary,
)

FETCH_AHEAD = 512 // LANES  # packs. A long response waits on memory more than on arithmetic.


class Level(State):
    """Spectra are stored in the order in which `multiply` reads them, so that memory streams."""

    size: int  # frames in a partition
    offset: int  # frames of the response that earlier levels cover
    partitions: int
    inputs: int
    outputs: int
    crossed: bool  # whether every input feeds every output, or only its own
    twiddles: Twiddles
    steps: Steps
    shares: Integers  # block b of a period takes the steps from shares[b] up to shares[b + 1]
    response: Packs  # [pair of packs][input][output, if crossed][partition]
    history: Packs  # [pair of packs][input][partition, as a ring]
    work: Packs  # [channel][pack]
    channel_stride: int
    newest: int = 0  # where in its ring the history holds the latest spectrum


def new_level(paths: Audio, span: Span, blocks: int, inputs: int, outputs: int) -> Level:
    """A level for one span of a response shaped (frames, paths), which spreads its work over `blocks`."""
    packs, path_count = span.size // LANES, paths.shape[1]
    steps, shares = schedule(span, blocks)
    channel_stride = packs + 1  # Channels a power of two apart would compete for the same cache lines.
    level = Level(
        size=span.size,
        offset=span.offset,
        partitions=span.partitions,
        inputs=inputs,
        outputs=outputs,
        crossed=path_count > inputs,
        twiddles=twiddles_for(span.size),
        steps=steps,
        shares=shares,
        response=new_packs(packs * path_count * span.partitions),
        history=new_packs(packs * inputs * span.partitions),
        work=new_packs(outputs * channel_stride),
        channel_stride=channel_stride,
    )
    spectra = level.response.reshape(packs // PAIR, path_count, span.partitions, PAIR, 2, LANES)
    for partition, start in enumerate(range(span.offset, span.end, span.size)):
        for path, taps in enumerate(paths[start : start + span.size].T):
            spectra[:, path, partition] = _spectrum(level, taps).reshape(-1, PAIR, 2, LANES)
    level.work.fill(0)
    return level


def _spectrum(level: Level, taps: Audio) -> Audio:
    """Transform one partition of the response, scaled to make up for the unscaled inverse."""
    padded = np.zeros(level.size, np.float32)
    padded[: len(taps)] = taps / level.size
    work: Audio = level.work[: level.size // LANES]
    work[:, 0], work[:, 1] = padded.reshape(-1, LANES), 0
    _transform_work(level)
    return work


@kernel(_nrt=False)
def _transform_work(level: Level) -> None:
    forward(level.work, 0, level.size // LANES, level.twiddles, ROOT)


@inlined
def read_input(level: Level, step: Step, heard: Frames, now: int) -> None:
    """Fold the two partitions before frame `now` into real and imaginary parts."""
    wrap = heard.shape[1] - 1
    older = (now - 2 * level.size + step.start * LANES) & wrap
    newer = (older + level.size) & wrap
    for channel in range(level.inputs):
        samples, work = heard[channel], level.work + channel * level.channel_stride + step.start
        for at in range(step.size):
            work[at] = read_pack(samples, older + at * LANES, newer + at * LANES)


@inlined
def write_output(level: Level, step: Step, pending: Frames, now: int) -> None:
    """Add the valid half of the result to the output, where this level's span of the response puts it."""
    wrap = pending.shape[1] - 1
    first = now - level.size + level.offset + step.start * LANES
    for channel in range(level.outputs):
        samples, work = pending[channel], level.work + channel * level.channel_stride + step.start
        for at in range(step.size):
            frame = (first + at * LANES) & wrap
            write_imaginary(samples, frame, read_pack(samples, frame, frame) + work[at])


@inlined
def accumulate(
    low: Pack, high: Pack, history: Packs, response: Packs, ring: int, newest: int
) -> tuple[Pack, Pack]:
    """Add to a pair of packs each past spectrum times the partition of the response that matches its age."""
    past = newest
    for age in range(0, ring, PAIR):
        for ahead in range(FETCH_AHEAD, FETCH_AHEAD + PAIR):
            prefetch(history + age + ahead)
            prefetch(response + age + ahead)
        low = low + history[past] * response[age]
        high = high + history[past + 1] * response[age + 1]
        past = past + PAIR if past + PAIR < ring else 0
    return low, high


@inlined
def multiply(level: Level, step: Step) -> None:
    """Put the new spectrum into the history, and replace it with the sum of history × response."""
    ring, newest, stride = PAIR * level.partitions, PAIR * level.newest, level.channel_stride
    inputs, outputs, crossed = level.inputs, level.outputs, level.crossed
    paths = inputs * outputs if crossed else outputs
    for pair in range(step.start // PAIR, (step.start + step.size) // PAIR):
        work = level.work + PAIR * pair
        histories = level.history + pair * inputs * ring
        responses = level.response + pair * paths * ring
        for source in range(inputs):
            histories[source * ring + newest] = work[source * stride]
            histories[source * ring + newest + 1] = work[source * stride + 1]
        for output in range(outputs):
            low = high = broadcast(0j)
            for source in range(inputs) if crossed else range(output, output + 1):
                response = responses + (source * outputs + output if crossed else output) * ring
                low, high = accumulate(low, high, histories + source * ring, response, ring, newest)
            work[output * stride], work[output * stride + 1] = low, high


@inlined
def transform(level: Level, step: Step) -> None:
    """Do a step of the forward transform on each input, or of the inverse on each output."""
    is_forward = step.action < Action.MULTIPLY
    for channel in range(level.inputs if is_forward else level.outputs):
        work = level.work + channel * level.channel_stride
        if step.action == Action.FORWARD:
            forward(work, step.start, step.size, level.twiddles, step.node)
        elif step.action == Action.INVERSE:
            inverse(work, step.start, step.size, level.twiddles, step.node)
        elif step.action == Action.SPLIT:
            split_in_four(work + step.start, step.quarter, step.size, level.twiddles, step.node)
        else:
            merge_from_four(work + step.start, step.quarter, step.size, level.twiddles, step.node)


@kernel(_nrt=False)
def work_on(level: Level, steps: Steps, heard: Frames, pending: Frames, now: int) -> None:
    """Take some steps of the work on the partition of input that ends at frame `now`."""
    for step in steps:
        if step.action == Action.READ:
            read_input(level, step, heard, now)
        elif step.action == Action.MULTIPLY:
            multiply(level, step)
        elif step.action == Action.WRITE:
            write_output(level, step, pending, now)
        else:
            transform(level, step)


@inlined
def age_history(level: Level) -> None:
    """Make room for a new spectrum in place of the oldest."""
    level.newest = (level.newest or level.partitions) - 1
