"""The Study workspace: the teacher's tabs, which give way to the participant's screen during a test."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QStackedWidget, QWidget

from taptone.dsp.progress import Progress
from taptone.presets.lessons.library import Lesson
from taptone.realtime.events import ControlChanged, DeviceLost
from taptone.study.session import Session
from taptone.study.sounds import StudySounds
from taptone.study.study import Study
from taptone.ui.shell.window import Shell
from taptone.ui.study.booth import Booth
from taptone.ui.study.lessons import LessonBanner, LessonsPage
from taptone.ui.study.runner import Runner
from taptone.ui.study.studies import StudiesPage
from taptone.ui.tasks import Task
from taptone.ui.widgets.basics import column
from taptone.ui.widgets.choices import Pages
from taptone.ui.workspace import Workspace


class StudyWorkspace(Workspace):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.runner: Runner | None = None
        self.banner: LessonBanner | None = None
        self._preparing: Task | None = None
        self._booth = Booth(self)
        self.studies = StudiesPage(self)
        self.pages = Pages(self._page_factories())
        self._stack = QStackedWidget()
        self._stack.addWidget(self.pages)
        self.setLayout(column(self._stack))

    def _page_factories(self) -> dict[str, Callable[[], QWidget]]:
        return {"Studies": lambda: self.studies, "Lessons": self._make_lessons}

    @property
    def study(self) -> Study | None:
        """The study chosen in the Studies tab."""
        return self.studies.study

    def begin(self, study: Study, code: str | None = None) -> None:
        """Hand the window to a participant: a new one, or the one with this code."""
        sample_rate = self.instrument.engine.sample_rate

        def prepare(progress: Progress) -> tuple[Session, StudySounds]:
            return Session(study, code or study.new_code()), StudySounds(study, sample_rate, progress)

        self._cancel_preparing()
        self._preparing = self.run("Preparing the sounds", prepare, lambda ready: self._start_runner(*ready))

    def open_report(self, study: Study) -> None:
        def work(progress: Progress) -> Path:
            from taptone.study.report.page import write_report

            return write_report(study, progress=progress)

        self.run("Analysing the answers", work, self.show_file)

    def show_file(self, path: Path) -> None:
        """Open a file or folder in the system's own program."""
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path.resolve())):
            self.notify(f"No program would open it. You will find it at {path}.", "warning")

    def start_lesson(self, lesson: Lesson) -> None:
        self._end_lesson()
        self.banner = LessonBanner(self, lesson)
        self.banner.ended.connect(self._end_lesson)
        self.banner.ended.connect(lambda: self.shell.open("study"))
        self.shell.show_banner(self.banner)
        self.banner.go_to(0)

    def open_files(self, paths: list[Path]) -> bool:
        suffixes = {path.suffix.lower() for path in paths}
        if suffixes == {".csv"}:
            self.studies.merge(paths)
        elif suffixes == {".toml"}:
            for path in paths:
                self.studies.open_file(path)
        elif len(paths) == 1 and paths[0].is_dir():
            self.studies.create_from(paths[0])
        else:
            return False
        self.pages.show_page("Studies")
        return True

    def on_event(self, event: object) -> None:
        match event:
            case DeviceLost() if self.runner:
                self.runner.pause(
                    "The sound device was lost. Reconnect it, and the last sound is played again."
                )
            case ControlChanged(key="panic") if self.runner:
                self.runner.pause()

    def left(self) -> None:
        self._cancel_preparing()
        self._end_runner()

    def shut_down(self) -> None:
        self._booth.leave()

    def _make_lessons(self) -> QWidget:
        page = LessonsPage(self)
        page.chosen.connect(self.start_lesson)
        return page

    def _cancel_preparing(self) -> None:
        if self._preparing is not None:
            self._preparing.cancel()

    def _start_runner(self, session: Session, sounds: StudySounds) -> None:
        self._end_lesson()
        self._end_runner()
        self.runner = Runner(self, self._booth, session, sounds)
        self._booth.enter()
        self.runner.closed.connect(self._end_runner)
        self._stack.addWidget(self.runner)
        self._stack.setCurrentWidget(self.runner)

    def _end_runner(self) -> None:
        if self.runner is None:
            return
        runner, self.runner = self.runner, None
        runner.pause()
        self._stack.removeWidget(runner)
        runner.deleteLater()
        self._booth.leave()
        self.studies.refresh()

    def _end_lesson(self) -> None:
        if self.banner is not None:
            banner, self.banner = self.banner, None
            self.shell.tour.stop()
            self.shell.view.hide_answer = False
            self.shell.show_banner(None)
            banner.deleteLater()
