"""A small card with the verdict on the latest strike."""

from taptone.dsp.material.listener import Impact
from taptone.ui import theme
from taptone.ui.shell.view import View
from taptone.ui.widgets.bars import ProbabilityBars, percent
from taptone.ui.widgets.basics import STRETCH, Card, Line, Text, column, panel
from taptone.ui.widgets.controls import follow

MOST_BARS = 4
HIDDEN = "The answer is hidden. Press H to show it."


class VerdictCard(Card):
    """The dry verdict, with that in the room beneath it. It obeys "hide the answer"."""

    def __init__(self, view: View, advice: str) -> None:
        self.label = Line("", "value")
        self.bars = ProbabilityBars()
        self.in_room = Line(role="muted")
        self.cue = Text(role="muted", wrap=True)
        self.answer = panel(column(self.label, self.bars, self.in_room, self.cue, spacing=4))
        self.placeholder = Text(advice, "muted", wrap=True)
        super().__init__("Last strike", self.answer, self.placeholder, STRETCH)
        self._view, self._advice = view, advice
        self._strike_id: int | None = None
        follow(self, self._reveal)

    def show_impact(self, impact: Impact) -> None:
        verdict, shares = impact.material, impact.material.probabilities
        if impact.tap != "dry":
            self.in_room.set_text(f"In the room: {verdict.label}, {percent(shares[verdict.best])}")
            self.in_room.show()
            return
        if impact.strike_id != self._strike_id:
            self._strike_id = impact.strike_id
            self.in_room.hide()
        self.label.set_text(verdict.label[:1].upper() + verdict.label[1:])
        self.label.set_colour(theme.class_colour(verdict.label, "text"))
        likeliest = sorted(shares, key=shares.__getitem__)[-MOST_BARS:]
        self.bars.set_values({name: share for name, share in shares.items() if name in likeliest})
        self.cue.setText(f"Why: {verdict.cues[0]}" if verdict.cues else "")

    def _reveal(self) -> None:
        shown = self._strike_id is not None and not self._view.hide_answer
        self.answer.setVisible(shown)
        self.placeholder.setVisible(not shown)
        self.placeholder.setText(HIDDEN if self._view.hide_answer else self._advice)
