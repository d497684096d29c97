"""A replay file of any game, recorded on a virtual network."""

from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from tests.real_server import MAX_WAIT
from tests.virtual import join, of_type
from udpgame.games.registry import find_game
from udpgame.server.events import Ticked
from udpgame.server.settings import Settings
from udpgame.storage.recorder import Recorder
from udpgame.storage.replay_folder import ReplayFolder


def record(folder, name, seconds, bots=0):
    game, net = find_game(name), Network(Settings(game=name, bots=bots, record=True), parse_two_way(""))
    join(net, name="star")
    net.run(seconds)
    recorder = Recorder(ReplayFolder(folder, budget=10**9))
    recorder.start("main", name, game.codec.version, game.period)
    for ticked in of_type(net.server_events, Ticked):
        recorder.add("main", ticked.snapshot, ticked.names)
    recorder.close(MAX_WAIT)
    [path] = folder.glob("*.replay")
    return path
