"""What the people in a room may ask of it: a player to be ready or to pause, and the host to run it."""

from collections.abc import Mapping
from typing import Any

from udpgame.protocol.room_state import HostAction, HostRequest
from udpgame.protocol.wire import field
from udpgame.server.connection import Connection
from udpgame.server.room import Room
from udpgame.server.rooms import Rooms

REMOVED = "the host has removed you from the room"


class RoomRequests:
    """A request that does not apply is ignored: the host or the phase may have changed on its way here."""

    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms

    def on_ready(self, connection: Connection, body: Mapping[str, Any], now: float) -> None:
        room = self._rooms.room_of(connection)
        if room and room.match and connection.player:
            room.match.set_ready(connection.player)

    def on_pause(self, connection: Connection, body_untrusted: Mapping[str, Any], now: float) -> None:
        room = self._rooms.room_of(connection)
        if room and connection.player and room.headcount == 1:
            room.paused = field(body_untrusted, "paused", False)

    def on_host_request(self, connection: Connection, body_untrusted: Mapping[str, Any], now: float) -> None:
        request, room = HostRequest.decode_untrusted(body_untrusted), self._rooms.room_of(connection)
        if not (room and room.members.is_host(connection)):
            return
        with self._rooms.contained(room, now):
            room.mark_changed()
            match request.action:
                case HostAction.CONFIGURE:
                    _configure(room, request, now)
                case HostAction.START if room.match:
                    room.match.request_start()
                case HostAction.RESET:
                    room.reset_standings()
                case HostAction.REMOVE:
                    _remove(room, request.label, connection, now)


def _configure(room: Room, request: HostRequest, now: float) -> None:
    if request.bots >= 0:
        room.simulation.choose_bots(request.bots)
    if request.set_password and room.members.hosting:
        room.members.hosting.set_password(request.password, room.members.keys.values(), now)
    if request.wins >= 0:
        room.set_wins_needed(request.wins, now)


def _remove(room: Room, label: str, host: Connection, now: float) -> None:
    members = room.members
    if (key := members.key_with_label(label)) and key != members.keys[host]:
        for connection in [each for each, other in members.keys.items() if other == key]:
            if connection in members.keys:  # The rules may have ended it when another left.
                room.remove(connection, "shutdown", now, REMOVED)
        members.forget(key)
