"""Experiments on udpgame in virtual time. The rest of netsim does not need udpgame."""
