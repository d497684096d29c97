"""One game, stepped with no network: for a server's room, a unit test or a tournament."""

from udpgame.simulation.simulation import GameError, Simulation, Step

__all__ = ["GameError", "Simulation", "Step"]
