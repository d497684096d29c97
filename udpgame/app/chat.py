"""Chat, for the lobby and the games. It outlives each page, because every new life is a new connection."""

import asyncio
from contextlib import suppress

from udpgame.app.content import ChatContent, Hint
from udpgame.app.forms import TextInput
from udpgame.app.interface import Display
from udpgame.app.transcript import Transcript
from udpgame.client.connection import Connection
from udpgame.protocol.chat import MAX_TEXT, ChatLine, Listen, clean_text, speaker_of
from udpgame.protocol.labels import skeleton
from udpgame.protocol.reliable import MessageKind
from udpgame.protocol.wire import Rejected

SHOWN_SECONDS = 12.0
"""How long a line stays beside a game."""
ROOMS_KEPT = 16
SCROLLS = {"up": 1, "wheel up": 1, "page up": 5, "down": -1, "wheel down": -1, "page down": -5}
OPEN_HINTS: tuple[Hint, ...] = (("enter", "send"), ("tab", "close"), ("up", "earlier"), ("/mute", "NAME"))


class Chat:
    """A page passes its input here first, and runs `follow` as one of its tasks."""

    def __init__(self, display: Display, key: str = "") -> None:
        self.key = key
        """The secret from which the server derives this player's speaker. Without one there is no chat."""
        self._display = display
        self._connection: Connection | None = None
        self._available = False
        self._transcripts: dict[str, Transcript] = {}
        self._transcript = Transcript()
        self._muted: dict[str, str] = {}
        """The name of each muted speaker."""
        self._input: TextInput | None = None
        self._scrolled = 0
        self._just_opened = False
        self._keys_down: set[str] = set()
        """Those that went down for the chat. A game must not get their repeats or releases."""

    async def follow(self, connection: Connection) -> None:
        if not self.key:
            return
        self._connection = connection
        room = connection.welcome.room.casefold()
        transcript = self._transcripts[room] = self._transcripts.pop(room, Transcript())
        if len(self._transcripts) > ROOMS_KEPT:
            del self._transcripts[next(iter(self._transcripts))]
        if transcript is not self._transcript:
            self._transcript, self._input = transcript, None
        self.listen()
        async for message in connection.messages.receive(MessageKind.CHAT_LINE):
            with suppress(Rejected):
                transcript.add(ChatLine.decode_untrusted(message.body), speaker_of(self.key), _now())
                self._display.redraw()

    def listen(self) -> None:
        """Call this again if the client reconnects while `follow` runs."""
        if self._connection:
            send, transcript = self._connection.messages.send, self._transcript
            self._available = send(Listen(self.key, transcript.last_id).encode())
            transcript.drop_stale(_now())
            for say in transcript.unconfirmed:
                send(say.encode())
            self._display.redraw()

    def hints(self, playing: bool) -> list[Hint]:
        return [(_opening_key(playing), "chat")] if self._available else []

    def content(self, recent_only: bool) -> ChatContent | None:
        now = _now()
        entries = self._transcript.entries(self._muted, now)
        if self._input:
            self._scrolled = min(max(self._scrolled, 0), max(len(entries) - 1, 0))
            lines = tuple(entry.shown for entry in entries[: len(entries) - self._scrolled])
            return ChatContent(lines, self._input.field(), OPEN_HINTS)
        if recent_only and (entries := [entry for entry in entries if now < entry.at + SHOWN_SECONDS]):
            self._display.redraw(entries[0].at + SHOWN_SECONDS - now)
        return ChatContent(tuple(entry.shown for entry in entries)) if entries else None

    def press(self, key: str, repeat: bool, playing: bool) -> bool:
        """Returns whether the key was the chat's. The page must then ignore it."""
        if not repeat:
            self._just_opened = False
            self._keys_down.discard(key)
        if self._input:
            self._edit(self._input, key, repeat, playing)
        elif self._available and key == _opening_key(playing) and not repeat:
            self._input, self._scrolled, self._just_opened = TextInput("Say", longest=MAX_TEXT), 0, True
        else:
            return key in self._keys_down
        if self._display.reports_releases and not repeat:
            self._keys_down.add(key)
        return True

    def release(self, key: str) -> bool:
        """Returns whether the key was the chat's."""
        was_ours = key in self._keys_down
        self._keys_down.discard(key)
        return was_ours

    def type(self, text: str) -> None:
        # The key that opens the chat may also type a letter.
        if self._input and not (self._just_opened and len(text) == 1):
            self._input.type(text)

    def fill(self, text: str) -> None:
        if self._input:
            self._input.fill(text)

    def set_open(self, is_open: bool) -> None:
        if is_open != bool(self._input) and self._available:
            self._input, self._scrolled = TextInput("Say", longest=MAX_TEXT) if is_open else None, 0

    def _edit(self, line: TextInput, key: str, repeat: bool, playing: bool) -> None:
        if key in SCROLLS:
            self._scrolled += SCROLLS[key]
        elif repeat or key not in ("enter", "tab", "esc"):
            line.press(key)
        elif key != "enter" or not line.text.strip():
            self._input = None
        else:
            try:
                self._submit(line.text.strip())
            except ValueError as error:
                self._transcript.note(str(error), _now())
            else:  # A player needs the keys back. Anybody else probably has more to say.
                self._input = None if playing else TextInput("Say", longest=MAX_TEXT)
            self._scrolled = 0

    def _submit(self, text: str) -> None:
        command, _, name = text.partition(" ")
        if command.lower() == "/mute":
            self._mute(name.strip())
        elif command.lower() == "/unmute":
            self._unmute(name.strip())
        elif command.startswith("/") and command[1:].isalpha():
            raise ValueError("the commands are /mute NAME and /unmute NAME")
        else:
            say = self._transcript.write(clean_text(text), _now())
            if not (self._connection and self._connection.messages.send(say.encode())):
                self._transcript.note("it will be sent when you are back in the room", _now())

    def _mute(self, name: str) -> None:
        if not (line := self._transcript.last_line_of(name, speaker_of(self.key))):
            raise ValueError(f"nobody else{name and f' called {name}'} has said anything here")
        self._muted[line.speaker] = line.name
        self._transcript.note(f"you have muted {line.name}. To undo it: /unmute {line.name}", _now())

    def _unmute(self, name: str) -> None:
        """Without a name, everybody."""
        found = [speaker for speaker, muted in self._muted.items() if skeleton(name) in ("", skeleton(muted))]
        if not found:
            raise ValueError(f"you have muted nobody{name and f' called {name}'}")
        names = ", ".join(self._muted.pop(speaker) for speaker in found)
        self._transcript.note(f"you can hear {names} again", _now())


def _now() -> float:
    return asyncio.get_running_loop().time()


def _opening_key(playing: bool) -> str:
    """A game may use any letter, but never gets tab. Anywhere else tab is taken, and the letters are free."""
    return "tab" if playing else "t"
