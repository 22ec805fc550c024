"""The server that phones talk to: a page and a socket, both behind the join code. It only takes votes."""

import asyncio
import contextlib
import hashlib
import logging
import re
import secrets
import socket
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from typing import Any

from aiohttp import WSCloseCode, WSMsgType, web
from aiohttp.http import HttpProcessingError
from pydantic import BaseModel, ConfigDict, ValidationError

from taptone.study.classroom import limits
from taptone.study.classroom.addresses import BACKLOG
from taptone.study.classroom.page import phone_page
from taptone.study.classroom.state import Classroom, Receipt, Vote
from taptone.study.classroom.view import View

COOKIE = "taptone-phone"
COOKIE_LIFE_S = 7 * 24 * 3600
TOKEN = re.compile(r"[0-9a-f]{32}")
HOST = re.compile(r"[\w.:\[\]-]+", re.ASCII)
HEARTBEAT_S = 20.0
FAREWELL_S = 0.5

_log = logging.getLogger(__name__)
# A browser that tries https:// first is no fault of ours, and needs no traceback in the teacher's terminal.
_log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))


class Refusal(IntEnum):
    """Close codes after which the page does not reconnect by itself."""

    REPLACED = 4001
    NO_COOKIE = 4002
    FULL = 4003


class Ballot(BaseModel):
    """The only thing that a phone can say."""

    model_config = ConfigDict(extra="forbid", strict=True)

    question: int
    response: str


@dataclass
class _Line:
    """One phone's connection."""

    socket: web.WebSocketResponse
    is_stale: asyncio.Event = field(default_factory=asyncio.Event)


class Server:
    """Serves a class from a listening socket, on a thread of its own, until it is closed."""

    def __init__(self, classroom: Classroom, listener: socket.socket) -> None:
        self._classroom = classroom
        self._lines: dict[str, _Line] = {}
        self._votes: asyncio.Queue[tuple[Vote, asyncio.Future[Receipt]]] = asyncio.Queue()
        self._closing = asyncio.Event()
        self._allowance = lru_cache(maxsize=4096)(lambda _who, rate: limits.Allowance(*rate))
        self._announced = self._public(classroom.view)
        limits.allow_enough_sockets()
        started: Future[asyncio.AbstractEventLoop] = Future()
        self._thread = threading.Thread(
            target=self._run, args=(listener, started), name="taptone-class", daemon=True
        )
        self._thread.start()
        self._loop = started.result()
        classroom.watchers.append(self._on_change)

    @property
    def phones(self) -> int:
        """How many are connected."""
        return len(self._lines)

    def close(self) -> None:
        """Block until the port is free."""
        self._classroom.watchers.remove(self._on_change)
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def _run(self, listener: socket.socket, started: Future[asyncio.AbstractEventLoop]) -> None:
        try:
            asyncio.run(self._serve(listener, started))
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    async def _serve(self, listener: socket.socket, started: Future[asyncio.AbstractEventLoop]) -> None:
        loop = asyncio.get_running_loop()
        server = web.Server(
            self._handle,
            handler_cancellation=True,
            access_log=None,
            logger=_log,
            auto_decompress=False,
            lingering_time=0,
            max_line_size=limits.LONGEST_HEADER_BYTES,
            max_field_size=limits.LONGEST_HEADER_BYTES,
        )
        self._doorway = limits.Doorway(server)
        listening = await loop.create_server(self._doorway, sock=listener, backlog=BACKLOG)
        saving = asyncio.create_task(self._save_votes())
        started.set_result(loop)
        await self._closing.wait()
        listening.close()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(FAREWELL_S):
                await asyncio.gather(*(self._say_goodbye(*line) for line in self._lines.items()))
        saving.cancel()
        for connection in server.connections:
            if connection.transport:
                connection.transport.abort()
        await server.shutdown(FAREWELL_S)

    # Requests

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        code, _, rest = request.path.strip("/").partition("/")
        if not secrets.compare_digest(ascii(code.upper()), ascii(self._classroom.join_code)):
            await asyncio.sleep(limits.WRONG_CODE_DELAY_S)
            return _refusal(404, "Check the link against the one on the projector.")
        token = request.cookies.get(COOKIE, "")
        phone = hashlib.sha256(token.encode()).hexdigest()[:32] if TOKEN.fullmatch(token) else ""
        is_known = phone in self._classroom.participants
        who = (phone, limits.PHONE_RATE) if is_known else (request.remote, limits.ADDRESS_RATE)
        if not self._allowance(*who).spend():
            return _refusal(429, "Too many requests. Wait a moment, then reload.")
        if request.body_exists:
            return _refusal(413, "Nothing can be sent here.")
        if (
            request.method not in ("GET", "HEAD")
            or rest not in ("", "socket")
            or not HOST.fullmatch(request.host)
        ):
            return _refusal(404, "There is nothing here.")
        if rest:
            return await self._connect(request, phone)
        text, headers = phone_page(request.host)
        page = web.Response(text=text, content_type="text/html", headers=headers)
        token = token if phone else secrets.token_hex(16)
        page.set_cookie(COOKIE, token, max_age=COOKIE_LIFE_S, httponly=True, samesite="Lax")
        return page

    async def _connect(self, request: web.BaseRequest, phone: str) -> web.StreamResponse:
        if request.headers.get("Origin", f"http://{request.host}") != f"http://{request.host}":
            return _refusal(403, "Only the class's own page may vote.")
        line = _Line(
            web.WebSocketResponse(
                timeout=FAREWELL_S,
                autoping=False,  # so that pings count against the rate too
                heartbeat=HEARTBEAT_S,
                compress=False,
                max_msg_size=limits.LONGEST_MESSAGE_BYTES,
            )
        )
        await line.socket.prepare(request)
        if not phone or (phone not in self._lines and self.phones >= limits.MOST_PHONES):
            await line.socket.close(code=Refusal.FULL if phone else Refusal.NO_COOKIE)
            return line.socket
        self._doorway.admit(request.protocol)
        earlier, self._lines[phone] = self._lines.get(phone), line
        informing = asyncio.create_task(self._keep_informed(phone, line))
        try:
            if earlier:
                await earlier.socket.close(code=Refusal.REPLACED)
            await self._take_votes(phone, line)
        finally:
            informing.cancel()
            if self._lines.get(phone) is line:
                del self._lines[phone]
        return line.socket

    # Votes

    async def _take_votes(self, phone: str, line: _Line) -> None:
        allowance = limits.Allowance(*limits.PHONE_RATE)
        async for message in line.socket:
            if not allowance.spend():
                break
            if message.type is WSMsgType.PONG:
                continue
            try:
                ballot = Ballot.model_validate_json(message.data if message.type is WSMsgType.TEXT else "")
            except ValidationError:
                break
            receipt: asyncio.Future[Receipt] = self._loop.create_future()
            self._votes.put_nowait((Vote(phone, ballot.question, ballot.response, time.monotonic()), receipt))
            await self._tell(phone, line, receipt=await receipt)
        await line.socket.close(code=WSCloseCode.POLICY_VIOLATION)

    async def _save_votes(self) -> None:
        """Votes that come during one write share the next, so a whole class waits for only a few."""
        while True:
            batch = [await self._votes.get()]
            batch += [self._votes.get_nowait() for _ in range(self._votes.qsize())]
            receipts = await asyncio.to_thread(self._classroom.record, [vote for vote, _ in batch])
            for (_, waiting), receipt in zip(batch, receipts, strict=True):
                if not waiting.cancelled():
                    waiting.set_result(receipt)

    # News

    def _on_change(self, view: View) -> None:
        if (public := self._public(view)) != self._announced:
            self._announced = public
            self._loop.call_soon_threadsafe(self._announce)

    @staticmethod
    def _public(view: View) -> dict[str, Any]:
        return view.for_phone("")

    def _announce(self) -> None:
        for line in self._lines.values():
            line.is_stale.set()

    async def _keep_informed(self, phone: str, line: _Line) -> None:
        """Only the latest view is sent, so a slow phone delays nobody and builds no queue."""
        while True:
            await self._tell(phone, line)
            await line.is_stale.wait()
            line.is_stale.clear()

    async def _tell(self, phone: str, line: _Line, **extra: object) -> None:
        view = self._classroom.view.for_phone(self._classroom.participants.get(phone, ""))
        with contextlib.suppress(ConnectionError):
            await line.socket.send_json(view | extra)

    async def _say_goodbye(self, phone: str, line: _Line) -> None:
        await self._tell(phone, line)
        await line.socket.close(code=WSCloseCode.GOING_AWAY)


def _refusal(status: int, text: str) -> web.Response:
    response = web.Response(status=status, text=text)
    response.force_close()
    return response
