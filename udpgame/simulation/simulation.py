"""A game's rules, codec and bots, driven together. Every call into a game's server half is made here."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from udpgame.games import (
    Action,
    Ended,
    Input,
    Moment,
    Outcome,
    Player,
    Refusal,
    Rules,
    Setup,
    Snapshot,
)
from udpgame.games.game import AnyGame
from udpgame.simulation.bots import ServerBots
from udpgame.simulation.roster import Roster
from udpgame.simulation.seats import needs_a_bots_seat
from udpgame.simulation.validation import blames_game, checked_outcomes, checked_score

LAST_STATIC_VERSION = 0xFFFF


class Step(NamedTuple):
    """What one tick produced."""

    tick: int
    static_version: int
    shared: bytes
    private: Mapping[int, bytes]
    """For each player who joined and is owed this tick, which includes those whom it ended."""
    outcomes: list[Outcome]


class Simulation:
    """`bots` is how many of the server's bots are asked for. After a GameError, only `score` may be tried.

    Only the members in docs/game-reference.md are public.
    """

    @blames_game()
    def __init__(self, game: AnyGame, setup: Setup | None = None, bots: int = 0) -> None:
        self.game = game
        self.setup = setup = setup or Setup("0", game.period)
        self.rules: Rules = game.rules(setup)
        self.tick = 0
        self.players: dict[int, Player] = {}
        """Those who joined, and whom the rules have. The server's bots are in `bots`."""
        self.waiting: dict[int, Player] = {}
        """In a match: those who joined, and are not in this round or are out of it."""
        self.bots = ServerBots(game, setup, bots)
        self.roster = Roster()
        self._unreported: list[Outcome] = []
        """From a bot that gave up its seat. The next `step` or `leave` returns them."""
        self._static: dict[tuple[int, bool], bytes] = {}
        self._static_offset = 0
        self._seed = setup.seed

    @blames_game(Refusal)
    def join(self, name: str, token: str = "", label: str = "") -> tuple[int, Mapping[str, object]]:
        """The new player's id, and what the game tells them. The game may raise Refusal."""
        player = Player(self.roster.next_id, name, token, label=label or name)
        # In a match the player waits for a round. Spare rules still decide what the welcome says.
        info = (
            self.game.rules(self.setup).admit(player) if self.setup.in_match else self._seat(player)
        ) or {}
        self.roster.add(player.label)
        (self.waiting if self.setup.in_match else self.players)[player.id] = player
        return player.id, info

    @blames_game()
    def restart(self, players: Iterable[int], bots: int = 0, *, in_match: bool) -> None:
        """Replace the rules with new ones, and admit these players and that many bots. The rest wait.

        Ids, ticks and static versions carry on, so to a client it is still one game.
        """
        self._static_offset = self._static_version() or self._static_offset
        seed = f"{self._seed}/tick {self.tick}" if self.tick else self._seed  # Each round is different.
        setup = replace(self.setup, seed=seed, in_match=in_match)
        self.setup, self.rules, self._static = setup, self.game.rules(setup), {}
        for bot in list(self.bots.players):
            self._remove(bot, respawn=False)
        self.players, self.waiting = {}, self.players | self.waiting
        for id in players:
            with suppress(Refusal):
                self.rules.admit(self.waiting[id])
                self.players[id] = self.waiting.pop(id)
        self._add_bots(bots)

    def choose_bots(self, count: int) -> None:
        self.bots.asked = count
        self.setup = self.rules.setup = replace(self.setup, exact_bots=True)

    @blames_game(Refusal)
    def admit_spectator(self) -> None:
        self.rules.admit_spectator()

    @blames_game()
    def score(self, player: int) -> float:
        return 0 if player in self.waiting else checked_score(self.rules.score(player))

    @blames_game()
    def pending_score(self, player: int) -> float:
        is_in_rules = player in self.players or player in self.bots.players
        return checked_score(self.rules.pending_score(player)) if is_in_rules else 0

    @blames_game()
    def round_winner(self) -> int | None:
        winner = self.rules.round_winner()
        return None if winner is None else int(winner)

    @blames_game()
    def round_in_play(self) -> int:
        return int(self.rules.round_in_play())

    @blames_game()
    def leave(self, player: int) -> list[Outcome]:
        outcomes = [] if player in self.waiting else checked_outcomes(self.rules.leave(player), "leave")
        self._remove(player, respawn=False)
        self._remove_ended(outcomes)
        return self._take_unreported() + outcomes

    @blames_game()
    def step(self, commands: Mapping[int, Sequence[Action]], *, frozen: bool = False) -> Step:
        """Run one tick, with these players' actions and those of the server's bots.

        If `frozen`, the tick passes and has a snapshot, but the rules do not run.
        """
        codec, rules = self.game.codec, self.rules
        earlier = self._take_unreported() + self._adjust_bots()
        if earlier or self.waiting:  # A bot that left may have ended a player.
            commands = {player: actions for player, actions in commands.items() if player in self.players}
        self.tick += 1
        commands = {**self.bots.take_commands(), **commands}
        outcomes = [] if frozen else checked_outcomes(rules.step(self.tick, commands), "step")

        version, shared = self._static_version(), codec.encode(rules)
        private = {player: codec.encode_private(rules, player) for player in self.players}
        if self.waiting:
            private |= dict.fromkeys(self.waiting, b"")
        self._remove_ended(outcomes)
        if self.bots.want_view(self.tick) and not frozen:
            static = self.static(spectator=False)[1]
            seen = {
                id: Snapshot(self.tick, shared, codec.encode_private(rules, id), static)
                for id in self.bots.players
            }
            self.bots.choose_commands(seen, self.roster.names)
        return Step(self.tick, version, shared, private, earlier + outcomes)

    def run(self, commands: Mapping[int, str | Sequence[str]] | None = None, ticks: int = 1) -> list[Outcome]:
        """`step` for a test: the actions are in words, and run in the first of these ticks."""
        actions = {player: self._parse(player, words) for player, words in (commands or {}).items() if words}
        return [outcome for n in range(ticks) for outcome in self.step({} if n else actions).outcomes]

    @blames_game()
    def moment(self, player: int = 0) -> Moment[Any]:
        """The present state, through the codec, as that player sees it. By default a spectator's."""
        codec, rules, watching = self.game.codec, self.rules, not player
        if watching:
            private = codec.encode_spectator(rules)
        else:
            private = b"" if player in self.waiting else codec.encode_private(rules, player)
        view = codec.decode(
            Snapshot(self.tick, codec.encode(rules), private, self.static(watching)[1], watching)
        )
        return Moment(view, self.tick, self.setup.period, player, names=self.roster.names, spectator=watching)

    @blames_game()
    def snapshot(self, step: Step, player: int = 0) -> Snapshot:
        """The newest step as that player sees it, or by default as a spectator does."""
        private = step.private[player] if player else self.game.codec.encode_spectator(self.rules)
        return Snapshot(step.tick, step.shared, private, self.static(not player)[1], spectator=not player)

    @blames_game()
    def static(self, spectator: bool) -> tuple[int, bytes]:
        """The static data's version and bytes. Each version is encoded once."""
        if not (version := self._static_version()):
            return 0, b""
        if (version, spectator) not in self._static:
            self._static[version, spectator] = self.game.codec.encode_static(self.rules, spectator)
        return version, self._static[version, spectator]

    def remove_bots(self, keep: int = 0) -> list[Outcome]:
        outcomes = []
        while len(self.bots.players) > keep:
            outcomes += self.leave(max(self.bots.players))
        return outcomes

    def _seat(self, player: Player) -> Mapping[str, object] | None:
        """Admit a person. If the room is full, one of the server's bots gives up its seat."""
        try:
            return self.rules.admit(player)
        except Refusal:
            people, bots = list(self.players.values()), list(self.bots.players.values())
            if not needs_a_bots_seat(self.game, self.setup, people, bots, player):
                raise
        outcomes = checked_outcomes(self.rules.leave(bots[-1].id), "leave")
        self._remove(bots[-1].id, respawn=False)
        for outcome in outcomes:
            if not (isinstance(outcome, Ended) and self._admit_again(outcome.player)):
                self._unreported.append(outcome)
        return self.rules.admit(player)

    def _admit_again(self, id: int) -> bool:
        """Some games end a player whose opponent leaves. A person must not lose their place to a newcomer."""
        if id not in self.players:
            self._remove(id, respawn=False)
            return True
        try:
            self.rules.admit(self.players[id])
        except Refusal:
            self.waiting[id] = self.players.pop(id)  # Until their ending is reported.
            return False
        return True

    def _take_unreported(self) -> list[Outcome]:
        if outcomes := self._unreported:
            self._unreported = []
            self._remove_ended(outcomes)
        return outcomes

    def _parse(self, player: int, words: str | Sequence[str]) -> Sequence[Action]:
        if player not in self.players and player not in self.waiting:
            raise ValueError(f"{player!r:.40} is not the id of a player in this game")
        actions = [
            self.game.action_set.parse(each) for each in ([words] if isinstance(words, str) else words)
        ]
        return actions if self.game.input is Input.EVERY else actions[-1:]

    def _static_version(self) -> int:
        version = self.game.codec.static_version(self.rules)
        if version and self._static_offset:  # New rules may give an old version to different data.
            version = (version + self._static_offset - 1) % LAST_STATIC_VERSION + 1
        if self._static and version != next(iter(self._static))[0]:
            self._static = {}
        return version

    def _adjust_bots(self) -> list[Outcome]:
        if self.setup.in_match:
            return []
        wanted = self.rules.fillers_wanted(self.bots.asked)
        if not (wanted or self.bots.players):
            return []
        outcomes = self.remove_bots(keep=max(wanted, 0))
        self._add_bots(self.bots.vacancies(wanted, self.tick))
        return outcomes

    def _add_bots(self, count: int) -> None:
        with suppress(Refusal):
            for _ in range(count):
                player = self.bots.candidate(self.roster.next_id)
                self.rules.admit(player)
                self.roster.add(player.label)
                self.bots.add(player)

    def _remove_ended(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            if not isinstance(outcome, Ended):
                continue
            if not self.setup.in_match or outcome.player in self.bots.players:
                self._remove(outcome.player, respawn=not self.setup.in_match)
            elif player := self.players.pop(outcome.player, None):
                self.waiting[player.id] = player

    def _remove(self, player: int, *, respawn: bool) -> None:
        if player in self.bots.players:
            self.bots.remove(player, ended_in=self.tick if respawn else None)
        elif not (self.players.pop(player, None) or self.waiting.pop(player, None)):
            return
        self.roster.retire(player)
