"""The Studies tab: choose a study, see who has taken it, and get its results."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QListWidget, QPushButton, QStackedWidget, QWidget

from taptone.dsp.files.sounds import sound_files
from taptone.dsp.progress import Progress
from taptone.presets.documents import make_folder
from taptone.presets.studies.design import ChoiceTask, Design, MaterialTask
from taptone.study.classroom.state import suits_a_class
from taptone.study.plan import heard_stimuli
from taptone.study.status import Attendance, attendance
from taptone.study.study import Study, open_all_studies, open_study
from taptone.ui.study.new_study import ask_new_study
from taptone.ui.widgets.basics import STRETCH, Card, EmptyState, Text, column, row
from taptone.ui.widgets.dialogs import ask_folder, ask_open, ask_save
from taptone.ui.widgets.table import Table

if TYPE_CHECKING:
    from taptone.ui.study.workspace import StudyWorkspace

SIDE_WIDTH = 280
CSV_FILES = "Tables (*.csv);;All files (*)"


class StudiesPage(QWidget):
    def __init__(self, workspace: "StudyWorkspace") -> None:
        super().__init__()
        self._workspace = workspace
        self._studies: list[Study] = []
        self._attendance: list[Attendance] = []
        self.list = QListWidget()
        self.list.setAccessibleName("Studies")
        self.list.currentRowChanged.connect(self.refresh)
        action = workspace.action_button
        side = Card(
            "Studies",
            (self.list, 1),
            action(
                "New, from your sounds…",
                "Ctrl+N",
                lambda: ask_folder(self, "Choose a folder of sounds", self.create_from),
            ),
            action(
                "Open a study file…",
                "Ctrl+O",
                lambda: ask_open(self, "Open a study", "Studies (*.toml)", self.open_file),
            ),
        )
        side.setFixedWidth(SIDE_WIDTH)
        self.setLayout(row(side, (column(self._make_summary(), (self._make_participants(), 1)), 1)))
        self._workspace.run("Reading the studies", lambda _: open_all_studies(), self._show_library)

    @property
    def study(self) -> Study | None:
        return self._studies[self.list.currentRow()] if self.list.currentRow() >= 0 else None

    def open_file(self, path: Path) -> None:
        self._workspace.run("Opening the study", lambda _: open_study(path), self._add)

    def create_from(self, folder: Path) -> None:
        self._workspace.run(
            "Looking for sounds",
            lambda _: sound_files(folder),
            lambda files: ask_new_study(self._workspace, folder, files, self.open_file),
        )

    def merge(self, paths: list[Path]) -> None:
        def done(count: int) -> None:
            self._workspace.notify(f"New answers: {count}.", "good")
            self.refresh()

        if study := self.study:
            self._workspace.run("Merging answers", lambda _: len(study.store.merge(paths)), done)

    def refresh(self) -> None:
        """Show the chosen study, and read its answers again."""
        if (study := self.study) is None:
            return
        self.title.setText(study.design.title)
        self._description.setText(study.design.description)
        self._facts.setText(_facts(study.design))
        self.together.setEnabled(suits_a_class(study))
        self._show_attendance([])
        self._workspace.run(
            "Reading the answers",
            lambda _: attendance(study),
            lambda lines: self._show_attendance(lines) if study is self.study else None,
        )

    def _make_summary(self) -> Card:
        self.title, self._description = Text(role="value", wrap=True), Text(wrap=True)
        self._facts = Text(role="muted", wrap=True)
        action = self._workspace.action_button
        self.start = action("Start a new participant", "Ctrl+Return", lambda: self._begin(None), "primary")
        self.report = action("Open the report", "Ctrl+P", self._open_report)
        self.together = action("Take it as a class", "Ctrl+J", lambda: self._workspace.host_class(self.study))
        buttons = row(self.start, self.together, self.report, STRETCH)
        return Card("", self.title, self._description, self._facts, buttons)

    def _make_participants(self) -> Card:
        self.table = Table(("Code", "Progress", "Where", "Last answer"))
        self.table.setAccessibleName("Participants")
        self.table.itemSelectionChanged.connect(lambda: self.resume.setEnabled(self._resumable() is not None))
        self.table.itemActivated.connect(lambda: self.resume.click())
        action = self._workspace.action_button
        self.resume: QPushButton = action("Resume", "Ctrl+U", lambda: self._begin(self._resumable()))
        tools = [
            self.resume,
            action(
                "Merge…",
                "Ctrl+G",
                lambda: ask_open(
                    self, "Add another computer's answers", CSV_FILES, lambda path: self.merge([path])
                ),
            ),
            action("Export…", "Ctrl+S", self._ask_export),
            action("Show the files", "Ctrl+F", self._show_files),
        ]
        self._participants = QStackedWidget()
        advice = "Each participant gets a code, never a name. To merge answers, drop their file here."
        self._participants.addWidget(EmptyState("Nobody has taken part yet", advice))
        self._participants.addWidget(self.table)
        return Card("Participants", (self._participants, 1), tools=tools)

    def _show_library(self, found: tuple[list[Study], list[str]]) -> None:
        studies, problems = found
        self._studies = studies + self._studies
        self.list.insertItems(0, [study.design.title for study in studies])
        if self.study is None:
            self.list.setCurrentRow(0)
        for problem in problems:
            self._workspace.notify(problem, "warning")

    def _add(self, study: Study) -> None:
        paths = [known.path.resolve() for known in self._studies]
        if study.path.resolve() in paths:
            index = paths.index(study.path.resolve())
            self._studies[index] = study
            self.list.item(index).setText(study.design.title)
        else:
            index = len(paths)
            self._studies.append(study)
            self.list.addItem(study.design.title)
        self.list.setCurrentRow(-1)
        self.list.setCurrentRow(index)

    def _show_attendance(self, lines: list[Attendance]) -> None:
        self._attendance = lines
        self.table.set_rows(
            [
                (
                    line.participant,
                    "Finished" if line.finished else f"{line.answered} of {line.trials}",
                    "With a class" if line.in_class else "At a computer",
                    _local_time(line.last_answer),
                )
                for line in lines
            ]
        )
        self._participants.setCurrentIndex(1 if lines else 0)
        self.resume.setEnabled(False)
        self.table.selectRow(0)

    def _resumable(self) -> str | None:
        selected = [self._attendance[index.row()] for index in self.table.selectionModel().selectedRows()]
        return next((line.participant for line in selected if not line.finished and not line.in_class), None)

    def _begin(self, code: str | None) -> None:
        if self.study:
            self._workspace.begin(self.study, code)

    def _open_report(self) -> None:
        if self.study:
            self._workspace.open_report(self.study)

    def _ask_export(self) -> None:
        if (study := self.study) is None:
            return
        if isinstance(study.design.task, ChoiceTask):
            ask_folder(
                self, "Choose a folder for the agreed sounds", lambda path: self._export(study, path, False)
            )
        else:
            ask_save(
                self,
                "Export",
                f"{study.path.stem}.csv",
                CSV_FILES,
                lambda path: self._export(study, path, True),
            )

    def _export(self, study: Study, path: Path, overwrite: bool) -> None:
        def work(progress: Progress) -> None:
            from taptone.study.export import export_results

            export_results(study, path, overwrite=overwrite, progress=progress)

        self._workspace.run("Exporting", work, lambda _: self._workspace.notify(f"Wrote {path}.", "good"))

    def _show_files(self) -> None:
        if self.study:
            folder = self.study.results_folder
            self._workspace.run(
                "Opening the folder",
                lambda _: make_folder(folder),
                lambda _: self._workspace.show_file(folder),
            )


def _facts(design: Design) -> str:
    task = design.task
    if isinstance(task, MaterialTask):
        sounds = f"{len(heard_stimuli(task))} sounds  ·  {', '.join(task.conditions)}"
    else:
        sounds = f"{len(task.sounds)} sounds at equal loudness"
    return f"{task.label}  ·  {sounds}  ·  seed {design.seed}"


def _local_time(stamp: str) -> str:
    """A spreadsheet may have rewritten the time, and then it is shown as it stands."""
    try:
        return datetime.fromisoformat(stamp).astimezone().strftime("%d %b %Y, %H:%M")
    except ValueError:
        return stamp
