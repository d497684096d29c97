"""Every target, by name."""

from tests.fuzz import client, files, games, peers, server

TARGETS = server.TARGETS | client.TARGETS | games.TARGETS | peers.TARGETS | files.TARGETS
