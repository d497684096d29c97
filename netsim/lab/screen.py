"""A simulated player's screen: the application's predictor, drawn as often as a terminal would draw it."""

import math
from collections import deque
from typing import Any

from netsim.lab.game_failure import SceneSampler
from netsim.lab.meter import Samples
from netsim.lab.network import ClientNode, Network
from udpgame.app.prediction import Predictor
from udpgame.games import Action, Moment, Scene, Viewport
from udpgame.games.game import AnyGame

FRAME_SECONDS = 1 / 60
VIEWPORT = Viewport(classic=True)


class Screen:
    """Measures when each key first shows, and how far each snapshot corrects the player's position."""

    def __init__(
        self, network: Network, node: ClientNode, game: AnyGame, samples: Samples, predict: bool
    ) -> None:
        self._network = network
        self._node = node
        self._samples = samples
        self._frontend = game.frontend()
        self._predictor = Predictor(game) if predict and game.predict else None
        self._sampler = SceneSampler(game)
        self._unshown: deque[tuple[int, float]] = deque()
        self._ack = 0
        self._position: tuple[float, float] | None = None
        self._drawn_at = -math.inf
        self._next_frame = math.inf

    def on_view(self, moment: Moment[Any]) -> None:
        node, self._ack = self._node, moment.ack
        if self._predictor:
            self._frontend.observe(moment, node.now)
            self._predictor.observe(moment, node.client.link(node.now).round_trip, node.now)
        self._sampler.see(moment, node.now)  # A predictor makes no scene while it has nothing to predict.
        self._redraw(self._predictor.redraw_delay if self._predictor else 0)

    def on_keystroke(self, number: int, action: Action) -> None:
        self._unshown.append((number, self._network.now))
        if self._predictor:
            self._predictor.add_action(number, action, self._node.now)
        self._redraw()

    def _redraw(self, delay: float = 0) -> None:
        when = max(self._network.now + delay, self._drawn_at + FRAME_SECONDS)
        if when < self._next_frame:
            self._next_frame = when
            self._network.at(when, self._draw, when)

    def _draw(self, when: float) -> None:
        if when != self._next_frame:
            return
        self._drawn_at, self._next_frame = when, math.inf
        while self._unshown and self._unshown[0][0] <= self._ack:
            self._samples.responses.append(when - self._unshown.popleft()[1])
        predictor, now = self._predictor, self._node.now
        if not predictor or self._node.client.goodbye:
            return
        if scene := predictor.scene(self._scene, now):
            self._measure_keys(predictor)
            self._measure_correction(predictor.correction, scene)
            if scene.expires is not None:
                self._redraw(scene.expires - now)
        elif predictor.active:
            self._unshown.clear()  # The game has nothing of this player's to move, as between rounds.

    def _measure_keys(self, predictor: Predictor) -> None:
        """A predicted key counts only if the player would be somewhere else without it."""
        now = self._node.now
        if not (self._unshown and (shown := predictor.moment(now))):
            return
        while self._unshown and self._unshown[0][0] <= shown.ack:
            number, pressed_at = self._unshown.popleft()
            without = predictor.moment(now, omit=number)
            if without and self._scene(without).focus != self._scene(shown).focus:
                self._samples.responses.append(self._network.now - pressed_at)

    def _measure_correction(self, cells: float | None, scene: Scene) -> None:
        """A player who stands still is always predicted well, so those snapshots do not count."""
        if cells is not None:
            if cells or scene.focus != self._position:
                self._samples.corrections.append(cells)
            self._position = scene.focus

    def _scene(self, moment: Moment[Any]) -> Scene:
        return self._frontend.scene(moment, VIEWPORT, self._node.now)
