"""Roughness after Daniel and Weber (1997).

Each 200 ms spectrum excites 47 overlapping channels, one Bark wide. A channel is rough when its envelope is
deeply modulated at the rates that it is sensitive to, in step with the channels one Bark to either side.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from taptone.dsp.audio import Floats
from taptone.dsp.descriptors.analyzer import Analyzer, Block, Context
from taptone.dsp.descriptors.declaration import Descriptor
from taptone.dsp.descriptors.hearing import roughness_tables as tables
from taptone.dsp.descriptors.series import Histogram, Series, Values, ratio
from taptone.dsp.descriptors.spectra import FINE, Stft
from taptone.dsp.kernels.compile import kernel

ROUGHNESS = Descriptor(
    key="roughness_asper", label="Roughness", unit="asper", source="Daniel and Weber 1997",
    meaning="How harsh fast beating makes it. A 1 kHz tone at 60 dB, fully modulated at 70 Hz, is 1.",
)  # fmt: skip


def _curve(points: Sequence[tuple[float, float]], at: Values) -> Floats:
    return np.asarray(np.interp(at, *np.transpose(points)))


CHANNELS = 47
CHANNEL_STEP_BARK = 0.5
CHANNEL_BARK = CHANNEL_STEP_BARK * np.arange(1, CHANNELS + 1)
NEIGHBOUR = 2  # channels to the nearest one that does not overlap
LOWER_SLOPE_DB_PER_BARK = -27.0
ASPER_SCALE = 0.25

BIN_HZ = FINE.frequencies_hz
BIN_BARK = np.interp(BIN_HZ, tables.HALF_BARK_HZ, CHANNEL_STEP_BARK * np.arange(len(tables.HALF_BARK_HZ)))
EAR_GAIN = 10 ** (_curve(tables.EAR_GAIN_DB, BIN_BARK) / 20)
BIN_THRESHOLD = 10 ** (_curve(tables.THRESHOLD_DB, BIN_BARK) / 20)
EDGE_THRESHOLD = 10 ** (_curve(tables.THRESHOLD_DB, CHANNEL_STEP_BARK * np.arange(CHANNELS + 3)) / 20)
CARRIER_WEIGHT = _curve(tables.CARRIER_WEIGHT, CHANNEL_BARK)

ENVELOPE_POINTS = 2048
"""A spectrum wrapped round to this many bins transforms to exact samples of its analytic signal. Their
rate of 10 kHz is plenty for the envelope, and a fifth of the work of the whole waveform."""

MODULATION_HZ = BIN_HZ[BIN_HZ < 645]
SLOWEST_MODULATION_HZ = 10.0  # below this the envelope holds the shape of the analysis window


def _modulation_weights() -> Floats:
    weights = np.empty((CHANNELS, len(MODULATION_HZ)))
    for lowest_bark, points in tables.MODULATION_WEIGHTS.items():
        weights[lowest_bark <= CHANNEL_BARK] = _curve(points, MODULATION_HZ)
    return np.asarray(weights * (MODULATION_HZ >= SLOWEST_MODULATION_HZ))


MODULATION_WEIGHTS = _modulation_weights()


@kernel(fastmath=True, inline="always")
def _decibels_to_gain(level_db: float) -> float:
    return float(np.exp(level_db * (np.log(10.0) / 20)))


@kernel(fastmath=True)
def _excite(spectrum: NDArray[np.complex128], channels: NDArray[np.complex64]) -> None:
    """Add each audible bin (1 is 0 dB SPL) to the two channels that hold it, and its slopes to the others."""
    lower_step = _decibels_to_gain(LOWER_SLOPE_DB_PER_BARK * CHANNEL_STEP_BARK)
    for k in range(1, len(spectrum)):
        component = spectrum[k]
        amplitude = np.sqrt(component.real**2 + component.imag**2)
        if amplitude <= BIN_THRESHOLD[k]:
            continue
        wrapped = k % ENVELOPE_POINTS
        edge_below = int(BIN_BARK[k] / CHANNEL_STEP_BARK)  # channel c reaches from edge c to edge c + 2
        above_edge_bark = BIN_BARK[k] - edge_below * CHANNEL_STEP_BARK
        for channel in range(max(0, edge_below - 1), min(CHANNELS, edge_below + 1)):
            channels[channel, wrapped] += component

        gain = _decibels_to_gain(LOWER_SLOPE_DB_PER_BARK * above_edge_bark)
        for channel in range(edge_below - 2, -1, -1):
            if gain * amplitude <= EDGE_THRESHOLD[channel + 2]:
                break
            if channel < CHANNELS:
                channels[channel, wrapped] += gain * component
            gain *= lower_step

        upper_slope = min(0.0, -24 - 230 / BIN_HZ[k] + 0.2 * 20 * np.log10(amplitude))  # Terhardt's, dB/Bark
        upper_step = _decibels_to_gain(upper_slope * CHANNEL_STEP_BARK)
        gain = _decibels_to_gain(upper_slope * (CHANNEL_STEP_BARK - above_edge_bark))
        for channel in range(edge_below + 1, CHANNELS):
            if gain * amplitude > EDGE_THRESHOLD[channel]:
                channels[channel, wrapped] += gain * component
            gain *= upper_step


def envelope_spectra(spectrum: NDArray[np.complex128]) -> NDArray[np.complex64]:
    """The spectrum of each channel's envelope at MODULATION_HZ. Its first bin is the envelope's mean."""
    channels = np.zeros((CHANNELS, ENVELOPE_POINTS), dtype=np.complex64)
    _excite(spectrum, channels)
    envelopes = np.abs(np.fft.ifft(channels))
    return np.asarray(np.fft.rfft(envelopes, norm="forward")[:, : len(MODULATION_HZ)])


def specific_roughness(envelopes: NDArray[np.complex64]) -> Floats:
    """Each channel's share of the roughness in asper, from `envelope_spectra` stacked over frames."""
    fluctuations = envelopes * MODULATION_WEIGHTS
    strengths = np.sqrt(np.vecdot(fluctuations, fluctuations).real)
    depths = np.minimum(1.0, ratio(np.sqrt(2) * strengths, envelopes[..., 0].real))
    covariances = np.vecdot(fluctuations[:, :-NEIGHBOUR], fluctuations[:, NEIGHBOUR:]).real
    correlations = ratio(covariances, strengths[:, :-NEIGHBOUR] * strengths[:, NEIGHBOUR:])
    depths[:, :-NEIGHBOUR] *= correlations
    depths[:, NEIGHBOUR:] *= correlations
    return np.asarray(ASPER_SCALE * CARRIER_WEIGHT * depths**2)


class Roughness(Analyzer):
    """The model is made for steady sounds: a frame that holds a sudden start or end reads several asper.

    The summary is therefore the median, in which frames count by their RMS.
    """

    descriptors = (ROUGHNESS,)
    shortest_s = FINE.duration_s

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._histogram = Histogram()

    def process(self, block: Block) -> dict[str, Series]:
        spectra = block.shared(Stft, FINE)
        if not spectra:
            return {}
        at_the_ear = spectra.bins * (EAR_GAIN * self.context.calibration.gain / np.sqrt(2))
        envelopes = np.stack([envelope_spectra(spectrum) for spectrum in at_the_ear])
        series = Series(spectra.times_s, specific_roughness(envelopes).sum(axis=1), spectra.weights)
        self._histogram.add(series)
        return {ROUGHNESS.key: series}

    def summary(self) -> dict[str, float | None]:
        return {ROUGHNESS.key: self._histogram.quantile(0.5)}
