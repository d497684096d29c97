"""The order of the pages: the lobby, a game, a rematch. It opens no file, and reaches only one server."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace

from udpgame.app.chat import Chat
from udpgame.app.forms import ask_name, ask_password, ask_room, ask_secret, ask_to_retry, wait_for
from udpgame.app.interface import Display, Interrupted
from udpgame.app.joining import Connector, JoinOptions
from udpgame.app.listed_replay import ListedReplay
from udpgame.app.lobby import Choice, Destination, Lobby, LobbyState
from udpgame.app.replay_library import ReplayLibrary
from udpgame.app.room_view import RoomView
from udpgame.app.session import GameSession
from udpgame.app.summary import ExitSummary
from udpgame.app.text import ALARM, BOLD, WARNING
from udpgame.client.connection import Connection
from udpgame.client.events import ConnectError
from udpgame.client.identity import derive_identity, without_secret
from udpgame.games import Line, Span
from udpgame.games.registry import DEFAULT_GAME, find_game
from udpgame.protocol.handshake import MAIN_ROOM
from udpgame.protocol.messages import KICKED_TEXT, Goodbye
from udpgame.protocol.room_state import WRONG_PASSWORD

SECRET_ATTEMPTS = 3
RETRY_SECONDS = 1.0


class App:
    """One player at one server. Start it with `play`, `browse` or `welcome_guest`."""

    def __init__(
        self,
        display: Display,
        connector: Connector,
        options: JoinOptions,
        invitation: str = "",
        save_name: Callable[[str], object] = lambda name: None,
        predict: bool = True,
        replays: ReplayLibrary | None = None,
    ) -> None:
        self._display = display
        self._connector = connector
        self._options = options
        self._invitation = invitation
        """The command with which friends can join, if this player is the host."""
        self._save_name = save_name
        self._predict = predict
        self._replays = replays
        self._chat = Chat(display, _chat_key(options))
        self._summary = ExitSummary()
        self._has_connected = False
        self.on_join: Callable[[JoinOptions], object] = lambda options: None
        """Called each time that the player enters a game."""
        self.address_of: Callable[[str], str] = lambda room: ""
        """What a newcomer must type or open to join a room. The projector shows it."""
        self.server_host = ""
        """Empty if the application runs in one of the server's own processes."""
        self.projector = False
        """Whether a spectator starts in the projector's view."""

    async def play(self) -> ExitSummary:
        """Go straight to the game that the options name."""
        return await self._summarize(self._play(self._options))

    async def browse(self, server: str = "", solo: bool = False) -> ExitSummary:
        """Start in the lobby, and return to it after each game."""
        return await self._summarize(self._browse(server, solo))

    async def welcome_guest(self, server: str = "", ask_name: bool = True) -> ExitSummary:
        """For a player with no command line: ask for the secret and a name, then show the lobby.

        If the options name a game or a room, the player goes there first.
        """

        async def steps() -> None:
            await self._ask_secret()
            if ask_name:
                await self._ask_name()
            await self._browse(server, solo=False, join_first=bool(self._options.game or self._options.room))

        return await self._summarize(steps())

    async def _summarize(self, steps: Awaitable[object]) -> ExitSummary:
        """However the steps end, the summary keeps the last game's score."""
        try:
            with suppress(Interrupted):
                await steps
        except ConnectError as error:
            return replace(self._summary, failure=str(error))
        return self._summary

    async def _play(self, options: JoinOptions) -> Goodbye | None:
        """Play or watch, with rematches. Returns the last goodbye, or None if the player never joined."""
        goodbye, again = None, True
        room = RoomView(self.projector and options.role == "watch")
        with suppress(Interrupted):
            while again:
                try:
                    async with self._connect(options) as connection:
                        self.on_join(options)
                        again = await self._show_game(connection, room)
                except ConnectError as error:
                    if error.code == WRONG_PASSWORD:
                        if not (password := await ask_password(self._display, error)):
                            raise
                        options = replace(options, password=password)
                        continue
                    if goodbye and await ask_to_retry(self._display, error):
                        continue
                    raise
                if goodbye := connection.goodbye:
                    self._summary = ExitSummary.after(goodbye, played=options.role == "play")
                # The room may close before the rematch, and must then reopen with the same game.
                options = replace(options, game=connection.game.name)
        return goodbye

    async def _show_game(self, connection: Connection, room: RoomView) -> bool:
        """Returns whether the player wants a rematch. Each reconnection starts a new page."""
        reconnected = None
        while True:
            room.address = self.address_of(connection.welcome.room)
            session = GameSession(
                self._display, connection, self._invitation, self._predict, self._chat, room
            )
            if reconnected:
                session.reconnection.update(reconnected, session.now())
            again = await session.run()
            if not (reconnected := session.reconnected):
                return again

    async def _browse(self, server: str, solo: bool, join_first: bool = False) -> None:
        first = Destination(
            self._options.game or DEFAULT_GAME, "" if solo else self._options.room or MAIN_ROOM
        )
        lobby = LobbyState(server, first, solo)
        if solo:
            self._chat.key = ""
        while not self._display.interrupted:
            options = self._options if join_first else await self._choose_game(lobby)
            join_first = False
            if options:
                try:
                    goodbye = await self._play(options)
                except ConnectError as error:
                    lobby.message = (Span(str(error), ALARM),)
                    continue
                if goodbye and (self._summary.failure or _ends_visit(goodbye)):
                    return
                lobby.message = (Span("  ".join(self._summary.lines), BOLD),) if goodbye else ()

    async def _choose_game(self, lobby: LobbyState) -> JoinOptions | None:
        """None if the player did something else in the lobby, or went back from a form."""
        choice = await self._choose(lobby)
        lobby.message = ()
        if choice == "name":
            await self._ask_name()
            return None
        if choice != "create" and lobby.selected.replay:
            lobby.message = await self._watch_replay(lobby.replays[lobby.selected.replay])
            return None
        return await self._options_for(choice, lobby)

    async def _watch_replay(self, replay: ListedReplay) -> Line:
        """Returns the message for the lobby."""
        if not self._replays or (self.server_host and not self._replays.holds(replay.file)):
            return (Span(replay.where_to_watch(self.server_host), WARNING),)
        problem = await self._replays.watch(self._display, replay.file)
        return (Span(problem, ALARM),) if problem else ()

    async def _choose(self, lobby: LobbyState) -> Choice:
        """Show the lobby. If a server that has answered before refuses, offer to try again."""
        while True:
            try:
                async with self._connect(replace(self._options, role="browse", game="", room="")) as browsing:
                    return await Lobby(self._display, browsing, lobby, self._options.name, self._chat).run()
            except ConnectError as error:
                if str(error) == KICKED_TEXT or not (
                    lobby.games and await ask_to_retry(self._display, error)
                ):
                    raise

    async def _options_for(self, choice: Choice, lobby: LobbyState) -> JoinOptions | None:
        game, room, _ = lobby.selected
        bots = find_game(game).solo_fillers if lobby.solo else None
        if choice == "create":
            games = [str(row.get("name")) for row in lobby.games]
            if not (new_room := await ask_room(self._display, games, game)):
                return None
            room, game, bots = new_room
            lobby.selected = Destination(game, room)
        options = replace(self._options, game=game, room=room, bots=bots)
        return replace(options, role="watch" if choice == "watch" else "play")

    async def _ask_name(self) -> None:
        self._options = replace(self._options, name=await ask_name(self._display, self._options.name))
        self._save_name(self._options.name)
        self._chat.key = self._chat.key and _chat_key(self._options)

    async def _ask_secret(self) -> None:
        """Ask for the secret, if the server turns out to have one."""
        for attempt in range(SECRET_ATTEMPTS + 1):
            try:
                async with self._connect(replace(self._options, role="browse", game="", room="")):
                    return
            except ConnectError as error:
                if error.code != "secret":
                    raise
            if attempt < SECRET_ATTEMPTS:
                secret = await ask_secret(self._display, was_wrong=attempt > 0)
                self._options = replace(self._options, secret=secret)
        raise ConnectError("that is not the secret; ask whoever runs the server", "secret")

    @asynccontextmanager
    async def _connect(self, options: JoinOptions) -> AsyncIterator[Connection]:
        async with AsyncExitStack() as stack:
            joining = self._keep_trying(lambda: stack.enter_async_context(options.connect(self._connector)))
            if not (connection := await wait_for(self._display, joining, "Connecting to the server")):
                raise Interrupted
            self._has_connected = True
            yield connection

    async def _keep_trying(self, join: Callable[[], Awaitable[Connection]]) -> Connection:
        while True:
            try:
                return await join()
            except ConnectError as error:
                # A server that has never answered is more likely a wrong address than an outage.
                if not (self._has_connected and error.code == "silence"):
                    raise
            await asyncio.sleep(RETRY_SECONDS)


async def visit(
    display: Display,
    connector: Connector,
    *,
    name: str = "guest",
    title: str = "",
    remind: Callable[[str], object] = lambda text: None,
    replays: ReplayLibrary | None = None,
    address_of: Callable[[str], str] = lambda room: "",
) -> str:
    """Run the application for a guest, who is offered `name`. Returns the text to print afterwards.

    A guest has no file in which to keep an identity. So `remind` is given a line to print however the
    visit ends, which tells them how to come back as the same player.
    """
    secret = secrets.token_hex(8)

    def on_join(options: JoinOptions) -> None:
        shown, _, own_secret = options.name.partition("#")
        if options.role == "play" and options.room not in ("", MAIN_ROOM) and not own_secret:
            remind(f"To keep your standing, come back with the name {shown.strip()}#{secret}")

    app = App(display, connector, JoinOptions(name, identity=secret.encode()), replays=replays)
    app.on_join, app.address_of = on_join, address_of
    summary = await app.welcome_guest(title)
    return "".join(f"{line}\n" for line in [summary.failure, *summary.lines] if line)


def _chat_key(options: JoinOptions) -> str:
    """Without the secret in `name#secret`, which others could otherwise guess from the speaker."""
    return derive_identity(without_secret(options.name), options.identity)


def _ends_visit(goodbye: Goodbye) -> bool:
    """The server has stopped, or kicked this player. A shutdown with another detail concerns one room."""
    return goodbye.reason == "shutdown" and goodbye.detail in ("", KICKED_TEXT)
