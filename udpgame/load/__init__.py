"""`udpgame load`: thousands of real connections from one process."""
