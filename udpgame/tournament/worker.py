"""A worker process: `python -m udpgame.tournament.worker FD`. It gets a Plan, and then one Job at a time."""

import gc
import os
import sys
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection

from udpgame.games.registry import find_game
from udpgame.simulation.round import Round
from udpgame.tournament.heat import Forfeit, HeatResult, Seat, play, seed_global_generators
from udpgame.tournament.plan import Job, Plan
from udpgame.tournament.watchdog import BotStopped, HeatFailed, Watchdog
from udpgame.user_bots import BotLoader, MakeBot, Reference, numbered, player_names

LOAD_TIME_FACTOR = 10
"""Loading a bot may import large libraries, so it gets this many times the limit of a call."""


class Worker:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._game = find_game(plan.game)
        self._settings = plan.settings()
        self._names = numbered(player_names(plan.bots))
        self._watchdog = Watchdog()
        self._loader = BotLoader()
        self._terminal = os.dup(2)
        # What bots print must not end up in the results, or be repeated for thousands of rounds.
        _redirect_output(os.open(os.devnull, os.O_WRONLY))
        self._bots = [self._load(reference) for reference in plan.bots]
        seed_global_generators("")  # This may import numpy.random, which is better done before forking.
        gc.freeze()  # Otherwise the garbage collector of each forked process would copy every page.

    def play(self, job: Job) -> HeatResult:
        """If a bot ends the process, the heat is played again, and that bot is stopped just before."""
        bots = {
            player: job.withdrawn.get(bot, self._bots[bot]) for player, bot in enumerate(job.heat.bots, 1)
        }
        forfeits = {player: bot for player, bot in bots.items() if isinstance(bot, Forfeit)}
        while True:
            try:
                return self._watchdog.run(partial(self._play_forked, job, forfeits), self._plan.time_limit)
            except BotStopped as stopped:
                forfeits[stopped.player] = stopped.forfeit

    def _play_forked(self, job: Job, forfeits: dict[int, Forfeit]) -> HeatResult:
        if job.inspect:
            _redirect_output(self._terminal)
        heat = job.heat
        seed = f"{self._plan.seed}/round {heat.round}/heat {heat.number}"
        seed_global_generators(seed)
        seats = {
            player: Seat(self._game, make_bot, f"{seed}/seat {player}")
            for player, bot in enumerate(heat.bots, 1)
            if not isinstance(make_bot := self._bots[bot], Forfeit)
        }
        round = Round(self._game, self._settings, seed, [self._names[bot] for bot in heat.bots])
        return play(round, seats, forfeits, self._watchdog.announce, record=job.inspect)

    def _load(self, reference: Reference) -> MakeBot | Forfeit:
        """A forked process tries first, because a bot may hang or exit as it is imported."""

        def load() -> MakeBot | Forfeit:
            seed_global_generators(f"{self._plan.seed}/load")
            try:
                return self._loader.load(reference)
            except BaseException as error:
                return Forfeit.from_error(0, error)

        def try_loading() -> Forfeit | None:
            self._watchdog.announce(1, 0)
            return loaded if isinstance(loaded := load(), Forfeit) else None

        try:
            return self._watchdog.run(try_loading, LOAD_TIME_FACTOR * self._plan.time_limit) or load()
        except BotStopped as stopped:
            return Forfeit(0, f"{stopped.forfeit.reason} while loading", stopped.forfeit.traceback)


def _redirect_output(descriptor: int) -> None:
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)


def main() -> None:
    connection = Connection(int(sys.argv.pop()))
    with suppress(EOFError, ConnectionError):  # The command has ended.
        worker = Worker(connection.recv())
        while True:
            try:
                connection.send(worker.play(connection.recv()))
            except HeatFailed as failure:
                connection.send(failure)


if __name__ == "__main__":
    main()
