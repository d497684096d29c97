"""`gameserver379 --agones`: reporting to the sidecar of Agones, which runs game servers on Kubernetes."""
