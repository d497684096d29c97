"""Chat: who is listening in each room and in the lobby, what was said there lately, and the rate limits."""

import secrets
from collections import deque
from collections.abc import Mapping
from heapq import merge
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from udpgame.protocol.chat import OPERATOR, ChatLine, Listen, Say, clean_text, speaker_of
from udpgame.protocol.labels import Labels, person_label
from udpgame.protocol.token_bucket import TokenBucket
from udpgame.protocol.wire import Rejected
from udpgame.server.addresses import HostBuckets
from udpgame.server.connection import Connection, State
from udpgame.server.room import Room
from udpgame.server.rooms import Rooms

LINES_KEPT, KEPT_SECONDS = 32, 600
"""For a newcomer, and for a player who was between two connections."""
# Each limit is in lines a second, and in a burst.
SPEAKER_LIMIT = (0.5, 5)
HOST_LIMIT = (3, 20)
"""Joining again does not reset this one. It leaves room for a club behind one address."""
ROOM_LIMIT = (6, 30)
"""At this rate, a client that is silent for the usual timeout is still far from owing too many messages."""


class _Listener(NamedTuple):
    speaker: str
    label: str
    limit: TokenBucket


class _Said(NamedTuple):
    at: float
    line: ChatLine


class _Conversation:
    def __init__(self) -> None:
        self.listeners: WeakKeyDictionary[Connection, _Listener] = WeakKeyDictionary()
        self.said: deque[_Said] = deque(maxlen=LINES_KEPT)
        self.limit = TokenBucket(*ROOM_LIMIT)

    def free_label(self, name: str, speaker: str) -> str:
        present = (each for connection, each in self.listeners.items() if connection.state is State.OPEN)
        return Labels(each.label for each in present if each.speaker != speaker).take(person_label(name))


class Chat:
    """It holds rooms and connections weakly, so that nothing has to tell it when one has gone."""

    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms
        self._lobby = _Conversation()
        self._conversations: WeakKeyDictionary[Room, _Conversation] = WeakKeyDictionary()
        self._announcements: deque[_Said] = deque(maxlen=LINES_KEPT)
        self._host_limits = HostBuckets(*HOST_LIMIT)

    def listen_untrusted(self, connection: Connection, body: Mapping[str, Any], now: float) -> None:
        request, conversation = Listen.decode_untrusted(body), self._conversation_of(connection)
        if connection in conversation.listeners:
            return
        speaker = speaker_of(request.key)
        label = (
            connection.label
            if self._rooms.room_of(connection)
            else conversation.free_label(connection.name, speaker)
        )
        conversation.listeners[connection] = _Listener(speaker, label, TokenBucket(*SPEAKER_LIMIT))
        missed: list[ChatLine] = []
        for at, line in merge(conversation.said, self._announcements):
            if line.id == request.after:
                missed.clear()
            elif now - at < KEPT_SECONDS:
                missed.append(line._replace(age=int(now - at)))
        for line in missed:
            connection.send_message(line.encode(), now)

    def say_untrusted(self, connection: Connection, body: Mapping[str, Any], now: float) -> None:
        request, conversation = Say.decode_untrusted(body), self._conversation_of(connection)
        if not (sender := conversation.listeners.get(connection)):
            raise Rejected("kind")
        line = ChatLine(sender.speaker, request.number)
        if any(said.line[:2] == line[:2] for said in conversation.said):
            return  # It was said on an earlier connection, and this one has been sent it.
        try:
            if not sender.limit.take(now):
                raise ValueError("you are writing too fast")
            line = line._replace(name=sender.label, text=clean_text(request.text))
            if not (self._host_limits.take(connection.host, now) and conversation.limit.take(now)):
                raise ValueError("too many people are writing at once")
        except ValueError as error:
            connection.send_message(ChatLine(*line[:2], refusal=str(error)).encode(), now)
            return
        conversation.said.append(_Said(now, line))
        message = line.encode()
        for listener in conversation.listeners:
            listener.send_message(message, now)

    def announce(self, text: str, now: float) -> ChatLine:
        """Keep the operator's line for later listeners. Pass it to `deliver` for each present connection."""
        line = ChatLine(OPERATOR, secrets.randbits(32), text=clean_text(text))
        self._announcements.append(_Said(now, line))
        return line

    def deliver(self, announcement: ChatLine, connection: Connection, now: float) -> bool:
        """A player whose client has no chat gets it as a tell. Returns whether it could be sent."""
        if connection.state is not State.OPEN:
            return False
        if connection in self._conversation_of(connection).listeners:
            connection.send_message(announcement.encode(), now)
            return True
        if connection.player:
            connection.tells.add(f"Operator: {announcement.text}")
        return bool(connection.player)

    def _conversation_of(self, connection: Connection) -> _Conversation:
        if not (room := self._rooms.room_of(connection)):
            return self._lobby
        if room not in self._conversations:
            self._conversations[room] = _Conversation()
        return self._conversations[room]
