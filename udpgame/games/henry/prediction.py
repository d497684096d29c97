"""henry's prediction: everyone follows their waypoints. Only the server decides who eats a cupcake."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from udpgame.games import Action, Moment
from udpgame.games.henry.codec import EaterView, HenryView
from udpgame.games.henry.rules import Eater


def predict(history: Sequence[Moment[HenryView]], commands: Sequence[Sequence[Action]]) -> HenryView | None:
    view, me = history[-1].view, history[-1].me
    if not view.eater(me):
        return None
    eaters = []
    for id, score, position, waypoints in view.eaters:
        eater = Eater(position, score, deque(waypoints))
        for actions in commands:
            if id == me:
                eater.add_waypoints(actions)
            eater.move()
        eaters.append(EaterView(id, score, eater.position, tuple(eater.waypoints)))
    return replace(view, eaters=tuple(eaters))
