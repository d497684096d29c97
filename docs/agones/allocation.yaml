# Finds a server for the room "den". Write your room's name, in lower case, in both places.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  scheduling: Packed
  # The first selector that matches any server wins.
  selectors:
    # The server that holds the room.
    - matchLabels:
        agones.dev/fleet: udpgame
      gameServerState: Allocated
      lists:
        rooms:
          containsValue: den
    # A server that is in use, and has space for another room and its players.
    - matchLabels:
        agones.dev/fleet: udpgame
      gameServerState: Allocated
      counters:
        players:
          minAvailable: 16
        rooms:
          minAvailable: 1
      lists:
        rooms:
          minAvailable: 1
    # A spare server, unless it shows no space because it is draining or busy.
    - matchLabels:
        agones.dev/fleet: udpgame
      gameServerState: Ready
      counters:
        rooms:
          minAvailable: 1
  # Reserves the name, so that friends get the same server even before the first of them has joined.
  lists:
    rooms:
      addValues: [den]
