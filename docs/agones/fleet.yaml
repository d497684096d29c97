apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: udpgame
spec:
  replicas: 2
  scheduling: Packed
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 8989
          protocol: UDP
      # The server reports once a second, for as long as its loop runs.
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      # What one server is offered. Measure your own games and machines before you rely on these.
      counters:
        players:
          count: 0
          capacity: 500
        rooms:
          count: 0
          capacity: 50
      lists:
        rooms:
          capacity: 50
      template:
        spec:
          # How long players may play on after their server has been deleted.
          terminationGracePeriodSeconds: 600
          containers:
            - name: udpgame
              image: registry.example/udpgame:0.2.0
              args: ["16", "0.2", "8989", "1", "--foreground", "--agones"]
              lifecycle:
                preStop:
                  exec:
                    command: ["udpgame", "drain", "8989", "--wait"]
              # A server uses one core. It has no CPU limit, because throttling would delay ticks.
              resources:
                requests:
                  cpu: "1"
                  memory: 256Mi
                limits:
                  memory: 512Mi
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities:
                  drop: ["ALL"]
              volumeMounts:
                - name: state
                  mountPath: /tmp
                - name: data
                  mountPath: /data
          volumes:
            - name: state
              emptyDir: {}
            # The scores end with the pod. docs/agones.md has the alternative.
            - name: data
              emptyDir: {}
