"""One game, stepped with no network: for a server's room, a unit test or a tournament."""

from udpgame.games.errors import GameError
from udpgame.simulation.simulation import Simulation
from udpgame.simulation.simulation import Step as Step  # For the engine only.

__all__ = ["GameError", "Simulation"]
