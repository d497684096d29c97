"""The server's process: all the I/O around its core. Start at run.py; loop.py reads and sends datagrams."""
