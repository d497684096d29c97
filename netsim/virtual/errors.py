"""Why a simulation cannot go on."""


class SimulationError(RuntimeError):
    """The program did something that cannot be simulated, or it would never finish.

    It is not an OSError, which network code is used to catching and ignoring.
    """
