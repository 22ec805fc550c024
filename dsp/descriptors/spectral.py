"""The eight spectral candidate features of Misdariis et al. (2010), on the magnitude spectrum."""

import numpy as np
from numpy.typing import NDArray

from taptone.dsp.audio import Floats
from taptone.dsp.descriptors.analyzer import Analyzer, Block, Context
from taptone.dsp.descriptors.declaration import Descriptor
from taptone.dsp.descriptors.series import Series
from taptone.dsp.descriptors.spectra import QUICK, Stft
from taptone.dsp.kernels.compile import kernel

SOURCE = "Misdariis et al. 2010, candidate feature"
ROLLOFF_SHARE = 0.95

SPECTRAL = (
    Descriptor(
        key="spectral_centroid_hz", label="Spectral centroid", unit="Hz", source=SOURCE,
        meaning="The spectrum's centre of gravity. High for a bright sound, low for a dull one.",
    ),
    Descriptor(
        key="spectral_spread_hz", label="Spectral spread", unit="Hz", source=SOURCE,
        meaning="How widely the spectrum lies around its centroid. Small for a tone, large for noise.",
    ),
    Descriptor(
        key="spectral_skewness", label="Spectral skewness", unit="", source=SOURCE,
        meaning="How lopsided the spectrum is. Positive when it is strong low down with a long high tail.",
    ),
    Descriptor(
        key="spectral_kurtosis", label="Spectral kurtosis", unit="", source=SOURCE,
        meaning="How peaked the spectrum is: 1.8 when flat, 3 for a bell shape, more for a sharp peak.",
    ),
    Descriptor(
        key="spectral_slope_per_hz", label="Spectral slope", unit="1/Hz", source=SOURCE,
        meaning="The tilt of a straight line through the spectrum. Negative when the highs are weaker.",
    ),
    Descriptor(
        key="spectral_decrease", label="Spectral decrease", unit="", source=SOURCE,
        meaning="The spectrum's mean slope away from its lowest frequency, which stresses the bass.",
    ),
    Descriptor(
        key="spectral_rolloff_hz", label="Spectral roll-off", unit="Hz", source=SOURCE,
        meaning="The frequency below which 95 % of the spectrum lies.",
    ),
    Descriptor(
        key="spectral_variation", label="Spectral variation", unit="", source=SOURCE,
        meaning="How much the spectrum changes in 10 ms: 0 when steady, 1 when wholly new.",
    ),
)  # fmt: skip
FEATURE_COUNT = len(SPECTRAL)


@kernel(fastmath=True)
def _moments(spectrum: NDArray[np.float32], total: float, bin_hz: float) -> tuple[float, float, float, float]:
    """Centroid, spread, skewness and kurtosis of the spectrum, taken as a distribution."""
    centroid = 0.0
    for k in range(len(spectrum)):
        centroid += k * bin_hz * spectrum[k] / total
    second = third = fourth = 0.0
    for k in range(len(spectrum)):
        share = spectrum[k] / total
        distance = k * bin_hz - centroid
        second += share * distance**2
        third += share * distance**3
        fourth += share * distance**4
    if second == 0:
        return centroid, 0.0, 0.0, 0.0
    spread = np.sqrt(second)
    return centroid, spread, third / spread**3, fourth / spread**4


@kernel(fastmath=True)
def _decrease(spectrum: NDArray[np.float32]) -> float:
    slopes = total = 0.0
    for k in range(1, len(spectrum)):
        slopes += (spectrum[k] - spectrum[0]) / np.float32(k)
        total += spectrum[k]
    return slopes / total if total > 0 else 0.0


@kernel(fastmath=True)
def _rolloff_bin(spectrum: NDArray[np.float32], total: float) -> int:
    below = 0.0
    for k in range(len(spectrum)):
        below += spectrum[k]
        if below >= ROLLOFF_SHARE * total:
            return k
    return len(spectrum) - 1


@kernel(fastmath=True)
def _variation(spectrum: NDArray[np.float32], previous: NDArray[np.float32]) -> float:
    """One minus the cosine of two spectra; zero if either is silent."""
    product = energy = previous_energy = 0.0
    for k in range(len(spectrum)):
        now, before = np.float64(spectrum[k]), np.float64(previous[k])
        product += now * before
        energy += now * now
        previous_energy += before * before
    scale = np.sqrt(energy * previous_energy)
    return max(0.0, 1 - product / scale) if scale > 0 else 0.0


@kernel(fastmath=True)
def spectral_features(spectra: NDArray[np.float32], previous: NDArray[np.float32], bin_hz: float) -> Floats:
    """Shaped (features, frames), in the order of SPECTRAL. `previous` is the spectrum before the first."""
    frames, bins = spectra.shape
    features = np.zeros((FEATURE_COUNT, frames))
    middle_hz = bin_hz * (bins - 1) / 2
    squared_distances = bin_hz**2 * bins * (bins**2 - 1) / 12
    for frame in range(frames):
        spectrum = spectra[frame]
        total = 0.0
        for k in range(bins):
            total += spectrum[k]
        if total > 0:
            centroid, spread, skewness, kurtosis = _moments(spectrum, total, bin_hz)
            slope = (centroid - middle_hz) / squared_distances  # least squares, as the shares add up to one
            rolloff = bin_hz * _rolloff_bin(spectrum, total)
            variation = _variation(spectrum, previous)
            values = (centroid, spread, skewness, kurtosis, slope, _decrease(spectrum), rolloff, variation)
            for feature in range(FEATURE_COUNT):
                features[feature, frame] = values[feature]
        previous = spectrum
    return features


class SpectralShape(Analyzer):
    """Magnitudes weigh quiet noise heavily: hiss 40 dB below a tone moves its centroid by kilohertz."""

    descriptors = SPECTRAL

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._previous = np.zeros(len(QUICK.frequencies_hz), dtype=np.float32)

    def process(self, block: Block) -> dict[str, Series]:
        spectra = block.shared(Stft, QUICK)
        if not spectra:
            return {}
        features = spectral_features(spectra.magnitudes, self._previous, 1 / QUICK.duration_s)
        self._previous = spectra.magnitudes[-1].copy()
        return {
            descriptor.key: Series(spectra.times_s, values, spectra.weights)
            for descriptor, values in zip(SPECTRAL, features, strict=True)
        }
