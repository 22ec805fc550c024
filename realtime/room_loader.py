"""Loads rooms off the caller's thread, at the stream's rate, and hands them to the audio process."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from taptone.dsp.audio import ANALYSIS_RATE
from taptone.dsp.errors import TaptoneError, explain
from taptone.presets.rooms.library import Room, load_room
from taptone.realtime.events import Event, Notice, RoomChanged
from taptone.realtime.session import Session, SessionEnded

RoomName = str | Path | None


class RoomLoader:
    """All its work is done in order on one thread. When requests pile up, only the latest is loaded."""

    def __init__(self, publish: Callable[[Event], None]) -> None:
        self.room: Room | None = None
        self.name: RoomName = None
        """What was asked for last, unless that failed to load."""
        self.raw = False
        self._loaded: tuple[RoomName, bool] = None, False
        self._publish = publish
        self._session: Session | None = None
        self._latest: Future[Room | None] | None = None
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="taptone-rooms")

    def choose(self, name: RoomName, raw: bool) -> Future[Room | None]:
        """The future gives the room once it is audible. One that is overtaken gives the room in use."""
        outcome: Future[Room | None] = Future()
        self.name, self.raw, self._latest = name, raw, outcome
        self._worker.submit(self._change, name, raw, outcome)
        return outcome

    def attach(self, session: Session) -> None:
        """Give a new session the room, loading it again if the rate has changed. Blocks until it is sent."""
        self._worker.submit(self._attach, session).result()

    def announce(self) -> None:
        room = self.room
        self._publish(RoomChanged(room.name, room.notes) if room else RoomChanged(None))

    def _attach(self, session: Session) -> None:
        self._session = session
        if self.room and self.room.sample_rate != session.stream.sample_rate:
            try:
                self.room = self._load(*self._loaded)
            except (TaptoneError, OSError) as error:
                self._publish(Notice(explain(error), "error", "room"))
                self.room, self.name, self._loaded = None, None, (None, False)
        if self.room:
            session.request("set_room", self.room.response)

    def _load(self, name: RoomName, raw: bool) -> Room | None:
        sample_rate = self._session.stream.sample_rate if self._session else ANALYSIS_RATE
        return None if name is None else load_room(name, sample_rate, raw=raw)

    def _change(self, name: RoomName, raw: bool, outcome: Future[Room | None]) -> None:
        if outcome is not self._latest:
            outcome.set_result(self.room)
            return
        try:
            room = self._load(name, raw)
        except Exception as error:  # it belongs to whoever waits for the outcome
            self._fail(error, outcome)
            return
        self.room, self._loaded = room, (name, raw)
        if self._session is None:
            outcome.set_result(room)
        else:
            sent = self._session.request("set_room", room.response if room else None)
            sent.add_done_callback(lambda reply: self._finish(reply, room, outcome))

    def _finish(self, reply: Future[Any], room: Room | None, outcome: Future[Room | None]) -> None:
        error = reply.exception()
        if error and not isinstance(error, SessionEnded):  # the next session will be given the room
            self._fail(error, outcome)
            return
        if room is self.room:
            self.announce()
        outcome.set_result(room)

    def _fail(self, error: BaseException, outcome: Future[Room | None]) -> None:
        if outcome is self._latest:
            self.name, self.raw = self._loaded
        message = explain(error) if isinstance(error, TaptoneError | OSError) else repr(error)
        self._publish(Notice(message, "error", "room"))
        outcome.set_exception(error)
