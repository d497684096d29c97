"""The command lines: `gameserver379`, `udpgame`, and the processes that a daemon starts."""
