"""The keys that work in every workspace, the main menu made of them, and the list that F1 shows."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QGridLayout, QMenu

from taptone.realtime.controls import Knob
from taptone.ui.actions import add_action, give_way, key_text
from taptone.ui.shell.options import WORKSPACES
from taptone.ui.widgets.basics import STRETCH, Card, Text, button, column, row, scrolling
from taptone.ui.widgets.controls import CLICK_STRENGTH
from taptone.ui.widgets.export import export_from

if TYPE_CHECKING:
    from taptone.ui.shell.window import Shell

PAD_KEYS = {"wood": "1", "metal": "2", "glass": "3", "motor": "4", "horn": "5"}
MIX_STEP = 0.1
VOLUME_STEP_DB = 2.0
ALWAYS_ON = ("panic", "quit", "full_screen", "volume_down", "volume_up")
MAIN_MENU = (
    ("file", "add_room", "devices", "connections", "effects"),
    ("presenter", "hide_answer", "tour", "export"),
    ("theme", "full_screen", "key_list"),
    ("quit",),
)

Binding = tuple[str, str, Callable[[], object]]
"""A label, a key, and what it does."""


class Keys:
    def __init__(self, shell: "Shell") -> None:
        self._shell = shell
        groups = {
            "Sound": self._sound(),
            "Source": self._source(),
            "Show": self._show(),
            "Window": self._window(),
        }
        self.groups = {
            title: {name: add_action(shell, *binding) for name, binding in bindings.items()}
            for title, bindings in groups.items()
        }
        self.actions = {name: action for group in self.groups.values() for name, action in group.items()}

    def share_with(self, own: list[QAction]) -> None:
        give_way(list(self.actions.values()), own)

    def set_enabled(self, enabled: bool) -> None:
        for name, action in self.actions.items():
            action.setEnabled(enabled or name in ALWAYS_ON)

    def fill_menu(self, menu: QMenu) -> None:
        for names in MAIN_MENU:
            menu.addActions([self.actions[name] for name in names])
            menu.addSeparator()

    def _control(self, key: str) -> Callable[[], None]:
        return partial(self._shell.instrument.controls.trigger, key, CLICK_STRENGTH)

    def _nudge(self, key: str, step: float) -> None:
        controls = self._shell.instrument.controls
        if isinstance(knob := controls[key], Knob):
            controls.set(key, knob.get() + step)

    def _sound(self) -> dict[str, Binding]:
        return {
            "panic": ("Panic: silence everything", "Esc", self._control("panic")),
            **{
                sound: (f"Play {sound}", key, self._control(f"pad.{sound}"))
                for sound, key in PAD_KEYS.items()
            },
            "previous_room": ("Previous room", "[", self._control("room.previous")),
            "next_room": ("Next room", "]", self._control("room.next")),
            "mix_down": ("Less of the room", ",", partial(self._nudge, "mix", -MIX_STEP)),
            "mix_up": ("More of the room", ".", partial(self._nudge, "mix", MIX_STEP)),
            "volume_down": ("Quieter", "-", partial(self._nudge, "volume_db", -VOLUME_STEP_DB)),
            "volume_up": ("Louder", "=", partial(self._nudge, "volume_db", VOLUME_STEP_DB)),
            "monitor": ("Monitor the microphone", "M", self._control("monitor")),
            "record": ("Record", "Ctrl+R", self._control("record")),
        }

    def _source(self) -> dict[str, Binding]:
        engine, errands = self._shell.instrument.engine, self._shell.errands
        return {
            "mic": ("Microphone", "Ctrl+I", errands.use_microphone),
            "file": ("Play a file…", "Ctrl+O", errands.ask_for_sound),
            "pads": ("Pads only", "Ctrl+K", engine.use_pads_only),
            "pause": ("Pause or play the file", "P", lambda: self._shell.pad_bar.transport.toggle_pause()),
            "loop": ("Loop the file", "L", lambda: self._shell.pad_bar.transport.toggle_loop()),
            "back": ("Skip back", "Shift+Left", lambda: self._shell.pad_bar.transport.skip(-1)),
            "forward": ("Skip forward", "Shift+Right", lambda: self._shell.pad_bar.transport.skip(1)),
            "add_room": ("Add a room…", "Ctrl+Shift+O", errands.ask_for_room),
            "devices": ("Audio devices…", "Ctrl+D", errands.show_devices),
            "connections": ("MIDI and OSC…", "Ctrl+Shift+D", errands.show_connections),
            "effects": ("Effects and analyzers…", "Ctrl+Shift+E", errands.show_parameters),
        }

    def _show(self) -> dict[str, Binding]:
        scenes = self._shell.scenes
        return {
            "presenter": ("Presenter mode", "F5", self._control("presenter")),
            "hide_answer": ("Hide or show the answer", "H", self._control("hide_answer")),
            "freeze": ("Freeze the display", "F", self._control("freeze")),
            "previous_scene": ("Previous scene", "PgUp", self._control("scene.previous")),
            "next_scene": ("Next scene", "PgDown", self._control("scene.next")),
            "save_scene": ("Save this as a scene…", "Ctrl+Shift+S", scenes.ask_to_save),
            "open_scenes": ("Open scenes…", "Ctrl+L", scenes.ask_to_open),
            "tour": ("Start or stop the tour", "F6", self._shell.tour.toggle),
        }

    def _window(self) -> dict[str, Binding]:
        shell = self._shell
        return {
            **{
                name: (f"{label} workspace", f"Ctrl+{number}", partial(shell.open, name))
                for number, (name, label) in enumerate(WORKSPACES.items(), start=1)
            },
            "export": ("Save a plot…", "Ctrl+E", lambda: export_from(shell)),
            "cancel": ("Cancel the work in progress", "Ctrl+.", lambda: shell.status_bar.cancel_work()),
            "dismiss": ("Dismiss messages", "Ctrl+Backspace", shell.messages.dismiss_all),
            "theme": ("Switch theme", "Ctrl+T", shell.errands.switch_theme),
            "full_screen": ("Full screen", "F11", lambda: shell.set_full_screen(not shell.isFullScreen())),
            "key_list": ("List the keys", "F1", shell.errands.show_keys),
            "quit": ("Quit", "Ctrl+Q", shell.close),
        }


class KeyList(QDialog):
    """Every key that works now: those of the workspace in front, then the shared ones."""

    COLUMNS = 3

    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        groups = {title: list(group.values()) for title, group in shell.keys.groups.items()}
        if shell.workspace is not None:
            groups = {WORKSPACES[shell.view.workspace]: shell.workspace.actions(), **groups}
        columns: list[list[Card]] = [[] for _ in range(self.COLUMNS)]
        for title, actions in groups.items():
            if keyed := [action for action in actions if not action.shortcut().isEmpty()]:
                shortest = min(columns, key=lambda cards: sum(card.sizeHint().height() for card in cards))
                shortest.append(_key_card(title, keyed))
        advice = Text("Tab moves between controls. Right-click one to tie it to a MIDI knob or pad.", "muted")
        cards = scrolling(row(*(column(*cards, STRETCH) for cards in columns)))
        self.setLayout(column((cards, 1), row(advice, STRETCH, button("Close", self.accept)), margin=14))
        self.setWindowTitle("Keys")
        self.resize(1100, 640)


def _key_card(title: str, actions: list[QAction]) -> Card:
    grid = QGridLayout()
    grid.setVerticalSpacing(4)
    grid.setColumnStretch(0, 1)
    for line, action in enumerate(actions):
        grid.addWidget(Text(action.text().rstrip("…"), wrap=True), line, 0)
        grid.addWidget(Text(key_text(action), colour="accent"), line, 1)
    return Card(title, grid)
