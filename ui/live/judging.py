"""Around the verdict: correcting it, choosing the model, the room estimate and the kind of sound."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QPushButton

from taptone.dsp.verdict import MATERIALS, SILENCE
from taptone.presets.materials import MATERIAL_MODELS, TAUGHT_SUFFIX, taught_sets
from taptone.ui.live.attention import Attention, as_heard
from taptone.ui.live.page import Page
from taptone.ui.live.wording import HIDDEN, capitalised, confidence
from taptone.ui.widgets.basics import STRETCH, Card, Line, Text, button, column, elided, literal, row, tooltip
from taptone.ui.widgets.controls import control_widget, follow
from taptone.ui.widgets.dialogs import ask_open
from taptone.ui.widgets.menus import add_item, menu_button

if TYPE_CHECKING:
    from taptone.ui.shell.window import Shell

MODEL_NAME_WIDTH = 90


class Corrections(Page):
    """One click says what the selected strike really was. Taught objects are in a menu."""

    def __init__(self, shell: "Shell", attention: Attention) -> None:
        super().__init__(attention)
        self._shell = shell
        self.buttons = {label: button(label, partial(self.correct, label), "small") for label in MATERIALS}
        self.others = menu_button("Choose", self.fill_menu, "quiet")
        self.setLayout(
            row(Text("It was really", "caption"), STRETCH, *self.buttons.values(), self.others, spacing=4)
        )

    def show_strike(self) -> None:
        names_materials = self.attention.instrument.model.labels == MATERIALS
        self.setEnabled(self.attention.strike is not None)
        self.others.setVisible(not names_materials)
        for each in self.buttons.values():
            each.setVisible(names_materials)

    def fill_menu(self, menu: QMenu) -> None:
        for label in self.attention.instrument.model.labels:
            add_item(menu, label, partial(self.correct, label))

    def correct(self, label: str) -> None:
        instrument, strike = self.attention.instrument, self.attention.strike
        if strike is None:
            return
        model = instrument.model
        for impact in filter(None, (strike.dry, strike.room)):
            model = model.corrected(impact.recording, label)
        instrument.set_model(model)
        self.attention.rejudge(strike)
        self._shell.messages.post(f"This object now reads {label}, until the model is chosen again.", "good")


def model_picker(shell: "Shell") -> QPushButton:
    instrument = shell.instrument

    def choose(name: str | Path) -> None:
        shell.tasks.run("Loading the model", lambda _: instrument.set_model(name))

    def fill(menu: QMenu) -> None:
        for name, description in MATERIAL_MODELS.items():
            add_item(
                menu, capitalised(name), partial(choose, name), name == instrument.model.name, description
            )
        for path in taught_sets():
            add_item(
                menu,
                path.stem,
                partial(choose, path),
                path.stem == instrument.model.name,
                "Taught in the Lab",
            )
        menu.addSeparator()
        name_filter = f"Taught objects (*{TAUGHT_SUFFIX});;All files (*)"
        add_item(menu, "From a file…", lambda: ask_open(shell, "Open a model", name_filter, choose))

    picker = menu_button("", fill, "quiet")
    picker.setAccessibleName("Model")
    picker.setToolTip("The model that judges materials (O)")
    follow(
        picker,
        lambda: picker.setText(literal(elided(picker, capitalised(instrument.model.name), MODEL_NAME_WIDTH))),
    )
    return picker


class RoomAllowance(Page):
    """The switch for adapting to the room, and what the selected verdict allowed for."""

    def __init__(self, attention: Attention) -> None:
        super().__init__(attention)
        self.switch = control_widget(attention.instrument, "adapt")
        self.estimate = Text(role="caption", wrap=True)
        self.estimate.setFixedHeight(2 * self.estimate.fontMetrics().lineSpacing() + 2)
        self.setLayout(column(self.switch, self.estimate, spacing=0))
        follow(self, self.show_strike)

    def show_strike(self) -> None:
        strike = self.attention.strike
        room = as_heard(strike).room if strike else None
        if not self.attention.instrument.adapts:
            self.estimate.setText("Off: each strike is judged as if there were no room.")
        elif room:
            self.estimate.setText(room.describe().replace(": ", ":\n"))
        elif self.attention.instrument.guesses_room:
            self.estimate.setText("The room is estimated from the next strikes.")
        else:
            self.estimate.setText("Allows for a chosen or measured room. Shift+A estimates any other.")


def describe_category(attention: Attention) -> tuple[str, str]:
    """The kind of sound that is being heard, and the cues for it."""
    verdict = attention.category
    if attention.hidden:
        return HIDDEN, ""
    if verdict is None:
        return capitalised(SILENCE), ""
    return f"{capitalised(verdict.label)}  {confidence(verdict)}".strip(), capitalised(
        ", ".join(verdict.cues)
    )


class CategoryCard(Card):
    def __init__(self, attention: Attention) -> None:
        self.label, self.cues = Text(role="title"), Line(role="caption")
        super().__init__("Kind", self.cues, tools=[self.label])
        self.layout().setSpacing(2)  # type: ignore[union-attr]
        self.setToolTip(tooltip("The last two seconds: a motor, an instrument or an impact."))
        self._attention = attention
        follow(self, self._follow)

    def _follow(self) -> None:
        label, cues = describe_category(self._attention)
        self.label.setText(label)
        self.cues.set_text(cues or "Motor, instrument or impact")
