"""Files and lines that people write or are given. Each is read, or refused in one harmless line."""

import json
import os
import shutil
import tempfile
from contextlib import chdir
from functools import cache, wraps
from itertools import islice
from pathlib import Path

from netsim.link.grammar import LinkError, parse_link
from netsim.link.model import Link
from netsim.link.presets import PRESETS
from tests.fuzz.games import Audience, assert_harmless
from tests.fuzz.steps import Target, script, steps_of
from tests.fuzz.traffic import GAMES, recording
from udpgame.displays.entities.events import parse_untrusted
from udpgame.displays.entities.stream import Writer
from udpgame.games import Moment, Player, Setup
from udpgame.games.maze.layout import generate
from udpgame.games.maze.mazefile import parse_maze
from udpgame.games.registry import find_game, options_of, parse_options
from udpgame.games.shooter.levels import load_levels
from udpgame.games.sprites import ASSETS, load_sprites
from udpgame.secret import read_secret
from udpgame.storage import replay_format as layout
from udpgame.storage.replay import Replay, ReplayError

TRACE = b"1\n2\r\n2\n\n40\n"


@cache
def scratch():
    folder = tempfile.TemporaryDirectory()
    shutil.copytree(ASSETS / "grid", folder.name, dirs_exist_ok=True)
    Path(folder.name, "recorded").write_bytes(TRACE)
    return folder


def saved(data):
    path = Path(scratch().name, "input")
    path.write_bytes(data)
    return path


def read(parse, source, refusal=ValueError):
    """The parser's result, or None. Only this call may raise the refusal: what uses the result may not."""
    try:
        return parse(source)
    except refusal as error:
        # A ValueError that merely escaped from a library would name no cure.
        assert type(error) in (ValueError, LinkError, ReplayError), repr(error)
        assert_harmless(str(error))
        return None


def in_scratch(run):
    """For text that may name a file: it can reach none outside the scratch folder."""

    @wraps(run)
    def confined(data):
        text = os.fsdecode(data.translate(None, b"/~")).replace("..", "")
        with chdir(scratch().name):
            return run(text)

    return confined


def play(name, options, ticks):
    game = find_game(name)
    rules = game.rules(Setup("fuzz", options.get("period", game.period), options))
    rules.admit(Player(1, "one"))
    for tick in range(1, ticks):
        list(rules.step(tick, {}))
        game.codec.encode(rules)
    return game.codec.encode_static(rules, True) or True


def use_link(text):
    if spec := read(parse_link, text, LinkError):
        assert str(parse_link(str(spec))) == str(spec)
        link = Link(spec, 1, "fuzz")
        for number in range(12):
            now = number * number / 10
            assert all(fate.time >= now for fate in link.send(bytes(number * 100), now))
    return spec


def link_seeds():
    yield from (text.encode() for preset in PRESETS.values() for text in (preset.up, preset.down))
    yield from (f"{name} loss 5%".encode() for name in PRESETS)
    yield b"delay 60ms 50ms distribution normal loss state 1% 2% 3% 4% 5% duplicate 15% corrupt 5% reorder 9%"
    yield b"loss gemodel 5% 25% 90% 1% rate 1mbit 28 limit 10 mtu 576 outage 4s 1s every 7s"
    yield b"trace 'recorded' limit 5"


def run_trace(data):
    return use_link(f"trace '{saved(data)}'")


def run_options(text):
    for name, options in (read(parse_options, [text]) or {}).items():
        # A large maze takes a second to make, which is no fault but would starve the fuzzer.
        return name == "maze" or play(name, options, 3)
    return None


def option_seeds():
    for name in GAMES:
        for option in options_of(find_game(name)).values():
            value = "x".join(map(str, option.default)) if option.name == "size" and name != "grid" else ""
            yield f"{name}.{option.name}={value or str(option.default)[:8]}".encode()


def run_maze(data):
    return (layout := read(parse_maze, data)) and play("maze", {"file": layout}, 2)


def maze_seeds():
    rows = generate(9, 7, Setup("", 1).generator()).rows
    yield "\n".join(rows).encode()
    yield "\r\n".join(rows).replace("#", "█").encode("utf-8-sig")


def run_level(data):
    return (levels := read(load_levels, saved(data))) and play("shooter", {"levels": levels}, 40)


def run_sprites(data):
    sprites = read(load_sprites.__wrapped__, saved(data)) or {}
    for sprite in sprites.values():
        assert_harmless(*sprite.art_at(1.5), *sprite.art_at(0, unicode=False))
    return sprites


def sprite_seeds():
    yield (ASSETS / "grid" / "sprites.toml").read_bytes()
    art = 'art = [["é>"]]\nascii = [["e>", "|"]]\nloop = false\nframe_time = 0.5'
    yield f'version = 1\n[ship]\nimage = "player.png"\n{art}\n'.encode()


def run_entity(data):
    if event := read(parse_untrusted, data.decode(errors="replace")):
        assert parse_untrusted(str(event)) == event
    return event


def entity_seeds():
    game, lines = find_game("shooter"), {}
    writer = Writer(game)
    for snapshot in recording("shooter").watched[::40]:
        moment = Moment(game.decode_untrusted(snapshot), snapshot.tick, game.period, 0, spectator=True)
        lines |= {line.split()[0]: line for line in writer.lines(moment, snapshot.tick / 30).splitlines()}
    return [line.encode() for line in lines.values()]


def run_replay(data):
    """Unless it starts as a replay does, the input is packed into one, with the checksums right."""
    if not data.startswith(layout.MAGIC):
        data = packed(data)
    if not (replay := read(Replay, saved(data), ReplayError)):
        return None
    with replay:
        assert_harmless(replay.header.game, replay.header.room, replay.header.started)
        read(lambda tick: next(replay.moments(tick), None), replay.last_tick, ReplayError)
        moments = read(list, islice(replay.moments(), 20), ReplayError) or []
    for moment in moments[-1:]:
        assert_harmless(*moment.names.values())
        Audience(replay.game).show(moment.view, moment.tick, flags=4)
    return moments


def packed(data):
    """A step is the header, a record of the kind that its code gives, or with 0 the end of a block."""
    (_, header), *steps = steps_of(data) or [(0, b"")]
    file, records = layout.PREAMBLE.pack(layout.MAGIC, layout.VERSION) + layout.block(0, 0, header), b""
    for code, payload in steps:
        if code:
            records += layout.record(code, payload)
        else:
            file, records = file + layout.block(sum(payload[:1]), sum(payload[1:2]), records), b""
    return file


def replay_seeds():
    for name in GAMES:
        game = find_game(name)
        header = layout.Header(name, game.codec.version, "den", game.period, "2026-01-01T00:00:00+00:00")
        steps = [(0, json.dumps(header._asdict()).encode())]
        for tick, shared, private, static, _ in recording(name).watched[:2]:
            body = layout.SNAPSHOT.pack(tick, len(shared)) + shared + private
            steps += [(layout.Kind.NAMES, b'{"1":"Ada"}'), (layout.Kind.STATIC, static)]
            steps += [(layout.Kind.SNAPSHOT, body), (0, bytes([tick, tick]))]
        yield (whole := script([*steps, (0, b"")]))
        yield packed(whole)


TARGETS = {
    "link": Target(in_scratch(use_link), link_seeds),
    "trace": Target(run_trace, lambda: [TRACE]),
    "options": Target(in_scratch(run_options), option_seeds),
    "maze-file": Target(run_maze, maze_seeds),
    "level": Target(run_level, lambda: map(Path.read_bytes, (ASSETS / "shooter" / "levels").glob("*.toml"))),
    "sprites": Target(run_sprites, sprite_seeds),
    "secret": Target(lambda data: read(read_secret, saved(data)), lambda: [b"\xef\xbb\xbf one\r\n\r\ntwo\n"]),
    "entities": Target(run_entity, entity_seeds),
    "replay": Target(run_replay, replay_seeds),
}
