"""All the I/O around the server's core. Start at run.py; loop.py is where datagrams come and go."""
