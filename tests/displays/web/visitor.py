"""A stand-in for the page, which speaks to the web server's WebSocket without a browser."""

import asyncio
import json
import secrets
from contextlib import asynccontextmanager

import aiohttp

from tests.real_server import MAX_WAIT


class Screen:
    """Frames, decoded as page/state.js does."""

    def __init__(self):
        self.parts, self.entities = {}, {}

    def apply(self, frame):
        if "start" in frame:
            self.parts = {name: self.parts[name] for name in ("session", "place") if name in self.parts}
            self.entities = {}
        for name, value in frame.items():
            if name in ("game", "scene", "hud", "menu", "form"):
                self.parts.setdefault(name, {}).update(value)
            elif name not in ("entities", "order"):
                self.parts[name] = value
        for number, x, y, *look in frame.get("entities", ()):
            self.entities[number] = (x, y, *(look or self.entities[number][2:]))
        self.entities = {number: self.entities[number] for number in frame.get("order", self.entities)}


class Visitor(Screen):
    def __init__(self, websocket, hello):
        super().__init__()
        self.websocket, self.hello = websocket, hello

    async def receive(self, acknowledge=True):
        """The next message as text, or None if the server has closed the WebSocket."""
        message = await self.websocket.receive()
        if message.type is not aiohttp.WSMsgType.TEXT:
            return None
        self.apply(json.loads(message.data))
        if acknowledge and "end" not in self.parts:
            await self.websocket.send_str("ack")
        return message.data

    async def until(self, wanted):
        condition = wanted if callable(wanted) else lambda: wanted in repr(self.parts)
        async with asyncio.timeout(MAX_WAIT):
            while not condition():
                assert await self.receive(), f"closed without {wanted!r}, at {self.parts}"

    async def until_closed(self):
        async with asyncio.timeout(MAX_WAIT):
            while await self.receive(acknowledge=False):
                pass

    async def send(self, *message):
        await self.websocket.send_json(message)

    async def tap(self, key):
        await self.send("down", "tap", key, "")
        await self.send("up", "tap")

    async def answer(self, prompt, text):
        await self.until(prompt)
        await self.send("fill", 0, text)
        await self.tap("enter")


@asynccontextmanager
async def visitor(port, headers=None, **hello):
    """Unless `resume` is false, it has a name already and is not asked for one."""
    tokens = {"session": secrets.token_hex(), "identity": secrets.token_hex()}
    hello = {**tokens, "name": "ada", "resume": True, **hello}
    origin = f"http://127.0.0.1:{port}"
    async with (
        aiohttp.ClientSession() as http,
        http.ws_connect(f"{origin}/socket", origin=origin, headers=headers, autoping=False) as websocket,
    ):
        await websocket.send_json(hello)
        yield Visitor(websocket, hello)
