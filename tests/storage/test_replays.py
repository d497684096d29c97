import errno
import json
import os
import re
import threading
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest

from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from tests.real_server import MAX_WAIT
from udpgame.daemon.dispatch import dispatch_event
from udpgame.games import Moment, Snapshot
from udpgame.games.registry import find_game, game_names
from udpgame.protocol.handshake import Request
from udpgame.server.settings import Settings
from udpgame.storage import recorder as recording
from udpgame.storage import replay as reading
from udpgame.storage import replay_folder
from udpgame.storage.recorder import Recorder
from udpgame.storage.replay import Replay, ReplayError
from udpgame.storage.replay_folder import ReplayFolder, is_brief, read_end
from udpgame.storage.replay_format import MAGIC, MAX_BLOCK_BYTES, PREAMBLE, End, Flag, Header, block

SAMPLE = Path(__file__).parent / "samples" / "grid-v1.replay"
HEADER = Header("grid", 1, "main", 0.2, "")


@pytest.fixture
def raw(monkeypatch):
    """Makes each view the snapshot itself."""
    game = find_game("grid")
    codec = type("Raw", (type(game.codec),), {"decode": lambda self, snapshot: snapshot})()
    monkeypatch.setattr(reading, "find_game", lambda name: replace(game, codec=codec))


def snapshot(tick, size=8):
    return Snapshot(tick, os.urandom(size), b"p%d" % tick, b"map %d" % (tick // 7), spectator=True)


def record(folder, snapshots, budget=10**9, period=0.2, room="main"):
    recorder = Recorder(ReplayFolder(folder, budget))
    recorder.start(room, "grid", 1, period)
    for each in snapshots:
        recorder.add(room, each, {1: f"name {each.tick // 13}"})
    recorder.close(MAX_WAIT)
    return list(folder.iterdir())


def ticks(path):
    with Replay(path) as replay:
        return [moment.tick for moment in replay.moments()]


def forged(path, rest=b"", **header):
    facts = json.dumps(HEADER._replace(**header)._asdict()).encode()
    path.write_bytes(PREAMBLE.pack(MAGIC, 1) + block(0, 0, facts) + rest)
    return path


@pytest.mark.parametrize("game", game_names())
def test_a_replay_shows_what_a_spectator_saw(game, tmp_path):
    settings = Settings(game=game, options={"maze": {"spectators": True}}, bots=1, record=True)
    network = Network(settings, parse_two_way(""), 1)
    network.join(Request(name="ann"))
    network.run(0.1)
    watcher = network.join(Request(role="watch"))
    network.run(2.5)
    recorder = Recorder(ReplayFolder(tmp_path / "replays", 10**9))
    for event in network.server_events:
        dispatch_event(None, recorder, event)
    recorder.close(MAX_WAIT)

    seen = {event.tick: event.view for event in watcher.events if isinstance(event, Moment)}
    with Replay(*(tmp_path / "replays").iterdir()) as replay:
        moments = {moment.tick: moment for moment in replay.moments()}
        assert (replay.game.name, replay.complete) == (game, True)
    assert len(seen) > 5
    assert seen == {tick: moments[tick].view for tick in seen}
    assert moments[max(seen)].names[1] == "ann"


def test_the_stored_sample_plays():
    with Replay(SAMPLE) as replay:
        assert replay.header[:4] == ("grid", 1, "main", 0.2)
        assert (replay.first_tick, replay.last_tick, replay.complete) == (1, 25, True)
        last = next(replay.moments(25))
        assert last.names[1] == "李"
        players = replay.game.codec.to_json(last.view)["players"]
        assert [(player["id"], player["x"], player["y"]) for player in players] == [
            (1, 7, 3),
            (2, 7, 9),
            (3, 4, 3),
        ]


def test_seeking_lands_on_any_tick_with_its_names_and_static_data(tmp_path, raw, monkeypatch):
    monkeypatch.setattr(reading, "MAX_SEEK_POINTS", 4)
    snapshots = [snapshot(tick) for tick in range(40, 240)]
    with Replay(*record(tmp_path, snapshots)) as replay:
        for wanted in reversed(snapshots):
            moment = next(replay.moments(wanted.tick))
            assert (moment.view, moment.names) == (wanted, {1: f"name {wanted.tick // 13}"})
        assert [moment.view for moment in replay.moments(-5)] == snapshots
        assert list(replay.moments(240)) == []


def test_cut_off_anywhere_a_file_plays_its_whole_blocks_or_says_why_not(tmp_path):
    whole, lengths = SAMPLE.read_bytes(), set()
    for size in range(len(whole)):
        (path := tmp_path / "cut").write_bytes(whole[:size])
        try:
            played = ticks(path)
        except ReplayError:
            assert not lengths
        else:
            assert played == list(range(1, len(played) + 1))
            lengths.add(len(played))
    assert lengths == {10, 20, 25}


def test_damage_to_any_byte_is_reported_and_nothing_false_is_shown(tmp_path):
    whole = SAMPLE.read_bytes()
    with Replay(SAMPLE) as replay:
        truth = list(replay.moments())
    for at in range(len(whole)):
        (path := tmp_path / "hurt").write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        shown = []
        with pytest.raises(ReplayError, match="hurt"), Replay(path) as replay:
            shown.extend(replay.moments())
        assert shown == truth[: len(shown)]


def test_a_foreign_file_is_named_for_what_it_is(tmp_path):
    path = tmp_path / "file"
    cases = {
        "No such file": lambda: path,
        "is not a file": lambda: tmp_path,
        "is empty": lambda: path.touch() or path,
        "not a udpgame replay": lambda: __file__,
        "version 2; upgrade": lambda: path.write_bytes(PREAMBLE.pack(MAGIC, 2)) and path,
        "no game is called 'chess'": lambda: forged(path, game="chess"),
        "version 99 of grid's snapshots": lambda: forged(path, codec=99),
        "damaged in its header": lambda: forged(path, period=0),
        "before its first snapshot": lambda: forged(path),
        "damaged at its start": lambda: forged(path, block(1, 1, bytes(MAX_BLOCK_BYTES + 5))),
    }
    for words, make in cases.items():
        with pytest.raises(ReplayError, match=words):
            ticks(make())


def test_memory_does_not_grow_with_a_files_length(tmp_path, raw, monkeypatch):
    monkeypatch.setattr(reading, "MAX_SEEK_POINTS", 16)

    def peak(count):
        (path,) = record(tmp_path / str(count), map(snapshot, range(1, count + 1)), period=2)
        tracemalloc.start()
        with Replay(path) as replay:
            assert sum(1 for _ in replay.moments()) == count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(2000) < 1.5 * peak(50)


def test_the_budget_deletes_the_oldest_replays_and_nothing_else(tmp_path, raw):
    (notes := tmp_path / "notes.txt").write_text("mine")
    (old := tmp_path / "old.replay").write_bytes(bytes(50_000))
    os.utime(old, (0, 0))
    files = record(tmp_path, (snapshot(tick, 200) for tick in range(1, 2001)), budget=100_000)
    files.remove(notes)
    assert old not in files
    assert 70_000 < sum(file.stat().st_size for file in files) <= 100_000
    kept = sorted(tick for file in files for tick in ticks(file))
    assert kept == list(range(kept[0], 2001))


def test_a_rooms_name_cannot_choose_the_file(tmp_path, raw):
    for _ in range(2):
        files = record(tmp_path / "replays", [snapshot(1)], room="../../é x")
    assert len(files) == 2
    assert len(list(tmp_path.iterdir())) == 1
    with Replay(files[0]) as replay:
        assert replay.header.room == "../../é x"


def test_after_a_full_disk_recording_goes_on_in_a_new_file(tmp_path, raw, monkeypatch, caplog):
    append, calls = ReplayFolder.append, []

    def filling(self, file, header, data):
        calls.append(file)
        if len(calls) in (2, 3):
            raise OSError(errno.ENOSPC, "No space left")
        return append(self, file, header, data)

    monkeypatch.setattr(ReplayFolder, "append", filling)
    files = record(tmp_path, map(snapshot, range(1, 5)), period=2)
    assert sorted(map(ticks, files)) == [[1], [4]]
    assert caplog.text.count("is full; free some space") == 1


def test_a_stuck_disk_leaves_a_gap_and_delays_no_tick(tmp_path, raw, monkeypatch, caplog):
    folder, unstuck = ReplayFolder(tmp_path, 10**9), threading.Event()
    append = folder.append
    monkeypatch.setattr(folder, "append", lambda *job: unstuck.wait(MAX_WAIT) and append(*job))
    monkeypatch.setattr(recording, "BACKLOG_BYTES", 5000)
    recorder = Recorder(folder)
    recorder.start("main", "grid", 1, 2)
    for tick in range(1, 100):
        recorder.add("main", snapshot(tick, 1000), {})
    unstuck.set()
    recorder.close(MAX_WAIT)
    assert len(ticks(*tmp_path.iterdir())) in (5, 6)
    assert "has a gap" in caplog.text


def visit(folder, seconds, size=300):
    """Writes a finished recording, as the recorder does."""
    file = folder.append(None, HEADER._replace(room=os.urandom(4).hex()), block(1, 1, os.urandom(size)))
    folder.finish(file, End(int(seconds * 1000)))
    return file


@pytest.mark.parametrize(
    ("budget", "most_files", "seconds"), [(10**9, 40, 0.1), (10**9, 40, 31), (200_000, 10_000, 0.1)]
)
def test_visits_push_out_no_game_and_each_deletion_is_logged(
    tmp_path, monkeypatch, caplog, budget, most_files, seconds
):
    monkeypatch.setattr(replay_folder, "MAX_FILES", most_files)
    caplog.set_level("INFO")
    folder = ReplayFolder(tmp_path, budget)
    games = [visit(folder, 600, 10_000), visit(folder, 10, 1000), folder.append(None, HEADER, b"growing")]
    visits = [visit(folder, seconds) for _ in range(150)]
    kept = set(tmp_path.iterdir())
    assert kept >= set(games if seconds < 10 else games[::2])
    assert len(kept) <= min(most_files, budget / 4096)
    deleted = {file.name for file in {*games, *visits} - kept}
    assert set(re.findall(r"(?m)^\S+\.replay", caplog.text)) == deleted
    assert folder.deleted == len(deleted)


def test_a_recording_says_how_long_it_is_and_a_long_ones_parts_are_never_brief(tmp_path):
    [short] = record(tmp_path / "short", map(snapshot, range(5, 30)))
    assert read_end(short) == End(5000, Flag.PUBLIC)
    parts = record(tmp_path / "long", (snapshot(tick, 200) for tick in range(1, 111)), budget=100_000)
    assert [is_brief(read_end(file)) for file in (short, *parts)] == [True, False, False, False]
