"""The knobs of effects and analyzers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameter:
    """One adjustable number. Its slider and its MIDI control are built from this declaration."""

    key: str
    label: str
    unit: str
    minimum: float
    maximum: float
    default: float

    def clamp(self, value: float) -> float:
        """The nearest value in range. NaN becomes the default."""
        return min(max(value, self.minimum), self.maximum) if value == value else self.default

    def value_at(self, position: float) -> float:
        """The value of a knob turned to `position`, from 0 to 1."""
        return self.clamp(self.minimum + position * (self.maximum - self.minimum))

    def position_of(self, value: float) -> float:
        """Where a knob stands, from 0 to 1, to give `value`."""
        return (self.clamp(value) - self.minimum) / (self.maximum - self.minimum)
