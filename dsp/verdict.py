"""What a recogniser says about a sound."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

MATERIALS = ("wood", "metal", "glass")
CATEGORIES = ("motor", "instrument", "impact")

UNSURE = "unsure"
METAL_OR_GLASS = "metal or glass"
SILENCE = "silence"


@dataclass(frozen=True)
class Verdict:
    """A label, which may admit doubt, with every class's probability and the main cues in plain words."""

    label: str
    probabilities: Mapping[str, float]
    cues: tuple[str, ...] = ()

    @property
    def best(self) -> str:
        """The forced choice: the likeliest class, however unsure the label is."""
        return max(self.probabilities, key=self.probabilities.__getitem__)

    def to_json(self) -> dict[str, Any]:
        probabilities = {name: float(probability) for name, probability in self.probabilities.items()}
        return {"label": self.label, "probabilities": probabilities, "cues": list(self.cues)}
