"""Recordings of the server's bots, made in virtual time."""

from tests.real_server import MAX_WAIT
from tests.virtual import attempt, join, network
from udpgame.daemon.dispatch import dispatch_event
from udpgame.storage.recorder import Recorder
from udpgame.storage.replay_folder import ReplayFolder


def record(folder, game, seconds, bots=3, name="ada", seed=1):
    """Returns the file. One person plays and does nothing, and another watches."""
    net = network(seed=seed, game="grid", record=True)
    player = join(net, name=name, game=game, bots=bots)
    attempt(
        net, role="watch", room=player.client.welcome.room
    )  # This keeps the room open if the player is removed.
    net.run(seconds)
    write(folder, net)
    return next(folder.glob("*.replay"))


def write(folder, net):
    """Record all that the network's server has done, and return the list for the lobby."""
    recorder = Recorder(ReplayFolder(folder, 10**9))
    for event in net.server_events:
        dispatch_event(None, recorder, event)
    recorder.close(MAX_WAIT)
    return recorder.finished
