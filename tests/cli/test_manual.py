"""The examples and tables of docs/operating.md and docs/storage.md."""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.checkout import ROOT
from udpgame.cli.main import main
from udpgame.cli.server_flags import build_parser, read_config
from udpgame.storage.scores import FILE_NAME

SAMPLES = ROOT / "tests" / "storage" / "samples"
OPERATING, STORAGE = ((ROOT / "docs" / page).read_text("utf-8") for page in ("operating.md", "storage.md"))


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]


def test_every_flag_of_the_server_is_in_the_manual():
    flags = set(re.findall(r"--[a-z-]+", build_parser().format_help())) - {"--help", "--version"}
    assert flags <= set(re.findall(r"--[a-z-]+", OPERATING))


def test_every_cause_of_rejection_is_in_the_manual():
    source = "".join(file.read_text("utf-8") for file in (ROOT / "udpgame").rglob("*.py"))
    causes = set(re.findall(r'(?:Rejected\(|rejections\[)"(\w+)"', source))
    assert "tag" in causes
    assert causes <= set(re.findall(r"`(\w+)`", OPERATING))


def test_the_units_command_is_one_that_the_server_takes():
    words = re.search("ExecStart=(.*)", example(OPERATING, "ini").replace("\\\n", ""))[1].split()
    parser = build_parser()
    assert read_config(parser, parser.parse_args(words[1:])).foreground


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_systemd_finds_no_fault_in_the_unit(tmp_path):
    unit = tmp_path / "udpgame.service"
    unit.write_text(example(OPERATING, "ini").replace("/opt/udpgame/bin", str(Path(sys.executable).parent)))
    result = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert result.returncode == 0
    assert unit.name not in result.stderr  # A mistyped key is only a warning.


def test_the_score_table_is_printed_as_shown(tmp_path, capsys):
    shutil.copy(SAMPLES / "scores-v1.sqlite3", tmp_path / FILE_NAME)
    main(["scores", "--data-dir", str(tmp_path)])
    assert "$ udpgame scores\n" + capsys.readouterr().out == example(STORAGE, "console")


def test_the_replay_script_runs(tmp_path, capsys, monkeypatch):
    (script := tmp_path / "script.py").write_text(example(STORAGE, "python"))
    monkeypatch.setattr(sys, "argv", ["script.py", str(SAMPLES / "grid-v1.replay")])
    runpy.run_path(str(script))
    assert re.fullmatch(r"24 \{'李': .*\n25 \{'李': .*\n", capsys.readouterr().out)
