"""The web server: it serves the page's files, and gives each WebSocket a session."""

import asyncio
import logging
import socket
from contextlib import ExitStack, suppress
from hashlib import blake2s

from aiohttp import WSMsgType, web
from aiohttp.http import HttpProcessingError

from udpgame.app.text import sentence
from udpgame.displays.web.assets import ICON, PAGE_FOLDER, describe_game
from udpgame.displays.web.connections import REQUEST_SECONDS, LimitedServer
from udpgame.displays.web.frames import dumps
from udpgame.displays.web.hello import parse_hello_untrusted
from udpgame.displays.web.session import Timeouts
from udpgame.displays.web.site import Site
from udpgame.displays.web.visitors import Visitors
from udpgame.displays.web.websocket import MAX_MESSAGE_BYTES, VisitorSocket
from udpgame.games.registry import game_names
from udpgame.protocol.hosts import host_of
from udpgame.server.addresses import HostBuckets
from udpgame.tcp.connection import Disconnect
from udpgame.tcp.server import ServiceConfig

REQUESTS_PER_SECOND = 100
REQUEST_BURST = 2500
"""Enough for a class behind one router to load the page at the same moment."""
CLOSING_SECONDS = 0.25
"""Leaving a game takes one round trip on loopback, and the daemon does not wait long for this process."""
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # The browser asks whether its copy is current, so an upgrade shows at once.
    "Server": "udpgame",
}
UNKNOWN_HOST = (
    "This server has not been told that it has this name. Use its IP address, or ask whoever runs it to add "
    "--web-url with this page's address."
)


async def serve(config: ServiceConfig, site: Site, timeouts: Timeouts | None = None) -> None:
    """Runs until it is cancelled."""
    # aiohttp logs a traceback for each malformed request, with which anybody could fill the server's log.
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    logging.getLogger("aiohttp.websocket").setLevel(logging.ERROR)
    visitors = Visitors(config, timeouts or Timeouts())
    server = LimitedServer(RequestHandler(site, visitors).handle, site, config.pending_per_address)
    try:
        with ExitStack() as stack:
            for sock in config.listeners:
                listening = await asyncio.get_running_loop().create_server(
                    server, sock=sock, backlog=socket.SOMAXCONN
                )
                stack.callback(listening.close)
            await asyncio.Future()
    finally:
        await visitors.stop_all(CLOSING_SECONDS)


class RequestHandler:
    def __init__(self, site: Site, visitors: Visitors) -> None:
        self._site = site
        self._visitors = visitors
        self._files = _load_files()
        self._requests = HostBuckets(REQUESTS_PER_SECOND, REQUEST_BURST)

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        try:
            ip = self._site.visitor_address(
                request.remote or "", request.headers.getall("X-Forwarded-For", ())
            )
            host = host_of(ip)
        except ValueError:
            return _refuse(400, "The proxy's X-Forwarded-For header does not end with an IP address.")
        if not self._requests.take(host, asyncio.get_running_loop().time()):
            return _refuse(429, "Your address has made too many requests. Wait a few seconds.")
        if not self._site.knows_host(request.headers.get("Host", "")):
            return _refuse(403, UNKNOWN_HOST)
        if request.method not in ("GET", "HEAD"):
            return _refuse(405, "Only GET and HEAD are allowed.")
        if request.path == "/socket":
            return await self._serve_socket(request, ip)
        if request.path not in self._files:
            return _refuse(404, "There is no such page.")
        media_type, body, tag = self._files[request.path]
        headers = {**HEADERS, "ETag": tag}
        if request.headers.get("If-None-Match") == tag:
            return web.Response(status=304, headers=headers)
        return web.Response(body=body, content_type=media_type, charset="utf-8", headers=headers)

    async def _serve_socket(self, request: web.BaseRequest, ip: str) -> web.StreamResponse:
        origin = request.headers.get("Origin", "")
        if not self._site.allows_origin(origin, request.host):
            return _refuse(403, "Only this server's own page may connect.")
        # No compression: its ratio could reveal a secret in the same stream as other people's chat.
        websocket = web.WebSocketResponse(
            compress=False, autoping=False, max_msg_size=MAX_MESSAGE_BYTES, timeout=CLOSING_SECONDS
        )
        if not websocket.can_prepare(request):
            return _refuse(400, "This address is for a WebSocket.")
        with suppress(ConnectionError, TimeoutError):
            await websocket.prepare(request)
            last_lines = await self._run_session(websocket, ip, origin)
            async with asyncio.timeout(REQUEST_SECONDS):
                if last_lines is not None:
                    await websocket.send_str(dumps({"end": last_lines}))
                await websocket.close()
        if request.transport:
            request.transport.abort()  # Closing would wait for a peer that has stopped reading.
        return websocket

    async def _run_session(self, websocket: web.WebSocketResponse, ip: str, origin: str) -> list[str] | None:
        first = await websocket.receive(REQUEST_SECONDS)
        if first.type is not WSMsgType.TEXT:
            return None
        try:
            session, resumed = await self._visitors.session_for(ip, parse_hello_untrusted(first.data))
        except (ValueError, RecursionError):
            return ["The server did not understand this page. Reload it."]
        except Disconnect as refusal:
            return [sentence(str(refusal))]
        return await VisitorSocket(websocket, session, self._site.link(origin)).serve(resumed)


def _load_files() -> dict[str, tuple[str, bytes, str]]:
    """Each path's media type, content and ETag. No request ever reaches the file system."""
    files = {"/icon.png": ("image/png", ICON.read_bytes())}
    for path in PAGE_FOLDER.iterdir():
        if path.suffix in MEDIA_TYPES:
            files[f"/{path.name}".removesuffix("index.html")] = MEDIA_TYPES[path.suffix], path.read_bytes()
    for game in game_names():
        try:
            files[f"/games/{game}.json"] = "application/json", dumps(describe_game(game)).encode()
        except (ValueError, OSError) as error:
            logging.warning("%s", error)
    return {
        path: (media_type, body, f'"{blake2s(body, digest_size=8).hexdigest()}"')
        for path, (media_type, body) in files.items()
    }


def _refuse(status: int, reason: str) -> web.Response:
    response = web.Response(status=status, text=reason, headers=HEADERS)
    response.force_close()
    return response


def _is_our_fault(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError | ConnectionError))
