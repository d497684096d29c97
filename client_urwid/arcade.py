"""From page to page: the lobby, a game, the rematch. It touches no file, and no server but the one given."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import replace

from client_urwid.menus.entries import Place
from client_urwid.menus.forms import ask_name, ask_room, ask_secret, wait
from client_urwid.menus.lobby import Lobby
from client_urwid.parting import Parting
from client_urwid.play.live import LivePage
from client_urwid.screen.terminal import Interrupted, Terminal
from client_urwid.seat import Dial, Seat
from udpgame import ConnectError, Connection, Goodbye
from udpgame.displays.text import ALARM, BOLD
from udpgame.games import Line, Span
from udpgame.games.registry import DEFAULT_GAME, find_game
from udpgame.server.rooms import MAIN

SECRET_ATTEMPTS = 3


class Arcade:
    """One player's stay at one server. Its coroutines raise ConnectError if they cannot go on."""

    def __init__(self, terminal: Terminal, dial: Dial, seat: Seat, invitation: str = "") -> None:
        self.terminal = terminal
        self.seat = seat
        self.parting = Parting()
        """What to print about the last game, once the terminal is restored."""
        self._dial = dial
        self._invitation = invitation

    async def play(self, seat: Seat) -> Goodbye | None:
        """Play or watch until the player has had enough. None if they gave up before joining."""
        goodbye, again = None, True
        with suppress(Interrupted):
            while again:
                async with self._connect(seat) as connection:
                    has_tally = seat.room.casefold() not in ("", MAIN)
                    again = await LivePage(self.terminal, connection, has_tally, self._invitation).run()
                    goodbye = connection.goodbye
                    self.parting = Parting.after(goodbye, played=seat.role == "play")
                # The room may be gone by the rematch, and must then reopen with the same game.
                seat = replace(seat, game=connection.game.name)
        return goodbye

    async def lobby(self, title: str, solo: bool = False, remember: Callable[[str], object] = str) -> None:
        """Go between the front page and games until the player quits. `remember` is given each new name."""
        place = Place(self.seat.game or DEFAULT_GAME, "" if solo else self.seat.room or MAIN)
        news: Line = ()
        with suppress(Interrupted):
            while not self.terminal.interrupted:
                name = self.seat.name
                async with self._connect(replace(self.seat, role="browse", game="", room="")) as browsing:
                    page = Lobby(self.terminal, browsing, title, name, news, place, solo)
                    verb, place = await page.run()
                bots, news = find_game(place.game).solo_fillers if solo else None, ()
                if verb == "name":
                    self.seat = replace(self.seat, name=await ask_name(self.terminal, name))
                    remember(self.seat.name)
                    continue
                if verb == "create":
                    if not (wanted := await ask_room(self.terminal, page.games, place.game)):
                        continue
                    room, game, bots = wanted
                    place = Place(game, room)
                chosen = replace(self.seat, game=place.game, room=place.room, bots=bots)
                try:
                    goodbye = await self.play(replace(chosen, role="watch" if verb == "watch" else "play"))
                except ConnectError as error:
                    news = (Span(str(error), ALARM),)
                    continue
                if goodbye and (
                    self.parting.failure or (goodbye.reason == "shutdown" and not goodbye.detail)
                ):
                    return
                news = (Span("  ".join(self.parting.lines) if goodbye else "", BOLD),)

    @contextmanager
    def ending(self) -> Iterator[None]:
        """However the stay ends, `parting` says so, and keeps the last score."""
        try:
            yield
        except Interrupted:
            pass
        except ConnectError as error:
            self.parting = replace(self.parting, failure=str(error))

    async def ask_secret(self) -> None:
        """Ask for the secret, if the server turns out to have one."""
        for attempt in range(SECRET_ATTEMPTS + 1):
            try:
                async with self._connect(replace(self.seat, role="browse")):
                    return
            except ConnectError as error:
                if error.code != "secret":
                    raise
            if attempt < SECRET_ATTEMPTS:
                secret = await ask_secret(self.terminal, was_wrong=attempt > 0)
                self.seat = replace(self.seat, secret=secret)
        raise ConnectError("that is not the secret; ask whoever runs the server", "secret")

    @asynccontextmanager
    async def _connect(self, seat: Seat) -> AsyncIterator[Connection]:
        async with AsyncExitStack() as stack:
            joining = stack.enter_async_context(seat.take(self._dial))
            yield await wait(self.terminal, joining, "Calling the server")


async def visit(terminal: Terminal, dial: Dial, *, name: str = "guest", title: str = "") -> str:
    """A guest's whole stay: the secret if there is one, a name, then the lobby. Returns the parting lines."""
    arcade = Arcade(terminal, dial, Seat())
    with arcade.ending():
        await arcade.ask_secret()
        arcade.seat = replace(arcade.seat, name=await ask_name(terminal, name))
        await arcade.lobby(title)
    return "".join(f"{line}\n" for line in [arcade.parting.failure, *arcade.parting.lines] if line)
