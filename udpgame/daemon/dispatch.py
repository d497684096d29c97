"""Sends each of the server's events to the log, the database or a replay."""

from udpgame.daemon.log import log
from udpgame.server.events import (
    DatagramRejected,
    Departed,
    Event,
    Joined,
    LoadChanged,
    PasswordGuessed,
    RoomFailed,
    RoomForgotten,
    RoomStarted,
    RoomStopped,
    RoomStored,
    Scored,
    Ticked,
    WrongSecret,
)
from udpgame.storage.recorder import Recorder
from udpgame.storage.scorekeeper import Scorekeeper


def dispatch_event(scorekeeper: Scorekeeper | None, recorder: Recorder | None, event: Event) -> None:
    match event:
        case Ticked() if recorder:
            recorder.add(event.room, event.snapshot, event.names, event.round)
            if not event.public:
                recorder.make_private(event.room)
        case RoomStarted() if recorder:
            recorder.start(event.room, event.game, event.codec, event.period)
        case RoomStopped() if recorder:
            recorder.stop(event.room)
        case Scored() if scorekeeper:
            scorekeeper.add(event.game, event.name, event.score, event.challenge)
        case RoomStored() if scorekeeper:
            scorekeeper.store_room(event.record.name, event.record)
        case RoomForgotten() if scorekeeper:
            scorekeeper.store_room(event.room, None)
        case Joined():
            log.info("%r joined %r as %s, from %s", event.name, event.room, _role(event.player), event.ip)
        case Departed(name=name, room=room, player=player, goodbye=goodbye):
            log.info(
                "%r, %s, is out of %r: %s, score %s", name, _role(player), room, goodbye.reason, goodbye.score
            )
        case LoadChanged(load=load, measures=measures) if str(measures):
            log.warning("the server is busy, at a load of %.0f%%, and is %s", 100 * load, measures)
        case LoadChanged():
            log.info("the server is no longer busy")
        case WrongSecret():
            log.warning("a wrong secret came from %s", event.ip)
        case PasswordGuessed():
            log.warning("a wrong password for %r came from %s", event.room, event.ip)
        case DatagramRejected(address=address, left_out=left_out):
            more = f"; {left_out} others since the last such line were not logged" if left_out else ""
            log.info("rejected from %s port %s: %s%s", address.ip, address.peer[1], event.text, more)
        case RoomFailed():
            log.error(
                "the %s failed in %r, and that room is closed",
                event.culprit,
                event.room,
                exc_info=event.error,
            )


def _role(player: int) -> str:
    return f"player {player}" if player else "a spectator"
