"""grid with shooter's period and snapshot size. In shooter itself players die, and would have to rejoin."""

from dataclasses import replace

from udpgame.games import Codec
from udpgame.games.grid import GAME as GRID
from udpgame.games.shooter import GAME as SHOOTER

SNAPSHOT_BYTES = 209
"""The mean in `netsim run --game shooter --delivery once` is 247 bytes, of which 38 are headers."""


class _PaddedCodec(Codec):
    def encode(self, rules):
        return GRID.codec.encode(rules)

    def encode_private(self, rules, player):
        return bytes(max(0, SNAPSHOT_BYTES - len(self.encode(rules))))

    def decode(self, snapshot):
        return GRID.codec.decode(snapshot._replace(private=b""))

    def to_json(self, view):
        return GRID.codec.to_json(view)

    def scores(self, view, me):
        return GRID.codec.scores(view, me)


GAME = replace(GRID, name="padded", period=SHOOTER.period, codec=_PaddedCodec())


def install(folder):
    """Register the game as a plug-in, for any process that has `folder` on its path."""
    (info := folder / "padded-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: padded\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[udpgame.games]\n{GAME.name} = {__name__}:GAME\n")
