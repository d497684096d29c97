"""One game, stepped with no network: for a server's room, a unit test or a tournament."""

from udpgame.games.errors import GameError
from udpgame.simulation.simulation import Simulation, Step

__all__ = ["GameError", "Simulation", "Step"]
