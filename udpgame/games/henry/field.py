"""Sizes and speeds. A point is the complex number x + yi, with x from the left and y from the top."""

WIDTH, HEIGHT = 1000, 700
PLAYER_RADIUS = 45
CUPCAKE_RADIUS = 15
GROWTH = 5
MAX_WAYPOINTS = 32


def on_field(point: complex) -> bool:
    return 0 <= point.real <= WIDTH and 0 <= point.imag <= HEIGHT


def radius_after(cupcakes: int) -> int:
    return PLAYER_RADIUS + GROWTH * cupcakes


def speed(radius: int) -> float:
    """In units per tick."""
    return PLAYER_RADIUS * PLAYER_RADIUS / 2.1 / radius
