"""What the shared keys and menus ask for: files, dialogs and the theme."""

from pathlib import Path
from typing import TYPE_CHECKING

from taptone.presets.rooms.library import ROOM_SUFFIXES, RoomEntry, add_room
from taptone.ui import theme
from taptone.ui.shell.devices import DevicesDialog
from taptone.ui.shell.keys import KeyList
from taptone.ui.shell.parameters import ParametersDialog
from taptone.ui.widgets.dialogs import SOUND_FILES, ask_open, file_filter, open_dialog

if TYPE_CHECKING:
    from taptone.ui.shell.window import Shell


class Errands:
    def __init__(self, shell: "Shell") -> None:
        self._shell = shell
        self._engine = shell.instrument.engine

    def use_microphone(self) -> None:
        self._shell.tour.stop()
        self._engine.use_microphone()
        if self._engine.stream is not None and self._engine.stream.input is None:
            self.show_devices()

    def ask_for_sound(self) -> None:
        ask_open(self._shell, "Play a file", SOUND_FILES, self.play_file)

    def play_file(self, path: Path) -> None:
        self._shell.tasks.run("Opening the file", lambda _: self._engine.use_file(path, self._engine.loop))

    def ask_for_room(self) -> None:
        ask_open(self._shell, "Add a room", file_filter("Impulse responses", ROOM_SUFFIXES), self.add_room)

    def add_room(self, path: Path) -> None:
        def added(entry: RoomEntry) -> None:
            self._shell.rooms_changed(select=entry.name)
            self._shell.messages.post(f"{entry.label} is now among the rooms.", "good")

        self._shell.tasks.run("Adding the room", lambda _: add_room(path), added)

    def open_dropped(self, paths: list[Path], as_source: bool) -> None:
        """Scene files are opened. Sounds become rooms, or the source if that is where they were dropped."""
        for path in paths:
            if path.suffix.lower() == ".toml":
                self._shell.scenes.open(path)
            elif as_source:
                self.play_file(path)
            else:
                self.add_room(path)

    def show_devices(self) -> None:
        open_dialog(DevicesDialog(self._shell))

    def show_connections(self) -> None:
        from taptone.ui.lab.connections import ConnectionsDialog

        open_dialog(ConnectionsDialog(self._shell))

    def show_parameters(self) -> None:
        open_dialog(ParametersDialog(self._shell), modal=False)

    def show_keys(self) -> None:
        open_dialog(KeyList(self._shell))

    def switch_theme(self) -> None:
        theme.apply("light" if theme.current().name == "dark" else "dark")
