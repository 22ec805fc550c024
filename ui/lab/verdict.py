"""A small card with the verdict on the latest strike."""

from taptone.dsp.material.listener import Impact
from taptone.dsp.verdict import MATERIALS
from taptone.ui.widgets.bars import ProbabilityBars, percent
from taptone.ui.widgets.basics import STRETCH, Card, Line, Text

MOST_BARS = 4


class VerdictCard(Card):
    """The dry verdict, with that in the room beneath it."""

    def __init__(self, title: str, advice: str) -> None:
        self.label = Line("", "value")
        self.bars = ProbabilityBars()
        self.detail = Text(advice, "muted", wrap=True)
        super().__init__(title, self.label, self.bars, self.detail, STRETCH)
        self.label.hide()

    def show_impact(self, impact: Impact) -> None:
        verdict = impact.material
        if impact.tap != "dry":
            self.detail.setText(
                f"In the room: {verdict.label}, {percent(max(verdict.probabilities.values()))}"
            )
            return
        self.label.show()
        self.label.set_text(verdict.label[:1].upper() + verdict.label[1:])
        self.label.set_colour(verdict.label if verdict.label in MATERIALS else None)
        likeliest = sorted(verdict.probabilities, key=verdict.probabilities.__getitem__)[-MOST_BARS:]
        self.bars.set_values(
            {name: share for name, share in verdict.probabilities.items() if name in likeliest}
        )
        self.detail.setText(f"Why: {', '.join(verdict.cues[:2])}" if verdict.cues else "")
