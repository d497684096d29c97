"""A match: rounds of one game, until somebody has enough wins. `Match.step` holds every change of phase.

    waiting -> countdown -> playing -> waiting, or finished -> the countdown of a rematch

Players keep their connections and ids throughout. One who is out of the round still gets snapshots, so a
client that knows nothing of matches can play in one. It counts as always ready, and follows it by tells.
"""

from collections.abc import Iterable, Mapping, Sequence

from udpgame.games import Action, Ended, Outcome, Result, Rounds, Tell
from udpgame.protocol.room_state import Phase, Status
from udpgame.server.standings import Standings
from udpgame.simulation import Simulation, Step

COUNTDOWN_SECONDS = 3
BREAK_SECONDS = {Phase.WAITING: 4, Phase.FINISHED: 10}
"""A result is shown for at least this long. It also gives everyone time to rejoin after a restart."""
WAIT_SECONDS = {Phase.WAITING: 20, Phase.FINISHED: 45}
"""Once somebody is ready for a round, they wait this long for the others."""


class Match:
    def __init__(
        self,
        simulation: Simulation,
        standings: Standings,
        rounds: Rounds,
        wins_needed: int,
        rounds_played: int = 0,
        winner: str = "",
    ) -> None:
        self.wins_needed = wins_needed
        self.rounds_played = rounds_played
        self.winner = winner
        """The label of whoever won the last round, which is empty after a draw."""
        self.phase = Phase.WAITING
        self.deadline = 0
        """The tick at which this phase ends, or 0 if that is not known."""
        self._simulation = simulation
        self._standings = standings
        self._rounds = rounds
        self._queue: list[int] = []
        """Every player. Whoever has waited longest for a seat is first."""
        self._seated: set[int] = set()
        self._ready: set[int] = set()
        self._always_ready: set[int] = set()
        self._has_result: set[int] = set()
        self._tells: list[Outcome] = []
        self._start_requested = False
        self.abandon_round()

    @property
    def round(self) -> int:
        """The number of the round in progress, or 0 between rounds."""
        return 0 if self.phase in BREAK_SECONDS else self.rounds_played + 1

    def add(self, player: int, always_ready: bool) -> None:
        self._queue.append(player)
        if self.round:  # Whoever arrives during a round has come to play the next.
            self._ready.add(player)
        if always_ready:
            self._always_ready.add(player)
            text = f"This room is playing a match, first to {self.wins_needed}. Wait for the next round."
            self._tells.append(Tell(player, text))

    def leave(self, player: int) -> list[Outcome]:
        self._queue.remove(player)
        self._ready.discard(player)
        self._always_ready.discard(player)
        return self._filter(self._simulation.leave(player))

    def set_ready(self, player: int) -> None:
        if self.status(player) is Status.WAITING:
            self._ready.add(player)

    def request_start(self) -> None:
        """Start the next round at the next tick, with everyone, ready or not."""
        self._start_requested = self.phase in BREAK_SECONDS

    def set_wins_needed(self, wins: int) -> None:
        """If somebody has that many already, a new match begins."""
        if wins != self.wins_needed:
            self.wins_needed = wins
            if self._standings.most_wins >= wins:
                self.start_again()
            elif self.phase is Phase.FINISHED:
                self._enter_break()

    def start_again(self) -> None:
        self._clear()
        self.abandon_round()

    def abandon_round(self) -> None:
        """Empty the board. A round in progress counts for nothing."""
        self._simulation.restart((), in_match=True)
        self._standings.set_bots({})
        self._enter_break()

    def status(self, player: int) -> Status:
        if self.phase not in BREAK_SECONDS and self._is_in_round(player):
            return Status.PLAYING
        if player in self._ready or player in self._always_ready or player not in self._queue:
            return Status.READY  # Only the server's bots are not in the queue.
        return Status.WAITING

    def pending_score(self, player: int) -> float:
        counts = self.phase is Phase.PLAYING and player not in self._has_result
        return self._simulation.pending_score(player) if counts else 0

    def step(self, commands: Mapping[int, Sequence[Action]]) -> Step:
        """Run one tick. Its outcomes end nobody's connection."""
        simulation = self._simulation
        if self.phase is Phase.COUNTDOWN and simulation.tick >= self.deadline:
            self._enter(Phase.PLAYING, self._rounds.seconds)
        if self.phase in BREAK_SECONDS and (players := self._players_to_start()):
            self._start_round(players)
            step = simulation.step({})  # The rules set the round up in their first step.
        elif self.phase is Phase.PLAYING:
            step = simulation.step(commands)
        else:  # After a round the rules run on, so that its last shots and sparks fade.
            simulation.bots.take_commands()
            step = simulation.step({}, frozen=self.phase is Phase.COUNTDOWN)
        outcomes = self._filter(step.outcomes)
        if self.phase is Phase.PLAYING and (winner := self._round_winner()) is not None:
            outcomes += self._end_round(winner)
        tells, self._tells = self._tells, []
        return step._replace(outcomes=outcomes + tells)

    def _players_to_start(self) -> list[int]:
        """Those who want to be in a round that starts now, in their order for seats."""
        simulation = self._simulation
        ready = [player for player in self._queue if player in self._ready or player in self._always_ready]
        everyone = list(dict.fromkeys(ready + self._queue))
        requested, self._start_requested = self._start_requested, False
        if not ((ready or requested) and self._is_enough(everyone)):
            self.deadline = 0
            return []
        if requested:
            return everyone
        self.deadline = self.deadline or simulation.tick + simulation.setup.ticks(WAIT_SECONDS[self.phase])
        if len(ready) == len(everyone):
            self.deadline = min(self.deadline, self._break_ends)
        if simulation.tick < self.deadline:
            return []
        return ready if self._is_enough(ready) else everyone[:2]  # An idle opponent must not block the match.

    def _is_enough(self, players: Sequence[int]) -> bool:
        return bool(players) and len(players) + self._simulation.bots.asked >= 2

    def _start_round(self, players: list[int]) -> None:
        simulation, seats = self._simulation, self._rounds.seats
        if self.phase is Phase.FINISHED:
            self._clear()
        simulation.restart(players[:seats], min(simulation.bots.asked, seats - len(players)), in_match=True)
        self._standings.set_bots({id: bot.label for id, bot in simulation.bots.players.items()})
        self._seated = set(simulation.players)
        self._ready -= self._seated
        self._has_result = set()
        self._enter(Phase.COUNTDOWN, COUNTDOWN_SECONDS)
        for player in sorted(self._always_ready):
            part = "You are in it." if player in simulation.players else "You watch this one."
            text = f"Round {self.round} starts in {COUNTDOWN_SECONDS} s. {part}"
            self._tells.append(Tell(player, text))

    def _round_winner(self) -> int | None:
        """A player's id, 0 for a draw, or None if the round goes on."""
        simulation = self._simulation
        left = [*simulation.players, *simulation.bots.players]
        if (winner := simulation.round_winner()) is not None:
            return winner if winner in self._queue or winner in left else 0
        if len(left) > 1 and simulation.tick < self.deadline:
            return None
        scores = {player: simulation.score(player) for player in left}
        highest = max(scores.values(), default=0)
        best = [player for player in left if scores[player] == highest]
        return best[0] if len(best) == 1 else 0

    def _end_round(self, winner: int) -> list[Outcome]:
        """Returns a result for each player whom the rules have not given one."""
        simulation = self._simulation
        self.rounds_played += 1
        self._queue.sort(key=lambda player: player in self._seated)
        self.winner = simulation.roster.name(winner)
        if winner:
            self._standings.add_win(winner)
        self._enter_break()
        won = "the match" if self.phase is Phase.FINISHED else f"round {self.rounds_played}"
        text = f"{self.winner} wins {won}." if winner else f"Round {self.rounds_played} is a draw."
        self._tells += [Tell(player, text) for player in sorted(self._always_ready)]
        left = [*simulation.players, *simulation.bots.players]
        return [Result(player, simulation.score(player)) for player in left if player not in self._has_result]

    def _filter(self, outcomes: Iterable[Outcome]) -> list[Outcome]:
        """Only what happens during play counts, and an ending only takes a player out of the round."""
        kept: list[Outcome] = []
        for outcome in () if self.phase in BREAK_SECONDS else outcomes:
            if isinstance(outcome, Ended):
                kept.append(
                    Tell(outcome.player, f"You are out of this round: {outcome.detail or outcome.reason}.")
                )
            elif isinstance(outcome, Tell):
                kept.append(outcome)
            elif self.phase is Phase.PLAYING:
                kept.append(outcome)
                self._has_result.add(outcome.player)
        return kept

    def _is_in_round(self, player: int) -> bool:
        return player in self._simulation.players or player in self._simulation.bots.players

    def _clear(self) -> None:
        self._standings.clear_wins()
        self.rounds_played, self.winner = 0, ""

    def _enter_break(self) -> None:
        self._enter(Phase.FINISHED if self._standings.most_wins >= self.wins_needed else Phase.WAITING)
        self._break_ends = self._simulation.tick + self._simulation.setup.ticks(BREAK_SECONDS[self.phase])
        if self.phase is Phase.FINISHED:
            self._ready.clear()

    def _enter(self, phase: Phase, seconds: float = 0) -> None:
        simulation = self._simulation
        self.phase, self.deadline = phase, simulation.tick + simulation.setup.ticks(seconds) if seconds else 0
