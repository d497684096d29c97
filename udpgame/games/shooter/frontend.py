"""What the keys do, and the scene, which combines the renderer's entities with the HUD."""

from collections.abc import Mapping
from typing import ClassVar

from udpgame.games import ARROW_KEYS, STEPS, Frontend, Moment, Scene, Viewport
from udpgame.games.shooter import hud
from udpgame.games.shooter.codec import ShooterView
from udpgame.games.shooter.controls import LONG_AGO, REPEAT_TICKS
from udpgame.games.shooter.renderer import Renderer
from udpgame.games.shooter.world import HEIGHT, ROW, WIDTH

MAX_PENDING_REPEATS = 32
"""Half of the 64 actions that one command can carry."""


class ShooterFrontend(Frontend[ShooterView]):
    keys: ClassVar[Mapping[str, str]] = {**ARROW_KEYS, "space": "fire", "r": "flip", "s": "shield"}
    help = (("arrows", "move"), ("space", "fire"), ("r", "flip"), ("s", "shield"), ("ijkl", "move"))
    has_panels = False
    draws_names = True

    def __init__(self) -> None:
        self._held: list[str] = []
        self._flipped = LONG_AGO

    def scene(self, moment: Moment[ShooterView], viewport: Viewport, now: float) -> Scene:
        me = moment.view.ship(moment.me)
        return Scene(
            WIDTH,
            HEIGHT,
            tuple(Renderer(moment, viewport).entities()),
            scale=(1, 1 / ROW),
            focus=(me.x, me.y) if me else None,
            headline=hud.headline(moment, viewport),
            banner=hud.banner(moment, viewport),
            smooth=True,
            zoom_step=0.5,
        )

    def press(self, key: str, moment: Moment[ShooterView], held: bool) -> str | None:
        action = self.keys.get(key)
        if held and action in STEPS:
            self._held = [*(other for other in self._held if other != key), key]
            return self._steer()
        if held:
            return "trigger 1" if action == "fire" else action
        if action == "flip":
            # Ignore key repeats, or holding the key would spin the ship.
            repeat, self._flipped = moment.tick - self._flipped <= REPEAT_TICKS, moment.tick
            return None if repeat else action
        # During an outage, drop key repeats, so that the command still has space for other keys.
        backlog = len(moment.pending) >= MAX_PENDING_REPEATS
        return None if backlog and moment.pending[-1].name == action else action

    def release(self, key: str, moment: Moment[ShooterView]) -> str | None:
        if key in self._held:
            self._held.remove(key)
            return self._steer()
        return "trigger 0" if self.keys.get(key) == "fire" else None

    def _steer(self) -> str:
        """If opposite keys are held the later one wins, so reversing does not need a release first."""
        dx = dy = 0
        for key in self._held:
            x, y = STEPS[self.keys[key]]
            dx, dy = x or dx, y or dy
        return f"steer {dx} {dy}"
