"""What the telnet server and the gateways share. Each accepts TCP peers and joins on their behalf."""
