"""A player's ship: its gun, its shield and its health."""

from collections.abc import Sequence

from udpgame.games import Action, Player
from udpgame.games.shooter.controls import Controls
from udpgame.games.shooter.world import SECOND, Field

FULL_HEALTH = 100
HITBOX = (4, 1.5)
"""Width and height. It is smaller than the sprite, so that what looks like a near miss does no damage."""
SHIELD_TICKS = 5 * SECOND
RECHARGE_TICKS = 15 * SECOND
SPAWN_IMMUNE_TICKS = 2 * SECOND
HIT_IMMUNE_TICKS = SECOND // 2
RESPAWN_TICKS = 10 * SECOND
RESPAWN_HEALTH = 50

BEST_GUN = 3
RELOAD_TICKS = 6
SHOT_SPEED = 3
SHOT_SPREAD = 0.4
SHOT_TICKS = 3 * RELOAD_TICKS
"""A shot crosses two thirds of the field, so a ship at the back cannot hit enemies as they enter.
Three volleys of three from four ships make MAX_SHOTS."""


class Ship:
    def __init__(self, player: Player, y: float) -> None:
        self.id = player.id
        self.filler = player.filler
        self.controls = Controls(10, y)
        self.facing = 1
        self.health = FULL_HEALTH
        self.gun = 1
        self.score = 0
        self.shield = 0
        """Ticks until the shield is ready again. It is up while that exceeds the recharge."""
        self.immune_ticks = SPAWN_IMMUNE_TICKS
        self.down = 0
        """Ticks since it was shot down."""
        self.reload = 0

    @property
    def x(self) -> float:
        return self.controls.x.at

    @property
    def y(self) -> float:
        return self.controls.y.at

    def step(self, actions: Sequence[Action], tick: int, field: Field) -> None:
        """One tick, for the server's rules and for the client's prediction alike."""
        self.count_down()
        for action in actions:
            self.apply(action, tick)
        self.fly(tick, field)

    def apply(self, action: Action, tick: int) -> None:
        # The controls get actions even while the ship is down, or a key released meanwhile would stay held.
        self.controls.apply(action, tick)
        if self.health and action.name == "flip":
            self.facing = -self.facing
        elif self.health and action.name == "shield" and not self.shield:
            self.shield = SHIELD_TICKS + RECHARGE_TICKS

    def fly(self, tick: int, field: Field) -> None:
        if not self.health:
            return
        self.controls.advance()
        if not self.reload and self.controls.firing(tick):
            self.reload = RELOAD_TICKS
            x, dx = self.x + self.facing, self.facing * SHOT_SPEED
            field.add_shot("shot" if self.gun == 1 else "beam", self.id, x, self.y, dx, 0)
            if self.gun == BEST_GUN:
                field.add_shot("shot", self.id, x, self.y - 1, dx, -SHOT_SPREAD)
                field.add_shot("shot", self.id, x, self.y + 1, dx, SHOT_SPREAD)

    def count_down(self) -> None:
        self.shield = max(self.shield - 1, 0)
        self.immune_ticks = max(self.immune_ticks - 1, 0)
        self.reload = max(self.reload - 1, 0)
        self.down = 0 if self.health else min(self.down + 1, RESPAWN_TICKS)

    def hurt(self, damage: int) -> None:
        if self.immune_ticks or self.shield > RECHARGE_TICKS:
            return
        self.health = max(self.health - damage, 0)
        self.immune_ticks = HIT_IMMUNE_TICKS
        if not self.health:
            self.gun = max(self.gun - 1, 1)

    def restore(self, health: int) -> None:
        if not self.health:
            self.immune_ticks, self.down = SPAWN_IMMUNE_TICKS, 0
        self.health = health
