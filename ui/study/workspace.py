"""The Study workspace: the teacher's tabs, which give way to a participant's screen or a class's."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QStackedWidget, QWidget

from taptone.dsp.errors import TaptoneError, explain
from taptone.dsp.progress import Progress
from taptone.presets.lessons.library import Lesson
from taptone.realtime.events import ControlChanged, DeviceLost, ImpactHeard
from taptone.study.session import Session
from taptone.study.sounds import StudySounds
from taptone.study.study import Study
from taptone.ui.shell.window import Shell
from taptone.ui.study.booth import Booth
from taptone.ui.study.class_page import ClassPage
from taptone.ui.study.lessons import LessonBanner, LessonsPage
from taptone.ui.study.projector import Projector
from taptone.ui.study.runner import Runner
from taptone.ui.study.studies import StudiesPage
from taptone.ui.tasks import Task
from taptone.ui.widgets.basics import column
from taptone.ui.widgets.choices import Pages
from taptone.ui.workspace import Workspace

CLASS_TAB = "Class vote"


class StudyWorkspace(Workspace):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.runner: Runner | None = None
        self.banner: LessonBanner | None = None
        self.projector: Projector | None = None
        self._title = shell.windowTitle()
        self._preparing: Task | None = None
        self._booth = Booth(self)
        self.studies = StudiesPage(self)
        self.class_page = ClassPage(self)
        self.pages = Pages(self._page_factories())
        self._stack = QStackedWidget()
        self._stack.addWidget(self.pages)
        self.setLayout(column(self._stack))

    def _page_factories(self) -> dict[str, Callable[[], QWidget]]:
        return {
            "Studies": lambda: self.studies,
            "Lessons": self._make_lessons,
            CLASS_TAB: lambda: self.class_page,
        }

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

    def host_class(self, study: Study | None = None, *, new: bool = False) -> None:
        """Show the class on the projector, starting the server unless it is running, and begin `study`."""
        if self.projector is None:
            self._end_lesson()
            address = self.class_page.address
            try:
                self.projector = Projector(self, self._booth, address, new)
            except (TaptoneError, OSError) as error:
                self.notify(explain(error), "error")
                return
            self.projector.stepped_out.connect(self._show_pages)
            self.projector.ended.connect(self.end_class)
            self._stack.addWidget(self.projector)
            self.shell.setWindowTitle(f"{self._title} · hosting {self.projector.host.url}")
        self._cancel_preparing()
        self._booth.enter()
        self._stack.setCurrentWidget(self.projector)
        self.projector.setFocus()
        if study:
            self.projector.begin_study(study)

    def end_class(self) -> None:
        if self.projector is None:
            return
        projector, self.projector = self.projector, None
        try:
            projector.host.end()
        except TaptoneError as error:
            self.notify(str(error), "error")
        self._stack.removeWidget(projector)
        projector.deleteLater()
        self.shell.setWindowTitle(self._title)
        self._show_pages()

    def refresh(self) -> None:
        if self.projector and self.projector.isVisible():
            self.projector.refresh()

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
            case ImpactHeard(impact) if self.projector and self.projector.isVisible():
                self.projector.host.teacher.hear(impact)

    def left(self) -> None:
        self._cancel_preparing()
        self._end_runner()
        if self._stack.currentWidget() is self.projector:
            self._show_pages()

    def shut_down(self) -> None:
        if self.projector:
            self.projector.host.close()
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
        self._show_pages()
        self._stack.removeWidget(runner)
        runner.deleteLater()

    def _show_pages(self) -> None:
        self._stack.setCurrentWidget(self.pages)
        self.shell.setFocus()
        self._booth.leave()
        self.studies.refresh()
        self.class_page.refresh()

    def _end_lesson(self) -> None:
        if self.banner is not None:
            banner, self.banner = self.banner, None
            self.shell.tour.stop()
            self.shell.view.hide_answer = False
            self.shell.show_banner(None)
            banner.deleteLater()
