"""The book's own client, unmodified, against the terminal client.

Set UDPGAME_SCREENSHOTS to a folder to keep pictures of Racket's window; that needs ImageMagick.
"""

import asyncio
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack

import pytest

import udpgame
from tests.client_urwid.pty_client import pty_client
from tests.real_server import real_server

BOOK_PORT = 4567
HOST = f"127.45.{os.getpid() // 250 % 250}.{os.getpid() % 250 + 1}"
"""The port cannot be chosen, so each run takes a loopback address of its own."""
MAX_WAIT = 120


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


def start(stack, *command, stop=signal.SIGTERM, **options):
    process = stack.enter_context(subprocess.Popen(command, text=True, **options))
    stack.callback(process.send_signal, stop)
    return process


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=MAX_WAIT).stdout


def screenshot(name):
    if folder := os.environ.get("UDPGAME_SCREENSHOTS"):
        time.sleep(2)  # Racket draws some way behind.
        run("import", "-window", "root", os.path.join(folder, f"{name}.png"))


def short_tour(here, stops):
    stops = list(stops)
    while stops:
        stops.sort(key=lambda stop: abs(stop - here))
        yield (here := stops.pop(0))


async def watch_and_click(server, terminal, window):
    """Watch one game from a third connection, and click for both players."""
    async with udpgame.connect(*server.address, role="watch") as watcher, asyncio.timeout(MAX_WAIT):

        async def until(condition):
            async for moment in watcher:
                terminal._read(0)
                eaters = {moment.name(eater.id): eater for eater in moment.view.eaters}
                if condition(moment.view, eaters):
                    return moment, eaters
            raise AssertionError(watcher.goodbye)

        moment, eaters = await until(lambda view, eaters: eaters.keys() == {"Ada", "Bo"})
        ada, bo, game = eaters["Ada"].id, eaters["Bo"].id, moment.view.games_finished

        terminal.until("Cupcakes left")
        before_the_end = len(terminal.received)
        terminal.type("\x1b[<0;28;12M\x1b[<0;28;12m")
        await until(lambda view, now: now["Bo"].position != eaters["Bo"].position)

        # The book's client sends a click only once it has accepted a state, so these prove that it has.
        async for moment in watcher:
            if moment.view.games_finished > game:
                break
            if not moment.view.eater(ada).waypoints:
                for cupcake in short_tour(moment.view.eater(ada).position, moment.view.cupcakes):
                    x, y = (
                        f"{min(max(n, 20), most):.0f}"
                        for n, most in ((cupcake.real, 980), (cupcake.imag, 680))
                    )
                    run("xdotool", "mousemove", "--window", window, x, y, "click", "--delay", "0", "1")
                screenshot("game")
                await asyncio.sleep(0.3)
            terminal._read(0)
        table = dict(moment.view.table)
        assert table.keys() == {ada, bo} and sum(table.values()) == 10 and table[ada] > 0
        terminal.until(lambda: re.search(rb"wins|draw", terminal.received[before_the_end:]))
        screenshot("score")


@needs("racket", "Xvfb", "xdotool")
def test_the_books_client_plays_a_whole_game_against_the_terminal(monkeypatch):
    with ExitStack() as stack:
        flags = "--game", "henry", "--set", "henry.wait=3", "--set", "henry.period=0.05"
        server = stack.enter_context(real_server("--universe-port", BOOK_PORT, *flags, bind=HOST))
        xvfb = start(
            stack,
            "Xvfb",
            "-displayfd",
            "1",
            "-screen",
            "0",
            "1040x740x24",
            "-nolisten",
            "tcp",
            stdout=subprocess.PIPE,
        )
        monkeypatch.setenv("DISPLAY", f":{xvfb.stdout.readline().strip()}")
        monkeypatch.setenv("NO_AT_BRIDGE", "1")
        book = "racket", "-l", "racket/base", "-l", "realm/chapter14/client"
        racket = start(stack, *book, "-e", f'(lets-eat "Ada" "{HOST}")', stop=signal.SIGKILL)
        window = run("xdotool", "search", "--sync", "--onlyvisible", "--name", "^Ada$").split()[0]
        terminal = stack.enter_context(pty_client(*server.address, "--name", "Bo"))
        asyncio.run(watch_and_click(server, terminal, window))
        assert racket.poll() is None


@needs("racket")
def test_any_name_reaches_a_racket_reader_as_a_plain_string():
    name = 'a"\\) |;λ李\U0001f600'
    codes = " ".join(str(ord(character)) for character in name)
    with real_server("--universe-port", 0, "--set", "henry.wait=0") as server:
        program = f"""
            (define-values (in out) (tcp-connect "127.0.0.1" {server.services["universe"]}))
            (write `(REGISTER ((name ,(list->string (map integer->char '({codes})))))) out)
            (newline out)
            (flush-output out)
            (define okay (read in))
            (define id (read in))
            (define state (let next () (define message (read in)) (if (pair? message) message (next))))
            (define id-in-state (vector-ref (struct->vector (caadr state)) 1))
            (write (map char->integer (string->list (string-append id id-in-state))))
        """
        read_back = run("racket", "-l", "racket/base", "-l", "racket/tcp", "-e", program)
    assert read_back == f"({codes} {ord('1')} {codes} {ord('1')})"
