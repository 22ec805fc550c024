"""Which moment and which strike the Live workspace is looking at."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import QObject, Signal

from taptone.dsp.audio import Sound
from taptone.dsp.material.listener import Impact
from taptone.dsp.verdict import Verdict
from taptone.realtime.history import HeardStrike
from taptone.ui.shell.view import View

if TYPE_CHECKING:
    from taptone.realtime.instrument import Instrument

SPAN_S = 8.0
LAG_S = 0.06  # Analysis arrives in bursts; staying this far behind it, there is always something to draw.
CATCH_UP = 0.08  # The share of the clock's error that each frame makes good.
JUMP_S = 0.5

Listening = Literal["nothing yet", "microphone", "pads"]


def as_heard(strike: HeardStrike) -> Impact:
    """The verdict that goes with what came out of the loudspeakers."""
    return strike.room or strike.dry


class Attention(QObject):
    """Follows the newest strike, unless the display is frozen. Any earlier one can be selected."""

    changed = Signal()

    def __init__(self, instrument: "Instrument", view: View, parent: QObject) -> None:
        super().__init__(parent)
        self.instrument, self.view = instrument, view
        self.now_s = 0.0
        self.strikes: list[HeardStrike] = []
        self.strike: HeardStrike | None = None
        self.hidden = view.hide_answer
        self.listening: Listening = "nothing yet"
        self._ticked_s = time.monotonic()
        self.category: Verdict | None = None
        self._clip: int | None = None
        self._stale = True

    def expect_strike(self) -> None:
        self._stale = True

    def advance(self) -> None:
        """Move on by one frame."""
        before = self.hidden, self.listening
        self.hidden, self.listening = self.view.hide_answer, self._listening_now()
        changed = before != (self.hidden, self.listening)
        if not self.view.freeze:
            self._advance_clock()
            self.category = self.instrument.history.category
            changed |= self._fetch_strikes()
        if changed:
            self.changed.emit()

    def source_of(self, tap: str) -> str:
        """The tap to read for `tap`: with no room, only the dry one is analysed."""
        return tap if self.instrument.engine.room else "dry"

    def select(self, strike: HeardStrike) -> None:
        self.strike = strike
        self.changed.emit()

    def rejudge(self, strike: HeardStrike) -> None:
        """Give a strike the verdicts of the present model, as after a correction."""
        model = self.instrument.model
        for impact in filter(None, (strike.dry, strike.room)):
            verdict = model.judge(impact.recording, impact.room)
            judged = replace(impact, material=verdict, position=model.position(verdict))
            self.instrument.history.add_impact(judged, strike.room_name)
        latest = {each.strike_id: each for each in self.instrument.history.strikes()}
        self.strikes = [latest.get(each.strike_id, each) for each in self.strikes]
        self.select(latest.get(strike.strike_id, strike))

    def play(self, sound: Sound, direct: bool = True) -> None:
        """Play a replay in place of the one before. A `direct` one passes by the room and the analysis."""
        if self._clip is not None:
            self.instrument.engine.stop(self._clip)
        self._clip = self.instrument.engine.play(sound, direct=direct)

    def step(self, by: int) -> None:
        """Select an earlier or a later strike."""
        if self.strike is not None:
            self.select(self.strikes[min(max(self.index + by, 0), len(self.strikes) - 1)])

    @property
    def index(self) -> int:
        """Where the selected strike is among `strikes`."""
        return next(index for index, strike in enumerate(self.strikes) if strike is self.strike)

    def _listening_now(self) -> Listening:
        engine = self.instrument.engine
        if not self.instrument.history.now_s:
            return "nothing yet"
        return "microphone" if engine.source == "mic" and engine.stream and engine.stream.input else "pads"

    def _advance_clock(self) -> None:
        """Scroll at the pace of the wall clock, which is smooth, and lean towards the audio's."""
        ticked_s, analysed_s = time.monotonic(), self.instrument.history.now_s
        expected_s = self.now_s + ticked_s - self._ticked_s
        error_s = analysed_s - LAG_S - expected_s
        self.now_s = min(expected_s + error_s * (CATCH_UP if abs(error_s) < JUMP_S else 1), analysed_s)
        self._ticked_s = ticked_s

    def _fetch_strikes(self) -> bool:
        if not self._stale:
            return False
        self._stale = False
        earlier, self.strikes = self.strikes, self.instrument.history.strikes()
        by_id = {strike.strike_id: strike for strike in self.strikes}
        newest = self.strikes[-1] if self.strikes else None
        if self.strike is None or newest is None or newest.strike_id != earlier[-1].strike_id:
            self.strike = newest
        else:
            self.strike = by_id.get(self.strike.strike_id, newest)
        return True
