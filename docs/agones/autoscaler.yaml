apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: udpgame
spec:
  fleetName: udpgame
  # A server can run out of players, rooms or CPU. Spare servers cover all three, which no one counter does.
  policy:
    type: Buffer
    buffer:
      bufferSize: 2
      minReplicas: 2
      maxReplicas: 20
  sync:
    type: FixedInterval
    fixedInterval:
      seconds: 10
