"""The window. It is shown at once; the instrument and the workspaces arrive from behind it."""

import importlib
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from taptone.realtime.events import DeviceLost, Event, Notice, Started
from taptone.ui import theme
from taptone.ui.shell.keeper import Keeper
from taptone.ui.shell.memory import Memory
from taptone.ui.shell.options import WORKSPACES, Options
from taptone.ui.shell.starting import Waiting, compiling, start_instrument, workspace_class
from taptone.ui.shell.view import View
from taptone.ui.tasks import Tasks
from taptone.ui.widgets.basics import column
from taptone.ui.widgets.messages import Messages

if TYPE_CHECKING:
    from taptone.presets.scenes.library import Scene
    from taptone.realtime.instrument import Instrument
    from taptone.ui.workspace import Workspace

FRAME_MS = 16
MOST_WAITING_EVENTS = 2000
SMALLEST_SIZE = (960, 540)
DROP_ADVICE = "Drop a response to add it as a room. To play a sound, drop it on the pads or on the source."


class Shell(QWidget):
    """Until `ready` is emitted there is no `instrument`, and only the waiting page shows."""

    ready = Signal()
    failed = Signal(str)
    instrument: "Instrument"

    def __init__(self, options: Options) -> None:
        super().__init__()
        self.options = options
        self.memory = Memory(read=options.restore, write=options.remember)
        state = self.memory.state
        theme.apply(options.theme or state.theme)
        self.view = View(workspace=options.workspace or state.workspace, presenter=options.presenter)
        self.messages, self.tasks, self.compiling = Messages(self), Tasks(self), compiling()
        self.workspaces: dict[str, Workspace] = {}
        self.workspace: Workspace | None = None
        self.is_ready = False
        self._shown: tuple[str, bool] = ("", False)
        self._undisturbed = False
        self._losses: set[str] = set()
        self._banner: QWidget | None = None
        self._events: deque[Event] = deque(maxlen=MOST_WAITING_EVENTS)
        self._frames = QTimer(self, interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._frames.timeout.connect(self.draw_frame)
        self._waiting, self._pages = Waiting(), QStackedWidget()
        self._pages.addWidget(self._waiting)
        self._pages.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._layout = column((self._pages, 1))
        self._layout.setContentsMargins(12, 10, 12, 4)
        self.setLayout(self._layout)
        self.setWindowTitle("Taptone")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(*SMALLEST_SIZE)
        room = self.screen().availableSize()
        self.resize(*options.size or (min(state.size[0], room.width()), min(state.size[1], room.height())))
        self.tasks.failed.connect(lambda message: self.messages.post(message, "error"))
        self.failed.connect(self._waiting.fail)
        self.tasks.run("", lambda _: self._prepare(), self._attach, self.failed.emit)

    @property
    def is_warm(self) -> bool:
        """Whether sound is flowing through the analysis."""
        return self.is_ready and self.instrument.history.now_s > 0

    def open(self, name: str) -> None:
        """Bring a workspace to the front, at the next frame."""
        self.view.workspace = name

    def open_now(self, name: str) -> "Workspace":
        """Bring a workspace to the front, waiting for its modules to load."""
        self.open(name)
        self._build(name)
        self._follow_view()
        return self.workspaces[name]

    def apply_scene(self, scene: "Scene") -> None:
        self.scenes.apply(scene)

    def rooms_changed(self, select: str | None = None) -> None:
        """Say that rooms were added or removed, and perhaps choose one."""
        self.view.room_list_version += 1
        if select is not None:
            self.instrument.engine.set_room(select)

    def set_undisturbed(self, undisturbed: bool) -> None:
        """For a listening test: nothing else can be played or opened, by mouse or by key."""
        self._undisturbed = undisturbed
        self.keys.set_enabled(not undisturbed)
        self.tour.stop()
        self._show_furniture()

    def show_banner(self, banner: QWidget | None) -> None:
        """Keep a widget above every workspace, until None is given. It stays its maker's to delete."""
        if self._banner is not None:
            self._layout.removeWidget(self._banner)
            self._banner.hide()
        self._banner = banner
        if banner is not None:
            self._layout.insertWidget(1, banner)
            banner.show()

    def share_keys(self) -> None:
        """Let the workspace in front have the keys that it asks for."""
        self.keys.share_with(self.workspace.actions() if self.workspace else [])

    def set_full_screen(self, full: bool) -> None:
        others = self.windowState() & ~Qt.WindowState.WindowFullScreen
        self.setWindowState(others | Qt.WindowState.WindowFullScreen if full else others)

    def draw_frame(self) -> None:
        while self._events:
            self._hand_out(self._events.popleft())
        self._follow_view()
        if self.workspace is not None and not self.isMinimized():
            self.workspace.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._frames.stop()
        self.hide()
        was_ready, self.is_ready = self.is_ready, False
        try:
            if was_ready:
                self.tour.stop()
                for workspace in self.workspaces.values():
                    workspace.shut_down()
                self._keeper.save_now()
        finally:
            self.tasks.shut_down()
            if was_ready:
                self.instrument.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if not self._undisturbed and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()
            if self.view.workspace == "live":
                self.messages.post(DROP_ADVICE)

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        point = event.position().toPoint()
        bars = (self.header, self.pad_bar)
        as_source = any(bar.isVisible() and bar.geometry().contains(point) for bar in bars)
        if as_source or self.workspace is None or not self.workspace.open_files(paths):
            self.errands.open_dropped(paths, as_source)

    def _prepare(self) -> tuple["Instrument", list[str]]:
        started = start_instrument(self.options, self.memory.state)
        for module in ("live.workspace", "shell.header", "shell.pads", "shell.errands", "shell.tour"):
            importlib.import_module(f"taptone.ui.{module}")  # Here, it does not hold up the window.
        return started

    def _attach(self, started: tuple["Instrument", list[str]]) -> None:
        self.instrument, problems = started
        self.instrument.subscribe(self._events.append)
        self.instrument.start()
        self.view.register(self.instrument.controls)
        self._furnish()
        self._build("live")
        self._keeper = Keeper(self)
        self.is_ready = True
        self.draw_frame()
        self._frames.start()
        for problem in filter(None, [self.memory.problem, *problems]):
            self.messages.post(problem, "warning")
        if self.options.demo:
            self.tour.start()
        self.ready.emit()

    def _furnish(self) -> None:
        """Add the bars and keys. Importing them any sooner would delay the first sight of the window."""
        from taptone.ui.shell import errands, header, keys, pads, scenes, status_bar, tour

        self.scenes = scenes.Scenes(self)
        self.tour = tour.Tour(self)
        self.errands = errands.Errands(self)
        self.keys = keys.Keys(self)
        self.header = header.Header(self)
        self.pad_bar = pads.PadBar(self)
        self.status_bar = status_bar.StatusBar(self)
        self._layout.insertWidget(0, self.header)
        self._layout.addWidget(self.pad_bar)
        self._layout.addWidget(self.status_bar)
        self.setAcceptDrops(True)
        self.setFocus()

    def _hand_out(self, event: Event) -> None:
        match event:
            case Notice(message, level):
                self.messages.post(message, level)
            case DeviceLost(message):
                self._losses.add(message)
                self.messages.post(message, "error")
            case Started(stream) if self._losses:
                while self._losses:
                    self.messages.withdraw(self._losses.pop())
                self.messages.post(f"Connected: {stream.label}.", "good")
        self.pad_bar.on_event(event)
        self.tour.on_event(event)
        for workspace in self.workspaces.values():
            workspace.on_event(event)

    def _follow_view(self) -> None:
        was_open, was_presenting = self._shown
        if self.view.presenter and not was_presenting:
            self.view.workspace = "live"
        name, presenting = self._shown = self.view.workspace, self.view.presenter
        if self._shown != (was_open, was_presenting):
            self._show_furniture()
        if presenting != was_presenting:
            self.set_full_screen(presenting and self.options.size is None)
        if name != was_open:
            self.header.tabs.choose(name)
            if name not in self.workspaces:
                self._waiting.expect(WORKSPACES[name])
                self.tasks.run(
                    "", lambda _: workspace_class(name), lambda _: self._build(name), self.failed.emit
                )
        if name != was_open or self.workspaces.get(name) is not self.workspace:
            self._bring_forward(self.workspaces.get(name))

    def _build(self, name: str) -> None:
        if name not in self.workspaces:
            self.workspaces[name] = workspace_class(name)(self)
            self._pages.addWidget(self.workspaces[name])

    def _bring_forward(self, workspace: "Workspace | None") -> None:
        if self.workspace is not None:
            self.workspace.left()
        self.workspace = workspace
        self._pages.setCurrentWidget(workspace or self._waiting)
        self.setFocus()
        self.share_keys()
        if workspace is not None:
            workspace.opened()

    def _show_furniture(self) -> None:
        bare = self.view.presenter and self.view.workspace == "live"
        for bar in (self.header, self.pad_bar):
            bar.setVisible(not bare and not self._undisturbed)
        self.status_bar.setVisible(not bare)
        if self._banner is not None:
            self._banner.setVisible(not self._undisturbed)
