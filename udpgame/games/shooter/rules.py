"""The team of ships, and the phases of a game.

intro -> waves -> warning -> boss -> cleared -> the next intro, or victory
With every ship down: defeat -> the same level's intro, if somebody fires in time
"""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Literal

from udpgame.games import Action, Ended, Option, Outcome, Player, Refusal, Result, Rules, Setup, whole
from udpgame.games.shooter import combat
from udpgame.games.shooter.bosses import spawn_boss
from udpgame.games.shooter.enemies import spawn_enemy
from udpgame.games.shooter.levels import MAX_LEVELS, Level, Spawn, load_levels
from udpgame.games.shooter.ship import FULL_HEALTH, RESPAWN_HEALTH, RESPAWN_TICKS, Ship
from udpgame.games.shooter.world import ASSETS, HEIGHT, KINDS, MAX_SHIPS, SECOND, Enemy, Field

LEVELS = Option("levels", load_levels(ASSETS / "levels"), load_levels, "a level file, or a folder of them")
START = Option("start", 1, whole(1, MAX_LEVELS), "the level to begin with")

PHASES = ("intro", "waves", "warning", "boss", "cleared", "victory", "defeat")
ENDINGS = ("victory", "defeat")
PHASE_SECONDS = {"intro": 3, "warning": 2, "cleared": 4, "victory": 8, "defeat": 12}
RETRY_AFTER = 2 * SECOND
"""The defeat screen ignores `fire` for this long, because players may still be firing from the fight."""
SPAWN_YS = (20.5, 12.5, 28.5, 4.5)
MAX_BLAST_TICKS = 255
BOSS_EXPLOSION_TICKS = SECOND


class ShooterRules(Rules):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.tick = 0
        self.levels = setup.option(LEVELS)
        self.ships: dict[int, Ship] = {}
        self.finished_ships: list[Ship] = []
        """The ships of the game that has just ended. They stay in the snapshot until the next one begins."""
        self.field = Field()
        self.boss: Enemy | None = None
        self.progress = 0.0
        """Progress towards the boss, from 0 to 1."""
        self._spawns: deque[Spawn] = deque()
        self._over = False
        self._random = setup.generator()
        self._blast_ticks = min(max(setup.linger_ticks, SECOND // 2), MAX_BLAST_TICKS)
        self._first_level = min(setup.option(START), len(self.levels)) - 1
        self._late_joiners: set[int] = set()
        self._begin(self._first_level)

    @property
    def level(self) -> Level:
        return self.levels[self.level_index]

    def admit(self, player: Player) -> None:
        # A human can replace a bot: fillers_wanted then has the bot removed before the next tick.
        if (len(self.ships) if player.filler else self._humans()) >= MAX_SHIPS:
            raise Refusal(f"all {MAX_SHIPS} ships are taken; watch, or try another room", try_elsewhere=True)
        teammates = self.ships.values()
        clearance = {y: min([8, *(abs(y - other.y) for other in teammates)]) for y in SPAWN_YS}
        ship = Ship(player, max(SPAWN_YS, key=clearance.__getitem__))
        ship.gun = min((teammate.gun for teammate in teammates), default=1)
        self.ships[player.id] = ship
        if self.phase in ENDINGS:
            self._late_joiners.add(player.id)

    def leave(self, player: int) -> list[Outcome]:
        ship = self._remove(player)
        if not self.ships or not (ship.filler or self._humans()):
            self._restart(self._first_level)
        return [Result(player, ship.score)]

    def score(self, player: int) -> int:
        return self.ships[player].score

    def pending_score(self, player: int) -> int:
        return self.score(player)

    def fillers_wanted(self, asked: int) -> int:
        return min(asked, MAX_SHIPS - self._humans())

    def step(self, tick: int, commands: Mapping[int, Sequence[Action]]) -> list[Outcome]:
        self.tick = tick
        if not self.ships:
            return []
        if self._over:
            self._restart(self._first_level)
        self.phase_age += 1
        for ship in self.ships.values():
            ship.step(commands.get(ship.id, ()), tick, self.field)
        self.field.targets = [ship for ship in self.ships.values() if ship.health]
        combat.move(self.field, self._blast_ticks)
        if self.phase in ENDINGS:
            return self._step_end_screen(commands)
        combat.collide(self.field, self.ships)
        self._update_phase()
        return []

    def _update_phase(self) -> None:
        boss_exploding = self.phase == "cleared" and self.phase_age < BOSS_EXPLOSION_TICKS
        if boss_exploding and self.boss and self.phase_age % 3:
            width, height, *_ = KINDS[self.boss.kind]
            dx, dy = (self._random.uniform(-0.5, 0.5) * size for size in (width, height))
            self.field.add_blast(self.boss.x + dx, self.boss.y + dy)
        elif self.phase == "boss" and self.boss not in self.field.enemies:
            self._clear_level()
        elif not any(ship.health for ship in self.ships.values()):
            self._enter("defeat")
            return
        elif self.phase == "waves":
            self._spawn_due()
        elif self._expired():
            self._next_phase()
        for ship in self.ships.values():
            if ship.down == RESPAWN_TICKS:
                ship.restore(RESPAWN_HEALTH)

    def _next_phase(self) -> None:
        if self.phase == "intro":
            self._enter("waves")
        elif self.phase == "warning":
            self.boss = spawn_boss(self.field, self.level.boss, self.level.boss_health, self._random)
            if self.boss:
                self._enter("boss")
        elif self.level_index + 1 < len(self.levels):
            self._begin(self.level_index + 1)
        else:
            self._enter("victory")

    def _spawn_due(self) -> None:
        """Spawn the enemies whose time has come. If the field is full, they wait."""
        while self._spawns and (spawn := self._spawns[0]).tick <= self.phase_age:
            enemy = spawn_enemy(self.field, spawn.kind, spawn.y, spawn.facing, self._random)
            if not enemy:
                break
            enemy.drop = self._spawns.popleft().drop
            # With several ships, each wave also comes mirrored, so that everyone has enemies to shoot.
            mirrored = HEIGHT - 1 - spawn.y
            if len(self.ships) > 1 and abs(mirrored - spawn.y) > KINDS[spawn.kind].height:
                spawn_enemy(self.field, spawn.kind, mirrored, spawn.facing, self._random)
        self.progress = min(self.phase_age / (self._spawns[-1].tick + 1), 1) if self._spawns else 1
        if not (self._spawns or self.field.enemies):
            self._enter("warning")

    def _clear_level(self) -> None:
        for enemy in tuple(self.field.enemies):
            self.field.destroy(enemy)
        self.field.bullets.clear()
        for ship in self.ships.values():
            ship.score += KINDS[self.level.boss].points + 10 * ship.health
            ship.restore(FULL_HEALTH)
        self._enter("cleared")

    def _step_end_screen(self, commands: Mapping[int, Sequence[Action]]) -> list[Outcome]:
        """The victory or defeat screen. Whoever joins during it stays for the next game."""
        team = [ship for ship in self.ships.values() if ship.id not in self._late_joiners]
        results: list[Outcome] = [Result(ship.id, ship.score) for ship in team]
        fired = any(
            action in (Action("fire"), Action("trigger", (1,)))
            for ship in self.ships.values()
            for action in commands.get(ship.id, ())
            if not ship.filler
        )
        if self.phase == "defeat" and fired and self.phase_age >= RETRY_AFTER:
            self._restart(self.level_index)
            return results
        if not self._expired():
            return []
        reason: Literal["finished", "killed"] = "finished" if self.phase == "victory" else "killed"
        detail = "victory" if self.phase == "victory" else f"defeated in level {self.level_index + 1}"
        # The next game begins a tick later, so that the team's last snapshot still shows this screen.
        self._over, self.finished_ships = True, team
        return results + [Ended(ship.id, reason, self._remove(ship.id).score, detail) for ship in team]

    def _remove(self, player: int) -> Ship:
        self.field.shots = [shot for shot in self.field.shots if shot.owner != player]
        self._late_joiners.discard(player)
        return self.ships.pop(player)

    def _restart(self, level_index: int) -> None:
        self.field.clear()
        self._late_joiners.clear()
        for ship in self.ships.values():
            ship.score, ship.gun, ship.shield, ship.facing = 0, 1, 0, 1
            ship.restore(FULL_HEALTH)
        self._begin(level_index)

    def _begin(self, level_index: int) -> None:
        self.level_index = level_index
        self.boss, self.progress = None, 0
        self._spawns = deque(self.level.spawns)
        self._over, self.finished_ships = False, []
        self._enter("intro")

    def _enter(self, phase: str) -> None:
        self.phase, self.phase_age = phase, 0

    def _expired(self) -> bool:
        return self.phase in PHASE_SECONDS and self.phase_age >= PHASE_SECONDS[self.phase] * SECOND

    def _humans(self) -> int:
        return sum(not ship.filler for ship in self.ships.values())
