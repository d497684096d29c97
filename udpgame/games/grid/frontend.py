"""What a grid player sees, and what the keys do."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import ClassVar, NamedTuple

from udpgame.games import (
    ARROW_KEYS,
    ROTATIONS,
    STEPS,
    Entity,
    Frontend,
    Line,
    Moment,
    Panel,
    Scene,
    Span,
    Style,
    Viewport,
    player_style,
)
from udpgame.games.grid.art import player_art, shot_art, zoom_for
from udpgame.games.grid.board import ahead, on_board
from udpgame.games.grid.codec import GridView, PlayerView, ShotView

SHOT_SECONDS = (0.15, 0.6)
"""A shot is drawn for one tick, within these limits: long enough to notice, but still brief."""
YOU_SECONDS = 2.0
"""A new player is labelled for at least this long, and until they have done something."""
SCOREBOARD_LINES = 10
FEED_LINES = 6
FEED_NAME_COLUMNS = 16
"""For both names of a kill: what a terminal's panel has left."""

FIRST_MARK_ID = 1 << 32
FIRST_SHOT_ID = 2 << 32
YOU_ID = FIRST_SHOT_ID - 1


class Spawn(NamedTuple):
    player: int
    at: float
    ack: int


class GridFrontend(Frontend[GridView]):
    keys: ClassVar[Mapping[str, str]] = {**ARROW_KEYS, "space": "fire"}
    help = (("ijkl/arrows", "move"), ("space", "fire"))
    press_needs_view = False

    def __init__(self) -> None:
        self._seen_tick = 0
        self._next_shot_id = FIRST_SHOT_ID
        self._visible_shots: list[tuple[int, ShotView, float]] = []
        self._kills: deque[tuple[int, int]] = deque(maxlen=FEED_LINES)
        self._focus: tuple[float, float] | None = None
        self._spawn: Spawn | None = None
        self._pressed_in: dict[int, int] = {}
        """For each pending action, by its number: the tick that was shown when its key was pressed."""

    def press(self, key: str, moment: Moment[GridView], held: bool) -> str | None:
        if action := self.keys.get(key):
            self._pressed_in = {n: tick for n, tick in self._pressed_in.items() if n > moment.ack}
            self._pressed_in[moment.ack + len(moment.pending) + 1] = moment.tick
        return action

    def observe(self, moment: Moment[GridView], now: float) -> None:
        until = now + min(max(moment.period, SHOT_SECONDS[0]), SHOT_SECONDS[1])
        self._visible_shots = [entry for entry in self._visible_shots if entry[2] > now]
        # Each shot is repeated in several snapshots, in case some are lost. Its tick shows whether it is new.
        # Older shots in the first view are skipped, because they were fired before this player joined.
        seen = self._seen_tick or moment.tick - 1
        for shot in moment.view.shots:
            if shot.tick > seen:
                self._visible_shots.append((self._next_shot_id, shot, until))
                self._next_shot_id += len(shot.cells)
                self._kills.extendleft((shot.by, victim) for victim in shot.victims)
        self._seen_tick = moment.tick
        if moment.spectator or not moment.view.player(moment.me):
            self._spawn = None
        elif not self._spawn or self._spawn.player != moment.me:
            self._spawn = Spawn(moment.me, now, moment.ack)

    def scene(self, moment: Moment[GridView], viewport: Viewport, now: float) -> Scene:
        view = moment.view
        me = view.player(moment.me)
        if me:
            self._focus = me.cell
        # The shot that killed this player stays on screen, so that they can see what happened.
        shots = [
            (id, shot, until)
            for id, shot, until in self._visible_shots
            if until > now or (moment.me in shot.victims and not moment.spectator)
        ]
        zoom, spawn = zoom_for(view.size, viewport), self._spawn
        is_new = spawn and (now < spawn.at + YOU_SECONDS or moment.ack == spawn.ack)
        entities = [
            *([_you(me, view.size)] if me and is_new and not viewport.classic else ()),
            *(self._marks(moment, me, viewport) if me else ()),
            *(entity for id, shot, _ in shots for entity in self._shot(id, shot, moment.me, zoom, viewport)),
            *(self._player(player, moment.me, zoom, viewport) for player in view.players),
        ]
        where = f"  at {me.x},{me.y}" if me and view.size > min(viewport.rows, viewport.columns // 2) else ""
        scoreboard = [] if moment.standings else [self._scoreboard(moment)]
        return Scene(
            view.size,
            view.size,
            tuple(entities),
            scale=(1, 1) if viewport.classic else (2 * zoom, zoom),
            focus=self._focus,
            headline=(
                Span(f"Score {moment.standings.get(me.id, me.score):.0f}", Style(bold=True)),
                Span(where),
            )
            if me
            else (),
            panels=(*scoreboard, self._kill_feed(moment)),
            expires=min((until for _, _, until in shots if until > now), default=None),
        )

    def _player(self, player: PlayerView, me: int, zoom: int, viewport: Viewport) -> Entity:
        art, style = player_art(player.facing, zoom, viewport.unicode), player_style(player.id, me)
        return Entity(player.id, player.x, player.y, art, style, "player", rotation=ROTATIONS[player.facing])

    def _shot(
        self, first_id: int, shot: ShotView, me: int, zoom: int, viewport: Viewport
    ) -> Iterator[Entity]:
        art, style = shot_art(shot.facing, zoom, viewport.classic), player_style(shot.by, me)
        for id, (x, y) in enumerate(shot.cells, first_id):
            yield Entity(id, x, y, art, style, "shot", rotation=ROTATIONS[shot.facing])

    def _marks(self, moment: Moment[GridView], me: PlayerView, viewport: Viewport) -> Iterator[Entity]:
        """Mark where each unconfirmed move leads. The keys get instant feedback, without any prediction."""
        art = "·" if viewport.unicode and not viewport.classic else "."
        # Of the keys pressed within one tick, only the last will run.
        numbered = enumerate(moment.pending, moment.ack + 1)
        last_in_tick = {self._pressed_in.get(number): action.name for number, action in numbered}
        cell = me.cell
        for id, name in enumerate(last_in_tick.values(), FIRST_MARK_ID):
            if name in STEPS and on_board(ahead(cell, name), moment.view.size):
                cell = ahead(cell, name)
                yield Entity(id, *cell, (art,), Style(dim=True), "mark")

    def _scoreboard(self, moment: Moment[GridView]) -> Panel:
        ranking = sorted(moment.view.players, key=lambda player: (-player.score, player.id))
        shown = ranking[:SCOREBOARD_LINES]
        if (me := moment.view.player(moment.me)) and me not in shown:
            shown[-1] = me
        lines = tuple((Span(f"{player.score:>3} "), _name(moment, player.id)) for player in shown)
        return Panel(f"Players ({len(ranking)})", lines)

    def _kill_feed(self, moment: Moment[GridView]) -> Panel:
        return Panel("Kills", tuple(_kill_line(moment, killer, victim) for killer, victim in self._kills))


def _kill_line(moment: Moment[GridView], killer: int, victim: int) -> Line:
    """A short name leaves more room for the other."""
    longest = max(FEED_NAME_COLUMNS // 2, FEED_NAME_COLUMNS - len(_name(moment, victim).text))
    first = _name(moment, killer, longest)
    return first, Span(" shot "), _name(moment, victim, FEED_NAME_COLUMNS - len(first.text))


def _you(me: PlayerView, size: int) -> Entity:
    """Under the player, or above them in the last row. Capitals, since an o would look like a shot."""
    x, y = min(max(me.x, 0.5), size - 1.5), me.y + (1 if me.y + 1 < size else -1)
    return Entity(YOU_ID, x, y, ("YOU",), player_style(me.id, me.id), width=1.5)


def _name(moment: Moment[GridView], player: int, longest: int | None = None) -> Span:
    # The client fetches names only for players on the board, so it may lack one who was shot on joining.
    known = player in moment.names or moment.view.player(player)
    name = moment.name(player) if known else "somebody"
    # The number that tells two players of one name apart must not be cut off.
    stem, bracket, number = name.rpartition(" (")
    if longest and len(name) > longest and bracket and len(number) <= 3:
        name = f"{stem[: longest - len(number) - 1]}({number}"
    return Span(name[:longest].rstrip(), player_style(player, moment.me))
