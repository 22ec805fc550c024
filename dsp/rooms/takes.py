"""From a recorded sweep or hand clap to a response, unless the recording cannot be trusted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from taptone.dsp.audio import Floats, Mono, Sound, from_db, power_to_db, repaired, to_db
from taptone.dsp.errors import TaptoneError
from taptone.dsp.rooms.acoustics import measure_acoustics
from taptone.dsp.rooms.alignment import aligned_mean, clock_drift
from taptone.dsp.rooms.conditioning import find_onset
from taptone.dsp.rooms.curves import Curve, minimum_phase_filter
from taptone.dsp.rooms.sweep import Sweep

LEAD_S = 0.01  # of a response, before its direct sound
LONGEST_RECORDING_S = 300.0
CLIPPING_LEVEL = 0.98
LEAST_CREST_DB = 20.0  # a response's peak stands this far above its RMS level; noise alone reaches about 15
LEAST_RANGE_DB = 35.0  # what T20 needs
TRUSTED_OCTAVES = 3
LARGEST_DRIFT = 250e-6  # crystals differ by less; more than this is lost audio
SMALLEST_DRIFT = 2e-6
HARMONICS = (2, 3)

CLICK_FRAME_S = 0.005
CLICK_MEMORY = 15  # frames
CLICK_RISE_DB = 15.0
FAINTEST_CLICK_DB = -60.0  # re the sweep
FAINTEST_REPORTED_CLICK_DB = -85.0

LONGEST_CLAP_S = 10.0
CLAP_FRAME_S = 0.02
NEXT_CLAP_RISE_DB = 15.0


class RejectedTake(TaptoneError):
    """The recording is unfit, though another try may do."""


class ClippedTake(RejectedTake):
    """The input was overloaded."""


class BrokenTake(RejectedTake):
    """Audio was lost, or something knocked."""


@dataclass(frozen=True, eq=False)
class Measurement:
    """A mono response that starts 10 ms before its direct sound, and what was learnt in taking it.

    `delay_s` runs from the output to the direct sound. `distortion_db` is the second and third
    harmonics' energy re the linear response, noise included. A clap's own spectrum is unknown, so
    it is not `swept`, and says nothing of the frequency response.
    """

    response: Sound
    swept: bool = True
    delay_s: float | None = None
    drift_ppm: float | None = None
    distortion_db: float | None = None
    notes: tuple[str, ...] = ()

    def describe(self) -> list[str]:
        facts = []
        if self.delay_s is not None:
            facts.append(f"Direct sound after {1000 * self.delay_s:.1f} ms")
        if self.drift_ppm is not None and abs(self.drift_ppm) > 1e6 * SMALLEST_DRIFT:
            facts.append(f"Clocks {abs(self.drift_ppm):.0f} ppm apart, allowed for")
        if self.distortion_db is not None:
            facts.append(f"Distortion at most {max(100 * from_db(self.distortion_db), 0.01):.2f} %")
        return [*facts, *self.notes]

    def noted(self, note: str) -> "Measurement":
        return replace(self, notes=(*self.notes, note))

    def calibrated(self, microphone: Curve) -> "Measurement":
        """With the microphone's own response subtracted."""
        from taptone.dsp.convolution.offline import convolve

        samples, rate = self.response.samples, self.response.sample_rate
        inverse = minimum_phase_filter(Curve(microphone.frequencies_hz, -microphone.levels_db), rate)
        corrected = Sound(convolve(samples, inverse[:, np.newaxis])[: len(samples)], rate)
        return replace(self, response=corrected).noted("Microphone calibration subtracted")


def measure_sweep(recording: Mono, sweep: Sweep, dropouts: int = 0) -> Measurement:
    """The response in a recording of `sweep.signal()`, which may begin at any time before the sweep.

    A device's count of `dropouts` makes the search for damage stricter; only damage rejects a take.
    """
    recording = repaired(recording)
    reject_clipping(recording)
    deconvolved = sweep.deconvolve(recording)
    arrival = find_arrival(deconvolved, sweep)
    if arrival is None:
        raise RejectedTake(
            "The sweep was not heard. Check the loudspeaker's volume and the microphone's input."
        )
    if arrival + sweep.frames(sweep.duration_s + sweep.tail_s) > len(recording):
        raise TaptoneError("The recording misses the start or the end of the sweep. Record all of it.")
    _reject_clicks(recording[arrival : arrival + sweep.frames(sweep.duration_s)], sweep, dropouts)

    drift = clock_drift(recording, sweep, arrival)
    if drift is not None and abs(drift) > LARGEST_DRIFT:
        raise BrokenTake(
            "Audio was lost during the take (a dropout). Close other programs and measure again."
        )
    if drift is not None and abs(drift) > SMALLEST_DRIFT:
        deconvolved = sweep.deconvolve(soxr.resample(recording, 1 + drift, 1, quality="VHQ"))
        arrival = find_arrival(deconvolved, sweep) or arrival

    response = Sound(_excerpt(deconvolved, arrival, sweep, sweep.tail_s), sweep.sample_rate)
    _reject_noise(response, "Turn the loudspeaker up, quieten the room, or use a longer sweep.")
    return Measurement(
        response,
        delay_s=(arrival - sweep.start) / sweep.sample_rate,
        drift_ppm=None if drift is None else 1e6 * drift,
        distortion_db=_distortion_db(deconvolved, arrival, sweep),
    )


def measure_recorded_sweep(recording: Sound, sweep: Sweep) -> Measurement:
    """The response in the first channel of a recording made elsewhere, at any rate."""
    first = Sound(recording.samples[:, 0], recording.sample_rate)
    reject_clipping(first.samples)
    resampled = first.resampled(sweep.sample_rate).samples[:, 0]
    return replace(measure_sweep(resampled, sweep), delay_s=None)


def measure_clap(recording: Sound) -> Measurement:
    """The decay after the loudest clap in the first channel, up to the next loud sound."""
    samples, rate = recording.samples[:, 0], recording.sample_rate
    if not samples.any():
        raise RejectedTake("The recording is silent. Check the microphone's input and permission.")
    reject_clipping(samples)
    peak = int(np.argmax(np.abs(samples)))
    earliest = max(peak - round(0.1 * rate), 0)
    start = max(earliest + find_onset(samples[earliest : peak + 1]) - round(LEAD_S * rate), 0)
    decay = samples[peak : peak + round(LONGEST_CLAP_S * rate)]
    response = Sound(samples[start : peak + _frames_until_next_sound(decay, rate)], rate)
    _reject_noise(response, "Clap harder, a few metres from the microphone, and keep still afterwards.")
    return Measurement(response, swept=False, notes=("From a clap: decay times only, no frequency response",))


def average_repeats(repeats: Sequence[Measurement]) -> Measurement:
    """One measurement from repeats at the same position. Each doubling lowers the noise by 3 dB."""
    if len(repeats) == 1:
        return repeats[0]
    rate = repeats[0].response.sample_rate
    mean = aligned_mean([repeat.response.samples[:, 0] for repeat in repeats], rate)
    return replace(repeats[0], response=Sound(mean, rate)).noted(f"Mean of {len(repeats)} sweeps")


def find_arrival(deconvolved: Floats, sweep: Sweep) -> int | None:
    """The frame of the direct sound, or None if no response stands out of the noise."""
    peak = int(np.argmax(np.abs(deconvolved)))
    if to_db(deconvolved[peak]) - power_to_db(np.mean(deconvolved**2)) < LEAST_CREST_DB:
        return None
    earliest = max(peak - sweep.frames(sweep.octave_s / 2), 0)  # any earlier lies the second harmonic
    return earliest + find_onset(deconvolved[earliest : peak + 1])


def reject_clipping(recording: Mono) -> None:
    if np.abs(recording).max(initial=0) >= CLIPPING_LEVEL:
        raise ClippedTake("The recording clipped. Turn the microphone's gain or the loudspeaker down.")


def _excerpt(deconvolved: Floats, onset: int, sweep: Sweep, duration_s: float) -> Mono:
    lead = sweep.frames(LEAD_S)
    excerpt = np.take(deconvolved, np.arange(sweep.frames(duration_s)) + onset - lead, mode="wrap")
    excerpt[: lead // 2] *= np.sin(np.linspace(0, np.pi / 2, lead // 2)) ** 2
    return excerpt.astype(np.float32)


def _distortion_db(deconvolved: Floats, arrival: int, sweep: Sweep) -> float:
    def energy(harmonic: int) -> float:
        onset = arrival - sweep.frames(sweep.octave_s * math.log2(harmonic))
        return float(np.sum(_excerpt(deconvolved, onset, sweep, LEAD_S + sweep.octave_s / 4) ** 2))

    return float(power_to_db(sum(map(energy, HARMONICS)) / energy(1)))


def _reject_clicks(heard: Mono, sweep: Sweep, dropouts: int) -> None:
    """A sweep fills few frequencies at a time, and a gap or a knock briefly fills them all."""
    length = sweep.frames(CLICK_FRAME_S)
    frames = sliding_window_view(heard, length)[:: length // 4] * np.kaiser(length, 14).astype(np.float32)
    power = np.abs(fft.rfft(frames)[:, : round(sweep.end_hz * CLICK_FRAME_S)]) ** 2
    floor_db = power_to_db(np.quantile(power, 0.25, axis=1) / np.median(power.max(axis=1)).clip(1e-30))
    before_db = np.median(sliding_window_view(floor_db[:-1], CLICK_MEMORY), axis=1)
    faintest_db = FAINTEST_REPORTED_CLICK_DB if dropouts else FAINTEST_CLICK_DB
    clicks = np.flatnonzero(floor_db[CLICK_MEMORY:] > np.maximum(before_db + CLICK_RISE_DB, faintest_db))
    if len(clicks):
        time_s = (clicks[0] + CLICK_MEMORY) * (length // 4) / sweep.sample_rate
        raise BrokenTake(
            f"A dropout or a knock broke the sweep after {time_s:.1f} s. "
            "Close other programs, keep still, and measure again."
        )


def _reject_noise(response: Sound, remedy: str) -> None:
    bands = measure_acoustics(response).bands.values()
    range_db = sorted(band.decay.range_db if band.decay else 0.0 for band in bands)[-TRUSTED_OCTAVES]
    if range_db < LEAST_RANGE_DB:
        raise RejectedTake(
            f"Too much noise: the decay stands {math.floor(range_db)} dB above it, "
            f"and needs {LEAST_RANGE_DB:.0f}. {remedy}"
        )


def _frames_until_next_sound(decay: Mono, rate: int) -> int:
    length = round(CLAP_FRAME_S * rate)
    levels_db = power_to_db(np.mean(decay[: len(decay) // length * length].reshape(-1, length) ** 2, axis=1))
    rises = np.flatnonzero(levels_db > np.minimum.accumulate(levels_db) + NEXT_CLAP_RISE_DB)
    return int(rises[0] - 1) * length if len(rises) else len(decay)
