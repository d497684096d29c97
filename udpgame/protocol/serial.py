"""32-bit numbers that wrap round: commands, ticks and tells (RFC 1982's arithmetic)."""

MASK = 0xFFFF_FFFF
_HALF = 0x8000_0000


def ahead_by(number: int, reference: int) -> int:
    """How far `number` is after `reference`, the short way round: negative if it is before.

    Either may be a plain count that has outgrown 32 bits.
    """
    return ((number - reference + _HALF) & MASK) - _HALF
