"""A maze client to build on. It wanders at random, and needs only Python's standard library.

python3 starter.py HOST PORT NAME
"""

import argparse
import random
import socket
import sys
from typing import BinaryIO

# A view is 9 characters:  0 1 2
#                          3 4 5    You are at 4, and north is up.
#                          6 7 8    A space is a passage.
CELL_TO_THE = {"N": 1, "W": 3, "E": 5, "S": 7}


def choose_move(view: str) -> str:
    """Your part. Return N, S, E, W, "." to stay, or "f" to say found."""
    return random.choice([move for move, cell in CELL_TO_THE.items() if view[cell] == " "])


def send(server: socket.socket, kind: bytes, payload: bytes) -> None:
    server.sendall(kind + bytes([len(payload)]) + payload)


def receive(stream: BinaryIO) -> tuple[bytes, bytes]:
    # One recv() may return half a message, or three. A file's read(n) waits for exactly n bytes.
    header = stream.read(2)
    if len(header) < 2 or len(payload := stream.read(header[1])) < header[1]:
        raise EOFError
    return header[:1], payload


def play(host: str, port: int, name: str) -> None:
    gems = 0
    with socket.create_connection((host, port)) as server, server.makefile("rb") as stream:
        send(server, b"H", name.encode()[:255])
        while True:
            kind, payload = receive(stream)
            if kind == b"V":
                send(server, b"M", choose_move(payload.decode()).encode())
            elif kind == b"G":
                gems += 1
                print(f"Gem {gems}", flush=True)
            elif kind == b"T":
                print(payload.decode(), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Wander a maze at random.")
    parser.add_argument("host")
    parser.add_argument("port", type=int, help="the server's --maze-port, by custom 13126")
    parser.add_argument("name", help="your name, or name#secret")
    arguments = parser.parse_args()
    try:
        play(arguments.host, arguments.port, arguments.name)
    except (EOFError, KeyboardInterrupt):
        pass
    except OSError as error:
        sys.exit(f"{arguments.host} port {arguments.port}: {error}; is the maze server running there?")
