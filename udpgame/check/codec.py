"""Checks of the codec."""

import random
from collections.abc import Mapping
from dataclasses import replace

from udpgame.check.checked_simulation import any_action, check_json, who
from udpgame.check.errors import noting, require
from udpgame.check.recording import contents, play, recorded_moments, recording
from udpgame.check.rules import EXTREMES
from udpgame.games import Moment, Snapshot, Viewport
from udpgame.games.game import AnyGame

EVENT_KEYS = {"event", "tick", "ack", "names"}
"""The engine's own keys in a `snapshot` event of `--display json`."""
DAMAGED_SNAPSHOTS = 400


def views(game: AnyGame) -> None:
    for checked in play(game, 5, bots=False):
        for player in checked.history[-1]:
            _check_view(game, checked.newest_moment(player).view, player, checked.simulation.tick)
    for player, moments in recorded_moments(game, every=17).items():
        for moment in moments:
            _check_view(game, moment.view, player, moment.tick)
            again = game.codec.decode(recording(game)[moment.tick - 1][player])
            same = again == moment.view or game.codec.to_json(again) == game.codec.to_json(moment.view)
            require(same, "the same snapshot decoded to two different views; a codec must keep no state")


def _check_view(game: AnyGame, view: object, player: int, tick: int) -> None:
    with noting(f"with the view of tick {tick}, for {who(player)}"):
        before, fields = contents(game, view), game.codec.to_json(view)
        require(isinstance(fields, dict), f"to_json must return a dict, not {type(fields).__name__}")
        require(not EVENT_KEYS & set(fields), f"to_json may not use the keys {sorted(EVENT_KEYS)}")
        check_json(fields, "to_json")
        scores = game.codec.scores(view, player)
        by_id = isinstance(scores, Mapping) and all(isinstance(id, int) for id in scores)
        require(by_id, f"scores must return a dict whose keys are players' ids, not {scores!r:.60}")
        require(contents(game, view) == before, "to_json or scores changed the view, which is shared")


def true_scores(game: AnyGame) -> None:
    for checked in play(game, 20, bots=True):
        simulation = checked.simulation
        for player in checked.people:
            shown = game.codec.scores(checked.newest_moment(player).view, player)
            with noting(f"in tick {simulation.tick}, for {who(player)}"):
                true = simulation.score(player)
                require(
                    shown.get(player, 0) == true, f"scores gave {dict(shown)}, but Rules.score gave {true}"
                )
                known = all(0 < id < simulation.roster.next_id for id in shown)
                require(known, f"scores gave {dict(shown)}, whose keys are not all players' ids")


def damaged(game: AnyGame) -> None:
    """A client must survive a faulty server, or a damaged replay."""
    generator, history = random.Random(4), recording(game)
    _show(game, history[0][0], 0, generator)  # If this fails, the damage is not the cause.
    for _ in range(DAMAGED_SNAPSHOTS):
        player, snapshot = generator.choice(list(generator.choice(history).items()))
        if parts := [part for part in ("shared", "private", "static") if getattr(snapshot, part)]:
            part = generator.choice(parts)
            changed = snapshot._replace(**{part: _damage(getattr(snapshot, part), generator)})  # type: ignore[arg-type]
            with noting("with damaged bytes. Have decode raise ValueError for what the rules never produce"):
                _show(game, changed, player, generator)


def _damage(original: bytes, generator: random.Random) -> bytes:
    data = bytearray(original)
    for _ in range(generator.randrange(4)):
        at = generator.randrange(min(len(data), generator.choice([16, len(data)])))  # Often in the header.
        data[at] = generator.choice([0, 0xFF, generator.randrange(256)])
    cut, extended = data[: generator.randrange(len(data))], data + generator.randbytes(9)
    return bytes(generator.choice([data, data, data, cut, extended]))


def _show(game: AnyGame, snapshot: Snapshot, player: int, generator: random.Random) -> None:
    try:
        view = game.decode_untrusted(snapshot)
    except ValueError:
        return
    check_json([game.codec.to_json(view), dict(game.codec.scores(view, player))], "to_json or scores")
    moment, frontend = Moment(view, snapshot.tick, game.period, player, spectator=not player), game.frontend()
    frontend.observe(moment, 0.0)
    frontend.scene(moment, Viewport(), 0.0)
    if game.predict and player:
        predicted = game.predict([moment], [[any_action(game, generator, EXTREMES)]] * 3)
        if predicted is not None:
            frontend.scene(replace(moment, view=predicted), Viewport(), 0.0)
