"""Recordings of the server's bots, made in virtual time."""

import random

from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from tests.real_server import MAX_WAIT
from tests.virtual import attempt, join
from udpgame.daemon.dispatch import dispatch_event
from udpgame.games.registry import find_game
from udpgame.server.settings import Settings
from udpgame.storage.recorder import Recorder
from udpgame.storage.replay_folder import ReplayFolder


def record(folder, game, seconds, bots=3, name="ada", seed=1):
    """Returns the file. One client plays as a bot would, and joins again whenever its game ends."""
    net = Network(Settings(str(seed), game, bots=bots, record=True), parse_two_way(""), seed)
    player = join(net, name=name)
    room, period = player.client.welcome.room, player.client.welcome.period
    attempt(net, role="watch", room=room)  # This keeps the room open between the player's games.
    bot = find_game(game).bot(random.Random(seed))
    while net.now < seconds:
        if player.client.goodbye:
            player = join(net, name=name, room=room)
        if action := bot(player.client.moment):
            player.act(action)
        net.run(period)
    write(folder, net)
    return next(folder.glob("*.replay"))


def write(folder, net):
    """Record all that the network's server has done, and return the list for the lobby."""
    recorder = Recorder(ReplayFolder(folder, 10**9))
    for event in net.server_events:
        dispatch_event(None, recorder, event)
    recorder.close(MAX_WAIT)
    return recorder.finished
