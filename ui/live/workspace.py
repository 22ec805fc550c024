"""The Live workspace: rooms at the left, the sound in the middle, and the answer at the right."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedLayout, QWidget

from taptone.dsp.analysis.replay import playable
from taptone.dsp.descriptors.catalogue import DEFAULT_STRIPS, strip_descriptors
from taptone.dsp.verdict import MATERIALS
from taptone.realtime.events import ImpactHeard
from taptone.ui.live.attention import Attention
from taptone.ui.live.comparison import ComparisonPage
from taptone.ui.live.judging import CategoryCard, Corrections, RoomAllowance, model_picker
from taptone.ui.live.lane import TEXT_PX
from taptone.ui.live.material_map import MaterialMap
from taptone.ui.live.page import Page
from taptone.ui.live.presenter import Presenter
from taptone.ui.live.rooms import RoomsCard
from taptone.ui.live.space import SpacePage
from taptone.ui.live.spectra import LoudnessPage, SpectrumPage
from taptone.ui.live.strikes import ImpactFigures, StrikesPage
from taptone.ui.live.timeline import StripsPage, Timeline
from taptone.ui.live.verdict import VerdictPanel
from taptone.ui.widgets.basics import Card, Text, button, column, panel, row, scrolling
from taptone.ui.widgets.choices import Pages, Segmented
from taptone.ui.widgets.controls import control_button, follow
from taptone.ui.widgets.menus import menu_button
from taptone.ui.workspace import Workspace

if TYPE_CHECKING:
    from taptone.ui.shell.window import Shell

LEFT_WIDTH = 200
RIGHT_WIDTH = 316
USUAL_SIZE = (1256, 640)
LARGEST_SCALE = 1.5
NARROWEST_SHARE = 0.9


class LiveWorkspace(Workspace):
    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self.view = shell.view
        saved_strips = shell.memory.state.strips
        self.view.strips = DEFAULT_STRIPS if saved_strips is None else tuple(saved_strips)
        self.attention = Attention(self.instrument, self.view, self)
        self.presenter: Presenter | None = None
        self._computed: tuple[str, ...] = ()
        self._sides = {self._left(): LEFT_WIDTH, self._right(): RIGHT_WIDTH}
        left, right = self._sides
        self._desk = panel(row(left, (self._middle(), 1), right))
        self._either = QStackedLayout(self)
        self._either.addWidget(self._desk)
        self._add_actions()
        follow(self, self._offer_what_applies)

    def refresh(self) -> None:
        self.attention.advance()
        if self.view.presenter:
            timeline = self._show_presenter().timeline
            self._compute(())
        else:
            timeline, page = self.timeline, self.pages.current
            assert isinstance(page, Page)
            self._either.setCurrentWidget(self._desk)
            self._compute((*self.view.strips, *page.needs))
            page.advance()
        if not self.view.freeze:
            timeline.advance()

    def on_event(self, event: object) -> None:
        if isinstance(event, ImpactHeard):
            self.attention.expect_strike()

    def left(self) -> None:
        self._compute(())

    def resizeEvent(self, event: QResizeEvent) -> None:
        """On a large screen the answer and the plots' labels grow too, and not only the plots."""
        room = min(self.width() / USUAL_SIZE[0], self.height() / USUAL_SIZE[1])
        scale = min(max(room, 1.0), LARGEST_SCALE)
        narrowing = min(max(self.width() / USUAL_SIZE[0], NARROWEST_SHARE), 1.0)
        for side, width in self._sides.items():
            side.setFixedWidth(round(width * scale * narrowing))
        self.verdict.set_text_size(int(13 * scale))
        self.map.set_text_size(int(TEXT_PX * scale))
        for stack in (self.timeline, self.strips.stack):
            stack.set_text_size(int(TEXT_PX * scale**0.7))

    def replay(self, in_room: bool) -> None:
        """Play the selected strike again. In the room it is also analysed again, as a new strike."""
        if (strike := self.attention.strike) is not None:
            self.attention.play(playable(strike.dry.recording), direct=not in_room)

    def _left(self) -> QWidget:
        self.rooms, self.figures = RoomsCard(self.shell), ImpactFigures(self.attention)
        self.replay_dry = button("Dry", partial(self.replay, False), "small", "Play this strike dry (D)")
        self.replay_in_room = button(
            "In room", partial(self.replay, True), "small", "Play it in the chosen room (R)"
        )
        replays = row(Text("Play", "caption"), (self.replay_dry, 1), (self.replay_in_room, 1), spacing=6)
        key = [Text("dry", "caption", colour="dry"), Text(" room", "caption", colour="room")]
        side = panel(column((self.rooms, 1), Card("Strike", self.figures, replays, tools=key)))
        return scrolling(side, LEFT_WIDTH)

    def _middle(self) -> QWidget:
        self.timeline, self.strips = Timeline(self.attention), StripsPage(self.attention)
        self.taps = Segmented({"room": "In the room", "dry": "Dry"})
        self.taps.chosen.connect(self.timeline.spectrogram.show_tap)
        self.pages = Pages(
            {
                "Descriptors": lambda: self.strips,
                "Spectrum": lambda: SpectrumPage(self.attention),
                "Loudness": lambda: LoudnessPage(self.attention),
                "Strikes": lambda: StrikesPage(self.attention),
                "All rooms": lambda: ComparisonPage(self.shell, self.attention),
                "Timbre": lambda: SpacePage(self.shell, self.attention),
            }
        )
        self.strip_menu = menu_button("Choose", self.strips.fill_menu, "quiet")
        self.pages.bar.addWidget(self.strip_menu)
        self.pages.tabs.chosen.connect(
            lambda _: self.strip_menu.setVisible(self.pages.current is self.strips)
        )
        cards = Card("Spectrogram", self.timeline, tools=[self.taps]), Card("", self.pages)
        for card in cards:  # so that the plots keep their places whichever page is in front
            card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        return panel(column((cards[0], 1), (cards[1], 1)))

    def _right(self) -> QWidget:
        attention = self.attention
        self.verdict, self.corrections = VerdictPanel(attention), Corrections(self.shell, attention)
        self.model, self.map = model_picker(self.shell), MaterialMap(attention)
        self.allowance, self.category = RoomAllowance(attention), CategoryCard(attention)
        self.hide_answer = control_button(self.instrument, "hide_answer", "Hide", "quiet")
        self.hide_answer.setToolTip("Hide the answer, so that the audience can guess (H)")
        material = Card("Material", self.verdict, self.corrections, tools=[self.hide_answer, self.model])
        return scrolling(
            column(material, (Card("", (self.map, 1), self.allowance), 1), self.category), RIGHT_WIDTH
        )

    def _add_actions(self) -> None:
        self.add_action("Earlier strike", "J", partial(self.attention.step, -1))
        self.add_action("Later strike", "K", partial(self.attention.step, 1))
        self.add_action("Replay the strike dry", "D", partial(self.replay, False))
        self.add_action("Replay it in the room", "R", partial(self.replay, True))
        self.add_action("Next view", "V", self.pages.tabs.choose_next)
        self.add_action("Spectrogram dry or in the room", "T", self.taps.choose_next)
        self.add_action("Choose descriptors", "S", self._choose_strips)
        self.add_action("Choose the model", "O", self.model.showMenu)
        self.add_action("Adapt to the room", "A", partial(self.instrument.controls.trigger, "adapt"))
        self.add_action(
            "Estimate an unknown room", "Shift+A", partial(self.instrument.controls.trigger, "guess_room")
        )
        for label in MATERIALS:
            self.add_action(
                f"It was really {label}",
                f"Shift+{label[0].upper()}",
                partial(self.corrections.correct, label),
            )
        self.add_action("Remove the room", "Del", self.rooms.ask_to_remove)

    def _offer_what_applies(self) -> None:
        in_room, struck = self.instrument.engine.room is not None, self.attention.strike is not None
        self.taps.setEnabled(in_room)
        self.replay_dry.setEnabled(struck)
        self.replay_in_room.setEnabled(struck and in_room)

    def _choose_strips(self) -> None:
        self.pages.show_page("Descriptors")
        self.strip_menu.showMenu()

    def _show_presenter(self) -> Presenter:
        if self.presenter is None:
            self.presenter = Presenter(self.attention)
            self._either.addWidget(self.presenter)
        if self._either.currentWidget() is not self.presenter:
            self._either.setCurrentWidget(self.presenter)
            self.presenter.timeline.advance()
        return self.presenter

    def _compute(self, keys: tuple[str, ...]) -> None:
        """Have the instrument compute what is shown, and nothing else."""
        if keys == self._computed:
            return
        self._computed = keys
        unknown = [key for key in self.view.strips if key not in strip_descriptors()]
        if unknown:
            self.view.strips = tuple(key for key in self.view.strips if key not in unknown)
            self.notify(
                f"There is no descriptor called {', '.join(unknown)}. Press S to choose others.", "warning"
            )
        self.instrument.set_descriptors(key for key in keys if key not in unknown)
