"""A player's ship: its gun, its shield and its health."""

from udpgame.games import Action, Player
from udpgame.games.shooter.helm import Helm
from udpgame.games.shooter.world import SECOND, Field

FULL_HEALTH = 100
HULL = (4, 1.5)
"""What can be hit. It is less than what is drawn, so that a near miss is a miss."""
SHIELD_TICKS = 5 * SECOND
RECHARGE_TICKS = 15 * SECOND
ARRIVAL_GRACE = 2 * SECOND
HIT_GRACE = SECOND // 2
RESPAWN_TICKS = 10 * SECOND
RESPAWN_HEALTH = 50

BEST_GUN = 3
RELOAD_TICKS = 6
SHOT_SPEED = 3
SHOT_TICKS = 3 * RELOAD_TICKS
"""Two thirds of the field, so that enemies get in, and standing back has a price.
Three volleys of three from four ships make MAX_SHOTS."""


class Ship:
    def __init__(self, player: Player, y: float) -> None:
        self.id = player.id
        self.filler = player.filler
        self.helm = Helm(10, y)
        self.facing = 1
        self.health = FULL_HEALTH
        self.gun = 1
        self.score = 0
        self.shield = 0
        """Ticks until the shield is ready again. It is up while that exceeds the recharge."""
        self.grace = ARRIVAL_GRACE
        self.down = 0
        """Ticks since it was shot down."""
        self._reload = 0

    @property
    def x(self) -> float:
        return self.helm.x.at

    @property
    def y(self) -> float:
        return self.helm.y.at

    def take(self, action: Action, tick: int) -> None:
        # The helm listens even in a wreck, or a key released meanwhile would stay down.
        self.helm.take(action, tick)
        if self.health and action.name == "flip":
            self.facing = -self.facing
        elif self.health and action.name == "shield" and not self.shield:
            self.shield = SHIELD_TICKS + RECHARGE_TICKS

    def fly(self, tick: int, field: Field) -> None:
        if not self.health:
            return
        self.helm.advance()
        if not self._reload and self.helm.firing(tick):
            self._reload = RELOAD_TICKS
            x, dx = self.x + self.facing, self.facing * SHOT_SPEED
            field.add_shot("shot" if self.gun == 1 else "beam", self.id, x, self.y, dx, 0)
            if self.gun == BEST_GUN:
                field.add_shot("shot", self.id, x, self.y - 1, dx, -0.4)
                field.add_shot("shot", self.id, x, self.y + 1, dx, 0.4)

    def count_down(self) -> None:
        self.shield = max(self.shield - 1, 0)
        self.grace = max(self.grace - 1, 0)
        self._reload = max(self._reload - 1, 0)
        self.down = 0 if self.health else min(self.down + 1, RESPAWN_TICKS)

    def hurt(self, damage: int) -> None:
        if self.grace or self.shield > RECHARGE_TICKS:
            return
        self.health = max(self.health - damage, 0)
        self.grace = HIT_GRACE
        if not self.health:
            self.gun = max(self.gun - 1, 1)

    def restore(self, health: int) -> None:
        if not self.health:
            self.grace, self.down = ARRIVAL_GRACE, 0
        self.health = health
