"""The 15 features from which Misdariis et al. (2010) chose their classifier's two."""

from taptone.dsp.audio import Mono
from taptone.dsp.descriptors.bank import DescriptorBank
from taptone.dsp.descriptors.declaration import Readings
from taptone.dsp.descriptors.spectral import SPECTRAL
from taptone.dsp.descriptors.temporal import TEMPORAL

__all__ = ["SPECTRAL", "TEMPORAL", "candidate_features"]


def candidate_features(excerpt: Mono) -> Readings:
    """The seven temporal and eight spectral features of mono sound at 48 kHz. Silence has none."""
    bank = DescriptorBank(descriptor.key for descriptor in (*TEMPORAL, *SPECTRAL))
    bank.process(excerpt)
    bank.flush()
    return bank.summary()
