"""`netsim.simulate`: anyone's asyncio code, in virtual time, with simulated hosts and UDP sockets."""
