"""What a maze player sees, which is the map that they have uncovered, and what the keys do."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, reduce
from typing import ClassVar

from udpgame.games import ARROW_KEYS, Entity, Frontend, Line, Moment, Scene, Span, Style, Viewport
from udpgame.games.maze.codec import MazeView, Overview, Sight
from udpgame.games.maze.explored import ExploredMap
from udpgame.games.maze.layout import PASSAGE, STEPS, WALL, Cell, Layout, ahead, around
from udpgame.games.maze.rules import GEMS_WANTED, SYNONYMS

GEM_SECONDS = 1.5
MARGIN = 5
"""The map scrolls when the player is this many cells from its edge, and otherwise holds still."""
MAX_CELLS_SHOWN = 2500
"""A window shows a spectator all of a maze up to this size. The limit is there as each wall is an entity."""
ME = Style("green", bold=True)
GEM = Style("magenta", bold=True)
CONFIRM_FOUND: tuple[Line, ...] = (
    (Span("Challenge 2 is for clients of one name to find each other."),),
    (Span("Are there two or more of you, all on this cell?", Style(bold=True)),),
    (Span("If not, you are all out."),),
    (Span("f again: yes    a move: carry on", Style(dim=True)),),
)

MARK_ID = 1 << 32
FIRST_GEM_ID = 2 << 32
ORIGIN_CELL_ID = 4 << 32


class MazeFrontend(Frontend[MazeView]):
    keys: ClassVar[Mapping[str, str]] = {
        **{key: SYNONYMS[direction] for key, direction in ARROW_KEYS.items()},
        ".": "stay",
        "f": "found",
    }
    help = (("ijkl/arrows", "walk over the dots"), ("f", "claim a meeting of your clients"))
    has_panels = False

    def __init__(self) -> None:
        self._explored = ExploredMap()
        self._corner: Cell | None = None
        self._highlight_until = 0.0
        self._confirming = False

    def observe(self, moment: Moment[MazeView], now: float) -> None:
        if isinstance(sight := moment.view, Sight):
            if self._explored.sight and sight.gems > self._explored.sight.gems:
                self._highlight_until = now + GEM_SECONDS
            self._explored.add(sight)

    def press(self, key: str, moment: Moment[MazeView], held: bool) -> str | None:
        move = self.keys.get(key)
        self._confirming = move == "found" and not self._confirming
        if self._confirming:
            return None
        # Hitting a wall ends the game, so send a step only if the map is up to date and shows a passage.
        if move in STEPS and not (
            moment.view == self._explored.sight
            and self._explored.is_passage(ahead(self._destination(moment), move))
        ):
            return None
        return move

    def _destination(self, moment: Moment[MazeView]) -> Cell:
        return reduce(ahead, (action.name for action in moment.pending), self._explored.here)

    def scene(self, moment: Moment[MazeView], viewport: Viewport, now: float) -> Scene:
        if isinstance(moment.view, Overview):
            return self._overview(moment, moment.view, viewport)
        explored, size = self._explored, _cells_in(viewport)
        left, top = corner = self._follow(explored.here, size)
        lit = around(explored.here)
        entities = list(_walls(explored.cells.get, corner, size, viewport, lit))
        dot = ("•" if viewport.unicode else ".",)
        entities += [
            Entity(_cell_id(cell), cell[0] - left, cell[1] - top, dot, Style("yellow"), "dot")
            for cell in _window(corner, size)
            if explored.is_passage(cell) and cell not in explored.searched
        ]
        if moment.pending:
            x, y = self._destination(moment)
            entities.append(Entity(MARK_ID, x - left, y - top, ("()",), Style("green", dim=True), "mark"))
        highlighted = now < self._highlight_until
        x, y = explored.here
        entities.append(Entity(moment.me, x - left, y - top, ("@@",), GEM if highlighted else ME, "player"))
        return Scene(
            *size,
            tuple(entities),
            headline=_progress(moment.view, viewport, highlighted),
            banner=CONFIRM_FOUND if self._confirming else (),
            expires=self._highlight_until if highlighted else None,
        )

    def _overview(self, moment: Moment[MazeView], view: Overview, viewport: Viewport) -> Scene:
        layout, space = view.layout, _cells_in(viewport)
        size = whole = layout.width, len(layout.rows)
        followed = next((player for player in view.players if player.id == moment.me), None)
        # Use small cells if that lets the spectator see the whole maze.
        compact = viewport.unicode and not (viewport.pixels or _fits(whole, space))
        compact = compact and _fits(whole, (viewport.columns, 2 * viewport.rows))
        if not (compact or (viewport.pixels and whole[0] * whole[1] <= MAX_CELLS_SHOWN)):
            size = min(space[0], whole[0]), min(space[1], whole[1])
        left, top = self._follow((followed or view.players[0]).cell, size) if view.players else (0, 0)
        left, top = corner = self._corner = (
            max(0, min(left, whole[0] - size[0])),
            max(0, min(top, whole[1] - size[1])),
        )

        entities = (
            [_in_half_blocks(layout)] if compact else list(_walls(layout.at, corner, size, viewport, []))
        )
        gem_art, player_art = ("◆", "@") if compact else ("<>", "@@")
        for id, _, (x, y), _ in [followed] if followed else view.players:
            entities.append(Entity(FIRST_GEM_ID + id, x - left, y - top, (gem_art,), GEM, "gem"))
        for player in sorted(view.players, key=lambda player: player is followed):
            (x, y), style = player.cell, ME if player is followed else Style("yellow", bold=True)
            entities.append(Entity(player.id, x - left, y - top, (player_art,), style, "player"))
        visible = tuple(e for e in entities if 0 <= e.x < size[0] and 0 <= e.y < size[1])
        whose = (Span(moment.name(followed.id), ME), Span(f"  Gems {followed.gems}  ")) if followed else ()
        headline = (*whose, Span(f"Players {len(view.players)}"))
        return Scene(
            *size,
            visible,
            scale=(1, 0.5) if compact else (2, 1),
            focus=(followed.cell[0] - left, followed.cell[1] - top) if followed else None,
            headline=headline,
            zoom_step=0 if compact else 1,
        )

    def _follow(self, cell: Cell, size: Cell) -> Cell:
        """The top left cell to show. The scene holds only visible cells, so a large maze is no slower."""
        corner = self._corner or (cell[0] - size[0] // 2, cell[1] - size[1] // 2)
        self._corner = _scroll(corner[0], cell[0], size[0]), _scroll(corner[1], cell[1], size[1])
        return self._corner


def _scroll(start: int, position: int, length: int) -> int:
    margin = min(MARGIN, (length - 1) // 2)
    return max(position + margin + 1 - length, min(start, position - margin))


def _cells_in(viewport: Viewport) -> Cell:
    return max(viewport.columns // 2, 3), max(viewport.rows, 3)


def _fits(size: Cell, space: Cell) -> bool:
    return size[0] <= space[0] and size[1] <= space[1]


def _window(corner: Cell, size: Cell) -> Iterator[Cell]:
    return ((corner[0] + x, corner[1] + y) for y in range(size[1]) for x in range(size[0]))


def _cell_id(cell: Cell) -> int:
    return ORIGIN_CELL_ID + (cell[1] << 16) + cell[0]


def _walls(
    at: Callable[[Cell], str | None], corner: Cell, size: Cell, viewport: Viewport, lit: list[Cell]
) -> Iterator[Entity]:
    solid = "█" if viewport.unicode and not viewport.classic else WALL
    for cell in _window(corner, size):
        if (character := at(cell)) and character != PASSAGE:
            art = (2 * (solid if character == WALL else character),)
            style = Style("cyan") if cell in lit else Style("blue")
            yield Entity(_cell_id(cell), cell[0] - corner[0], cell[1] - corner[1], art, style, "wall")


@lru_cache(maxsize=1)
def _in_half_blocks(layout: Layout) -> Entity:
    """Every wall as one picture, in which a cell is one column wide and half a row high."""
    width, height = layout.width, len(layout.rows)

    def is_wall(x: int, y: int) -> bool:
        return y < height and layout.at((x, y)) != PASSAGE

    art = tuple(
        "".join(" ▀▄█"[is_wall(x, y) + 2 * is_wall(x, y + 1)] for x in range(width))
        for y in range(0, height, 2)
    )
    return Entity(ORIGIN_CELL_ID, (width - 1) / 2, len(art) - 0.5, art, Style("blue"), "", width, height)


def _progress(sight: Sight, viewport: Viewport, highlighted: bool) -> Line:
    have, lack = "◆◇" if viewport.unicode else "*-"
    shown = min(sight.gems, GEMS_WANTED)
    return (
        Span(f"Gems {sight.gems} ", Style(bold=True)),
        Span(have * shown, GEM),
        Span(lack * (GEMS_WANTED - shown), Style(dim=True)),
        Span(f"  Moves {sight.moves}"),
        *(Span(f"  Challenge {number} done", ME) for number in sight.challenges),
        Span("  A gem!" if highlighted else "", GEM),
    )
