"""The Design page: a simulated room from a size and a reverberation time."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit

from taptone.dsp.rooms.design import OCTAVES_HZ, REVERBERATION_LIMITS_S, SIDE_LIMITS_M, RoomDesign
from taptone.presets.rooms.library import LONGEST_LABEL, add_design
from taptone.ui.room.fields import SizeField, number_field, reverberation_plot
from taptone.ui.room.visit import Page
from taptone.ui.widgets.basics import STRETCH, Card, Text, button, form, row

if TYPE_CHECKING:
    from taptone.ui.room.workspace import RoomWorkspace

FIRST_DESIGN = RoomDesign((12.0, 8.0, 4.5), 1.0, distance_m=3.0)
ABOUT = "The room is simulated: early reflections from its walls, then a diffuse decay. It has no low modes."


class DesignPage(Page):
    def __init__(self, workspace: "RoomWorkspace") -> None:
        super().__init__(workspace)
        self.name = QLineEdit("My room")
        self.name.setMaxLength(LONGEST_LABEL)
        self.room_size = SizeField(FIRST_DESIGN.size_m)
        self.time = number_field(FIRST_DESIGN.reverberation_s, REVERBERATION_LIMITS_S, 0.1, "s", decimals=2)
        self.distance = number_field(FIRST_DESIGN.distance_m, (0.1, SIDE_LIMITS_M[1]), 0.5, "m")
        self.brightness = number_field(FIRST_DESIGN.brightness, (-1, 1), 0.1)
        self.room_size.changed.connect(self.redraw)
        for field in (self.time, self.distance, self.brightness):
            field.valueChanged.connect(self.redraw)
        self.add = button("Add to rooms and listen", self._add, "primary")
        self.facts = Text(wrap=True)
        self.plot = reverberation_plot()
        fields = form(
            ("Name", self.name),
            ("Size", self.room_size),
            ("Reverberation", self.time),
            ("Distance to source", self.distance),
            ("Brightness", self.brightness),
        )
        settings = Card(
            "Design a room", fields, self.add, self.facts, STRETCH, Text(ABOUT, "caption", wrap=True)
        )
        self.setLayout(row((settings, 2), (Card("Reverberation by octave", (self.plot, 1)), 3)))

    @property
    def design(self) -> RoomDesign:
        return RoomDesign(
            self.room_size.size_m, self.time.value(), self.distance.value(), self.brightness.value()
        )

    def draw(self) -> None:
        design = self.design
        self.facts.setText(f"{design.volume_m3:.0f} m³, heard from {design.direct_path_m:.1f} m.")
        self.plot.reset()
        self.plot.line(OCTAVES_HZ, design.octave_times_s)
        self.plot.points(OCTAVES_HZ, design.octave_times_s)
        self.plot.set_ranges(y=(0, 1.2 * design.octave_times_s.max()))

    def _add(self) -> None:
        design, label = self.design, self.name.text().strip()
        self.workspace.run("Building the room", lambda _: add_design(design, label), self.workspace.play_in)
