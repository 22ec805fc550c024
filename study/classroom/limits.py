"""How much phones may ask of the server. A whole class may share one address, so none is ever banned."""

from __future__ import annotations

import asyncio
import contextlib
import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aiohttp import web

MOST_PHONES = 300  # connected at once
MOST_PARTICIPANTS = 1000  # in the life of a class
MOST_STRANGERS = 2 * MOST_PHONES  # connections that have yet to become a phone's socket
STRANGER_PATIENCE_S = 10.0
WRONG_CODE_DELAY_S = 1.0
LONGEST_MESSAGE_BYTES = 256
LONGEST_HEADER_BYTES = 4096

# As (at once, then a second). Phones that have not answered yet are known only by their address.
PHONE_RATE = (20, 5.0)
ADDRESS_RATE = (4 * MOST_PHONES, 100.0)


class Allowance:
    """A token bucket."""

    def __init__(self, burst: int, per_s: float) -> None:
        self._burst, self._per_s = burst, per_s
        self._left, self._counted_s = float(burst), time.monotonic()

    def spend(self) -> bool:
        now_s = time.monotonic()
        self._left = min(self._burst, self._left + self._per_s * (now_s - self._counted_s))
        self._counted_s = now_s
        if self._left < 1:
            return False
        self._left -= 1
        return True


class Doorway:
    """Makes each connection's protocol, and drops strangers who linger.

    When it is crowded the oldest goes, not the newest: idle connections cannot keep a phone out.
    """

    def __init__(self, server: web.Server) -> None:
        self._server = server
        self._strangers: dict[web.RequestHandler, asyncio.TimerHandle] = {}

    def __call__(self) -> web.RequestHandler:
        loop = asyncio.get_running_loop()
        if len(self._strangers) >= MOST_STRANGERS:
            self._forget(oldest := next(iter(self._strangers)))
            loop.call_soon(self._drop, oldest)  # In a rush, it has no transport yet.
        handler = self._server()
        self._strangers[handler] = loop.call_later(STRANGER_PATIENCE_S, self._drop, handler)
        return handler

    def admit(self, handler: web.RequestHandler) -> None:
        self._forget(handler)

    def _forget(self, handler: web.RequestHandler) -> None:
        if timer := self._strangers.pop(handler, None):
            timer.cancel()

    def _drop(self, handler: web.RequestHandler) -> None:
        self._forget(handler)
        if handler.transport:
            handler.transport.abort()


def allow_enough_sockets() -> None:
    """macOS starts a program with room for only 256 open files."""
    if sys.platform != "win32":
        import resource

        wanted = 2 * (MOST_PHONES + MOST_STRANGERS)
        allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < wanted:
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
