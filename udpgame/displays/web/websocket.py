"""One WebSocket: input goes to its session, and frames go back as fast as the visitor can take them.

Besides the fields in frames.py, a message to the page may have these:

    session    in the first message: "resumed" if the tab has its session back, and otherwise "new"
    place      where the visitor is now, with the link to it and that link's QR code
    end        the session is over, and the page must not reconnect: the lines to show
"""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import segno
from aiohttp import WSMsgType, web

from udpgame.app.content import GameContent
from udpgame.app.interface import Page
from udpgame.app.link import round_trip_span
from udpgame.displays.web.frames import Frame, FrameEncoder, dumps
from udpgame.displays.web.send_window import SendWindow
from udpgame.displays.web.session import Place, WebSession
from udpgame.games import Line
from udpgame.protocol.token_bucket import TokenBucket

MAX_MESSAGE_BYTES = 4096
MESSAGES_PER_SECOND = 200
"""A page acknowledges up to 60 frames a second, and a held key repeats about 30 times."""
MESSAGE_BURST = 500
"""Enough for all that was typed while the link was stalled."""
SHORTEST_FRAME_SECONDS = 1 / 60
CPU_SHARE = 0.1
"""The most of the core that one visitor's frames may take. Costly frames come less often."""
HEARTBEAT_SECONDS = 1.0
"""A frame is sent this often even if it is empty, so that each end can tell that the other has gone."""


class VisitorSocket:
    def __init__(self, websocket: web.WebSocketResponse, session: WebSession, site_link: str) -> None:
        self._websocket = websocket
        self._session = session
        self._browser = session.browser
        self._site_link = site_link
        self._loop = asyncio.get_running_loop()
        self._closed: asyncio.Future[list[str] | None] = self._loop.create_future()
        self._window = SendWindow()
        self._acknowledged = asyncio.Event()
        self._encoder = FrameEncoder()
        self._page: Page[Any] | None = None
        self._place: Place | None = None
        self._status: Line = ()
        self._heartbeat_due = True
        self._frame: Frame = {}

    async def serve(self, resumed: bool) -> list[str] | None:
        """Returns the last lines for the visitor, or None if the page may reconnect."""
        self._session.close_socket(["This game has moved to another tab."])
        self._session.close_socket = self._close
        self._session.heard_at = self._loop.time()
        self._browser.keyboard.release_all()
        self._frame["session"] = "resumed" if resumed else "new"
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(work) for work in (self._receive(), self._send(), self._keep_alive())]
            last_lines = await self._closed
            for task in tasks:
                task.cancel()
        if self._session.close_socket == self._close:
            self._browser.keyboard.release_all()
        return last_lines

    def _close(self, last_lines: list[str] | None = None) -> None:
        if not self._closed.done():
            self._closed.set_result(last_lines)

    async def _receive(self) -> None:
        limit = TokenBucket(MESSAGES_PER_SECOND, MESSAGE_BURST)
        try:
            async for message in self._websocket:
                self._session.heard_at = now = self._loop.time()
                if not limit.take(now):
                    raise ValueError(f"more than {MESSAGES_PER_SECOND} messages a second")
                if message.type is WSMsgType.TEXT:
                    self._handle_untrusted(message.data, now)
                elif message.type is WSMsgType.PING:
                    await self._websocket.pong(message.data)
                elif message.type is WSMsgType.BINARY:
                    raise ValueError("a message that is not text")
        except (ValueError, RecursionError) as error:
            self._session.stop()
            self._close([f"The server refused this page's input: {error}."])
        except ConnectionError:
            pass
        self._close()

    def _handle_untrusted(self, text: str, now: float) -> None:
        if text == "ack":
            self._window.acknowledged(now)
            self._acknowledged.set()
        else:
            self._session.active_at = now
            self._browser.handle_untrusted(json.loads(text))

    async def _send(self) -> None:
        due_at = 0.0
        with suppress(ConnectionError):
            while True:
                await self._browser.changed.wait()
                await asyncio.sleep(due_at - self._loop.time())  # Even if it is due, others get a turn.
                while not self._window.is_open:
                    self._acknowledged.clear()
                    await self._acknowledged.wait()
                cpu = time.thread_time()
                frame = self._next_frame()
                seconds = (time.thread_time() - cpu) / CPU_SHARE
                if frame or self._heartbeat_due:
                    self._heartbeat_due, seconds = False, max(seconds, SHORTEST_FRAME_SECONDS)
                    self._window.sent(self._loop.time())
                    await self._websocket.send_str(dumps(frame))
                due_at = self._loop.time() + seconds
        self._close()

    async def _keep_alive(self) -> None:
        while True:
            if (round_trip := self._window.round_trip) is not None:
                self._status = (round_trip_span(round_trip),)
            self._heartbeat_due = True
            self._browser.redraw()
            await asyncio.sleep(HEARTBEAT_SECONDS)

    def _next_frame(self) -> Frame:
        self._browser.start_frame()
        self._browser.dispatch(self._add_content)
        if (place := self._session.place) and place != self._place:
            self._place, link = place, self._site_link + place.query
            self._frame["place"] = {**place._asdict(), "link": link, "qr": qr_rows(link)}
        frame, self._frame = self._frame, {}
        return frame

    def _add_content(self, page: Page[Any]) -> None:
        if page is not self._page:
            self._page, self._encoder = page, FrameEncoder()
        content = page.content()
        if isinstance(content, GameContent) and page.in_game:
            # The application measures only the UDP hop, which is inside this machine.
            content = replace(content, hud=replace(content.hud, status=self._status))
        self._frame |= self._encoder.encode(content)


@lru_cache(maxsize=256)
def qr_rows(link: str) -> list[str]:
    """A QR code as rows of 0 and 1, where 1 is dark."""
    return ["".join(map(str, row)) for row in segno.make_qr(link, error="m").matrix]
