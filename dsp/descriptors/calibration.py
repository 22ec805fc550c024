"""How samples relate to sound pressure."""

import math
from dataclasses import dataclass
from typing import Literal, Self, get_args

from taptone.dsp.descriptors.declaration import Descriptor
from taptone.dsp.errors import TaptoneError

Field = Literal["free", "diffuse"]

REFERENCE_PRESSURE_PA = 20e-6
ASSUMED_PA_PER_UNIT = 1.0
PA_PER_UNIT_RANGE = (1e-6, 1e6)

LEVEL_UNIT = "dBFS"
"""The declared unit of a level. It reads dB SPL once calibrated: see `Calibration.unit_of`."""


@dataclass(frozen=True)
class Calibration:
    """The pressure that a sample of 1.0 stands for (None if unknown), and the kind of sound field."""

    pa_per_unit: float | None = None
    field: Field = "free"

    def __post_init__(self) -> None:
        lowest, highest = PA_PER_UNIT_RANGE
        if self.pa_per_unit is not None and not lowest <= self.pa_per_unit <= highest:
            raise TaptoneError(
                f"A calibration of {self.pa_per_unit:g} Pa per unit is not possible. "
                f"Give the pressure of a full-scale sample, from {lowest:g} to {highest:g}."
            )
        if self.field not in get_args(Field):
            raise TaptoneError(f"There is no sound field called {self.field!r}. Choose free or diffuse.")

    @classmethod
    def from_meter(cls, level_dbfs: float, meter_db_spl: float, field: Field = "free") -> Self:
        """Calibrate from one sound, as read here and on a sound level meter with the same weighting."""
        return cls(REFERENCE_PRESSURE_PA * 10 ** ((meter_db_spl - level_dbfs) / 20), field)

    @property
    def is_calibrated(self) -> bool:
        return self.pa_per_unit is not None

    @property
    def gain(self) -> float:
        """What to multiply samples by, so that 1.0 is 0 dB SPL."""
        return (self.pa_per_unit or ASSUMED_PA_PER_UNIT) / REFERENCE_PRESSURE_PA

    @property
    def full_scale_db_spl(self) -> float:
        return 20 * math.log10(self.gain)

    @property
    def level_offset_db(self) -> float:
        """What to add to dBFS to get a level as it is reported."""
        return self.full_scale_db_spl if self.is_calibrated else 0.0

    @property
    def statement(self) -> str:
        """The level that loudness rests on, in a sentence."""
        scale = f"0 dBFS is {self.full_scale_db_spl:.1f} dB SPL in a {self.field} field"
        return (
            f"Calibrated: {scale}."
            if self.is_calibrated
            else f"Not calibrated: loudness assumes that {scale}."
        )

    def unit_of(self, descriptor: Descriptor) -> str:
        return "dB SPL" if self.is_calibrated and descriptor.unit == LEVEL_UNIT else descriptor.unit


UNCALIBRATED = Calibration()
