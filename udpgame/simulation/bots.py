"""The server's own bots. They have no connection, and see only what a player would."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from udpgame.games import Action, Bot, Input, Moment, Player, Setup, Snapshot
from udpgame.games.game import AnyGame
from udpgame.protocol.labels import BOT_MARK

NAMES = tuple(f"{stem}-bot" for stem in ("Cog", "Rivet", "Bolt", "Gizmo", "Diode", "Servo", "Relay", "Pixel"))
RESPAWN_SECONDS = 2.0
"""A bot that is killed stays away this long, so that players see the effect of the kill."""
LOCKSTEP_SECONDS = 0.05
"""A client of a lockstep game moves once in each round trip. The server's bots are given this round trip,
or they would outrun every client, and move too fast for a spectator to follow."""


class ServerBots:
    def __init__(self, game: AnyGame, setup: Setup, asked: int) -> None:
        self.asked = asked
        self.players: dict[int, Player] = {}
        self._commands: dict[int, Sequence[Action]] = {}
        """What they chose after the last tick, to run in the next."""
        self.slowdown = 1
        """They are shown a view this many times less often, as a client on a narrow link is."""
        self._ticks_per_view = setup.ticks(LOCKSTEP_SECONDS) if game.input is Input.LOCKSTEP else 1
        self._game = game
        self._setup = setup
        self._bots: dict[int, Bot[Any]] = {}
        self._respawns: deque[int] = deque()

    def vacancies(self, wanted: int, tick: int) -> int:
        while self._respawns and self._respawns[0] <= tick:
            self._respawns.popleft()
        return wanted - len(self.players) - len(self._respawns)

    def candidate(self, id: int) -> Player:
        taken = {player.name for player in self.players.values()}
        name = next((name for name in NAMES if name not in taken), f"bot-{id}")
        return Player(id, name, token=f"filler {id}", filler=True, label=BOT_MARK + name)

    def add(self, player: Player) -> None:
        self.players[player.id] = player
        self._bots[player.id] = self._game.bot(self._setup.generator(f"filler {player.id}"))

    def remove(self, id: int, *, ended_in: int | None = None) -> None:
        del self.players[id], self._bots[id]
        self._commands.pop(id, None)
        if ended_in is not None:
            self._respawns.append(ended_in + self._setup.ticks(RESPAWN_SECONDS))

    def take_commands(self) -> dict[int, Sequence[Action]]:
        commands, self._commands = self._commands, {}
        return commands

    def want_view(self, tick: int) -> bool:
        return bool(self.players) and not tick % (self._ticks_per_view * self.slowdown)

    def choose_commands(self, snapshots: Mapping[int, Snapshot], names: Mapping[int, str]) -> None:
        views = {snapshot: self._game.codec.decode(snapshot) for snapshot in set(snapshots.values())}
        for id, snapshot in snapshots.items():
            moment = Moment(views[snapshot], snapshot.tick, self._setup.period, id, names=names)
            if words := self._bots[id](moment):
                self._commands[id] = (self._game.action_set.parse(words),)
