"""Splits a sound into partials and noise, and compares the two (Misdariis et al. 2010)."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from taptone.dsp.audio import Floats
from taptone.dsp.descriptors.analyzer import Analyzer, Block, Context
from taptone.dsp.descriptors.declaration import Descriptor
from taptone.dsp.descriptors.hearing.gammatone import channel_responses
from taptone.dsp.descriptors.hearing.third_octaves import band_responses
from taptone.dsp.descriptors.hearing.zwicker import stationary_loudness
from taptone.dsp.descriptors.perceptual import centroid_and_spread
from taptone.dsp.descriptors.series import Series, Values, ratio
from taptone.dsp.descriptors.spectra import FINE, Stft
from taptone.dsp.parameters import Parameter

EMERGENCE = Descriptor(
    key="harmonic_emergence", label="Harmonic emergence", unit="", source="Misdariis et al. 2010, D.3",
    meaning="How many times louder the partials are than the noise: 0 for a hiss, 100 for a pure tone.",
)  # fmt: skip
COMPLEX_BRIGHTNESS = Descriptor(
    key="complex_brightness_hz", label="Complex brightness", unit="Hz", source="Misdariis et al. 2010, D.6",
    meaning="Brightness of a motor: a weighted sum of its partials' centroid, its noise's, and the spread.",
)  # fmt: skip
HARMONIC_CENTROID = Descriptor(
    key="harmonic_centroid_hz", label="Harmonic centroid", unit="Hz", source="Misdariis et al. 2010, D.6",
    meaning="The perceptual centroid of the partials alone.",
)  # fmt: skip
NOISE_CENTROID = Descriptor(
    key="noise_centroid_hz", label="Noise centroid", unit="Hz", source="Misdariis et al. 2010, D.6",
    meaning="The perceptual centroid of the noise alone.",
)  # fmt: skip

HARMONIC_WEIGHT = Parameter("harmonic_weight", "Brightness: weight of partials", "", -2.0, 2.0, 1 / 3)
NOISE_WEIGHT = Parameter("noise_weight", "Brightness: weight of noise", "", -2.0, 2.0, 1 / 3)
SPREAD_WEIGHT = Parameter("spread_weight", "Brightness: weight of spread", "", -2.0, 2.0, 1 / 3)

FLOOR_BINS = 65  # 325 Hz
FLOOR_STRIDE = 16
MEAN_PER_MEDIAN = 1 / np.log(2)  # of the power in one bin of Gaussian noise
PROMINENCE = 12.0  # 11 dB
LOBE_BINS = 3  # half the main lobe of a Blackman window
LARGEST_EMERGENCE = 100.0


def noise_floor(powers: Values) -> Floats:
    """The noise power in each bin of each frame: a running median, which partials hardly move."""
    bins = np.arange(powers.shape[1])
    mirrored = np.pad(powers, ((0, 0), (FLOOR_BINS // 2, FLOOR_BINS // 2)), mode="reflect")
    neighbourhoods = sliding_window_view(mirrored, FLOOR_BINS, axis=1)[:, ::FLOOR_STRIDE]
    medians = np.sort(neighbourhoods)[..., FLOOR_BINS // 2]
    return np.array([np.interp(bins, bins[::FLOOR_STRIDE], MEAN_PER_MEDIAN * frame) for frame in medians])


def _with_lobes(peaks: NDArray[np.bool_]) -> NDArray[np.bool_]:
    lobes = peaks.copy()
    for distance in range(1, LOBE_BINS + 1):
        lobes[:, distance:] |= peaks[:, :-distance]
        lobes[:, :-distance] |= peaks[:, distance:]
    return lobes


class PartialSeparator:
    """Splits successive `FINE` power spectra into partials and noise, which add up to the whole.

    A partial stands out of the noise floor in two frames running; it need not be harmonic. Partials closer
    than about 40 Hz, or gliding by more than 300 Hz a second, count as noise.
    """

    def __init__(self) -> None:
        self._before = np.ones((1, len(FINE.frequencies_hz)), dtype=bool)

    def split(self, powers: Values) -> tuple[Values, Values]:
        floor = noise_floor(powers)
        prominent = np.concatenate([self._before, _with_lobes(powers > PROMINENCE * floor)])
        self._before = prominent[-1:]
        noise = np.where(prominent[1:] & prominent[:-1], np.minimum(floor, powers), powers)
        return powers - noise, noise


@cache
def _responses() -> tuple[Floats, Floats]:
    return band_responses(FINE.frequencies_hz), channel_responses(FINE.frequencies_hz)


class Harmonics(Analyzer):
    """The paper found no weights for complex brightness that suit all motors, so they start out equal.

    A part that cannot be heard has no centroid of its own, and takes that of the whole sound.
    """

    descriptors = (EMERGENCE, HARMONIC_CENTROID, NOISE_CENTROID, COMPLEX_BRIGHTNESS)
    parameters = (HARMONIC_WEIGHT, NOISE_WEIGHT, SPREAD_WEIGHT)
    shortest_s = FINE.duration_s

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._separator = PartialSeparator()

    def process(self, block: Block) -> dict[str, Series]:
        spectra = block.shared(Stft, FINE)
        if not spectra:
            return {}
        parts = self._separator.split(spectra.powers)
        to_bands, to_channels = _responses()
        partials_sone, noise_sone = (
            stationary_loudness(part @ to_bands, self.context.calibration)[0] for part in parts
        )
        least_noise_sone = partials_sone / LARGEST_EMERGENCE
        emergence = ratio(partials_sone, np.maximum(noise_sone, least_noise_sone))
        partials, noise = (part @ to_channels for part in parts)
        centroid, spread = centroid_and_spread(partials + noise)
        of_partials = np.where(partials_sone > 0, centroid_and_spread(partials)[0], centroid)
        of_noise = np.where(noise_sone > least_noise_sone, centroid_and_spread(noise)[0], centroid)
        brightness = (
            self.settings[HARMONIC_WEIGHT.key] * of_partials
            + self.settings[NOISE_WEIGHT.key] * of_noise
            + self.settings[SPREAD_WEIGHT.key] * spread
        )
        weights = spectra.weights * (partials_sone + noise_sone > 0)
        return {
            descriptor.key: Series(spectra.times_s, values, weights)
            for descriptor, values in zip(
                self.descriptors, (emergence, of_partials, of_noise, brightness), strict=True
            )
        }
