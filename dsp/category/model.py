"""From a window's numbers to a verdict, with the reasons for it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from taptone.dsp.audio import Floats
from taptone.dsp.category.features import ASPECTS
from taptone.dsp.learning.network import Network, softmax
from taptone.dsp.verdict import CATEGORIES, SILENCE, UNSURE, Verdict

OTHER = "other"
"""Speech, rain and the like. A model may have an output for it, after those for the categories."""

SURE_ABOVE = 0.55
MAX_CUES = 3
_WEAKEST_CUE = 0.1  # in log odds

SILENT = Verdict(SILENCE, dict.fromkeys(CATEGORIES, 1 / len(CATEGORIES)))


@dataclass(frozen=True, eq=False)
class CategoryModel:
    name: str
    aspects: dict[str, int]
    """The aspects that it listens to, in order, with the count of numbers in each."""
    network: Network

    def evidence(self, features: Floats) -> Floats:
        """The network's outputs. They are averaged over windows before they become probabilities."""
        return self.network.outputs(features)

    def judge(self, evidence: Floats, features: Floats) -> Verdict:
        """The verdict on windows with this mean evidence and these mean features."""
        probabilities = softmax(evidence[: len(CATEGORIES)])
        best = int(probabilities.argmax())
        by_category = dict(zip(CATEGORIES, probabilities.tolist(), strict=True))
        if evidence.argmax() != best:
            return Verdict(UNSURE, by_category, ("more like speech, weather or hiss",))
        label = CATEGORIES[best] if probabilities[best] > SURE_ABOVE else UNSURE
        return Verdict(label, by_category, self._cues(features, best))

    def _cues(self, features: Floats, best: int) -> tuple[str, ...]:
        """The aspects that the winner would miss most if they were merely typical.

        An aspect is named only if the number that its words describe speaks for the winner too.
        """
        sizes = list(self.aspects.values())
        whole = np.repeat(np.eye(len(sizes), dtype=bool), sizes, axis=1)
        firsts = whole.argmax(axis=1)
        support = self._support(features, whole, best)
        support *= self._support(features, np.eye(len(features), dtype=bool)[firsts], best) > 0
        is_high = (features > self.network.mean)[firsts]
        words = [ASPECTS[name].words[int(high)] for name, high in zip(self.aspects, is_high, strict=True)]
        return tuple(
            words[index] for index in np.argsort(-support)[:MAX_CUES] if support[index] > _WEAKEST_CUE
        )

    def _support(self, features: Floats, masks: NDArray[np.bool_], best: int) -> Floats:
        """For each mask, the lead that the winner loses when those numbers take their training mean."""
        outputs = self.network.outputs(np.vstack([features, np.where(masks, self.network.mean, features)]))
        lead = outputs[:, best] - outputs[:, : len(CATEGORIES)].mean(axis=1)
        return np.asarray(lead[0] - lead[1:])
