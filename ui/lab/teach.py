"""The Teach page: name objects, tap each three times, and see how well they are told apart."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from taptone.dsp.errors import TaptoneError
from taptone.dsp.material.listener import Impact
from taptone.dsp.material.teaching import LONGEST_NAME, TAPS_PER_OBJECT, TaughtSet, checked_name
from taptone.ui.lab.taps import TapWait
from taptone.ui.lab.taught import TaughtCard
from taptone.ui.lab.verdict import VerdictCard
from taptone.ui.widgets.basics import STRETCH, Card, Text, button, column, row
from taptone.ui.widgets.dialogs import ask_text
from taptone.ui.widgets.table import Table

if TYPE_CHECKING:
    from taptone.ui.workspace import Workspace


class TeachPage(QWidget):
    """While `learning` names an object, each final dry strike is added to it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.learning: str | None = None
        self.wait = TapWait(workspace.instrument.engine)
        self._workspace = workspace
        self._taps_left = 0
        self.name = QLineEdit(placeholderText="Name an object, such as Mug", maxLength=LONGEST_NAME)
        self.name.setAccessibleName("Name of a new object")
        self.name.returnPressed.connect(self._add)
        self.objects = Table(["Object", "Taps"])
        self.objects.itemSelectionChanged.connect(self._enable_editing)
        self._editing = [
            self._edit_button("More taps", self._listen_for),
            self._edit_button(
                "Undo tap", lambda name: self.result.change(self.taught.without_last_tap(name))
            ),
            self._edit_button("Rename…", self._ask_new_name),
            self._edit_button("Remove", self._remove),
        ]
        self.prompt = Text(role="display", wrap=True)
        self.dots = Text(role="display", colour="accent")
        self.advice = Text(role="muted", wrap=True)
        for text in (self.prompt, self.dots, self.advice):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.stop = button("Stop listening", self.stop_listening)
        self.verdict = VerdictCard(workspace.shell.view, "Press Use, then tap any of the objects to try it.")
        self.result = TaughtCard(workspace, self._show)
        workspace.add_action("Name a new object", "N", self.name.setFocus)
        entry = row((self.name, 1), button("Add", self._add, "primary"))
        objects = Card("Objects", entry, (self.objects, 1), row(*self._editing, spacing=4))
        stage = Card(
            "", STRETCH, self.prompt, self.dots, self.advice, row(STRETCH, self.stop, STRETCH), STRETCH
        )
        self.setLayout(row((objects, 3), (column((stage, 3), (self.verdict, 2)), 4), (self.result, 3)))
        self._show()

    @property
    def taught(self) -> TaughtSet:
        return self.result.taught

    def hear(self, impact: Impact) -> None:
        self.verdict.show_impact(impact)
        name = self.learning
        if name and self.wait.accepts(impact):
            self._taps_left -= 1
            if self._taps_left == 0:
                self.learning = None
                self.name.setFocus()
            self._try(lambda: self.result.change(self.taught.with_tap(name, impact.recording)))
            self._select(name)

    def stop_listening(self) -> None:
        self.learning = None
        self._show()

    def _edit_button(self, label: str, edit: Callable[[str], object]) -> QPushButton:
        return button(label, lambda: (name := self._selected()) and edit(name))

    def _add(self) -> None:
        self._try(lambda: self._listen_for(checked_name(self.name.text())))

    def _listen_for(self, name: str) -> None:
        """Ask for the taps that the object lacks, or else for three more."""
        self.learning = next(
            (known for known in self.taught.names if known.casefold() == name.casefold()), name
        )
        missing = TAPS_PER_OBJECT - self.taught.counts.get(self.learning, 0)
        self._taps_left = missing if missing > 0 else TAPS_PER_OBJECT
        self.wait.begin()
        self.name.clear()
        self.name.clearFocus()  # so that the pads' keys play
        self._show()

    def _ask_new_name(self, old: str) -> None:
        def rename(new: str) -> None:
            self.learning = None
            self._try(lambda: self.result.change(self.taught.renamed(old, new)))

        ask_text(self, "Rename", "New name:", rename, old)

    def _remove(self, name: str) -> None:
        self.learning = None
        self.result.change(self.taught.without(name))

    def _try(self, change: Callable[[], object]) -> None:
        try:
            change()
        except TaptoneError as error:
            self._workspace.notify(str(error), "warning")

    def _selected(self) -> str | None:
        rows = self.objects.selectionModel().selectedRows()
        return str(rows[0].data()) if rows else None

    def _select(self, name: str | None) -> None:
        if name in self.taught.names:
            self.objects.selectRow(self.taught.names.index(name))

    def _enable_editing(self) -> None:
        for edit in self._editing:
            edit.setEnabled(self._selected() is not None)

    def _show(self) -> None:
        selected = self._selected()
        self.objects.set_rows([(name, _describe_taps(count)) for name, count in self.taught.counts.items()])
        self._select(selected)
        self._enable_editing()
        prompt, advice = self._instructions()
        self.prompt.setText(prompt)
        self.advice.setText(advice)
        self.dots.setText(" ".join("●" * (TAPS_PER_OBJECT - self._taps_left) + "○" * self._taps_left))
        for widget in (self.dots, self.stop):
            widget.setVisible(self.learning is not None)

    def _instructions(self) -> tuple[str, str]:
        if self.learning and not self.wait.has_microphone:
            return (
                f"Tap {self.learning}",
                "No microphone is heard. For a real object, set Source to the microphone.",
            )
        if self.learning:
            return f"Tap {self.learning}", "Leave a second between taps, and vary the spot a little."
        if not self.taught.names:
            return "Teach your objects", "Type a name on the left and press Enter. Then tap it three times."
        if len(self.taught.names) == 1:
            return "Add another", "It takes at least two objects to tell one from another."
        return "Ready", "Add more objects, or press Use to have Taptone name them."


def _describe_taps(count: int) -> str:
    return str(count) if count >= TAPS_PER_OBJECT else f"{count} of {TAPS_PER_OBJECT}"
