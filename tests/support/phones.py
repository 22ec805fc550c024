"""Simulated phones, which speak to a class's server as its page does."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager

import aiohttp

PATIENCE_S = 30


class Phone:
    """`view` is the last thing that it was sent, and `received` is everything."""

    def __init__(self, url, browser):
        self.url, self.browser = url, browser
        self.received = []

    @property
    def view(self):
        return self.received[-1]

    async def join(self):
        """Load the page and connect; or reload."""
        async with self.browser.get(self.url, raise_for_status=True) as page:
            await page.read()
        self.socket = await self.browser.ws_connect(f"{self.url}/socket")
        return await self.receive()

    async def receive(self):
        self.received.append(await self.socket.receive_json(timeout=PATIENCE_S))
        return self.view

    async def until(self, **fields):
        while not fields.items() <= self.view.items():
            await self.receive()
        return self.view

    async def vote(self, response, question=None):
        """Returns the receipt."""
        await self.socket.send_json({"question": question or self.view["question"], "response": response})
        while "receipt" not in await self.receive():
            pass
        return self.view["receipt"]

    async def close_code(self):
        while not self.socket.closed:
            await self.socket.receive(timeout=PATIENCE_S)
        return self.socket.close_code


@asynccontextmanager
async def joined(url, count):
    """Phones that all join at once, from one address."""
    async with AsyncExitStack() as browsers:
        phones = []
        for _ in range(count):
            browser = aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True))
            phones.append(Phone(url, await browsers.enter_async_context(browser)))
        await asyncio.gather(*(phone.join() for phone in phones))
        yield phones
