"""Fuzz every parser of ours with atheris, one target after another. It stops a target at its first finding.

    python -m tests.fuzz [TARGET ...] [--seconds N]
    python -m tests.fuzz TARGET --again FILE

Corpora and findings are kept in build/fuzz/, so a later run goes on from where this one got.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

FOLDER = Path("build/fuzz").absolute()
SECONDS_FOR_ONE_INPUT = 10
LONGEST_INPUT = 4096
# Values that break arithmetic and terminals, which coverage alone gives the fuzzer no reason to try.
TOKENS = (
    *(b"NaN", b"Infinity", b"1e999", b"1e308", b"9" * 60, b"-1", b"null", b"true", b"[]", b"{}", b'""'),
    *(b"\\u001b", b"\\ud800", b"\\u0000", b"\\n", b"\x1b[2J", "\u202e\u0301界".encode(), b"\xfe\xed"),
    *(b"\x7f\xef" + b"\xff" * 6, b"\xff\xef" + b"\xff" * 6, b"\x7f\xf8" + bytes(6), bytes(7) + b"\1"),
)


def fuzz(name, seconds):
    """In a process of its own: atheris must see the imports, and never returns."""
    import atheris

    with atheris.instrument_imports(include=["udpgame", "client_urwid", "netsim"]):
        from tests.fuzz.targets import TARGETS

        seeds = list(TARGETS[name].seeds())  # Here, because a game is imported when it is first played.

    corpus, dictionary = FOLDER / name, FOLDER / "tokens"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    dictionary.write_text("".join('"' + "".join(f"\\x{byte:02x}" for byte in t) + '"\n' for t in TOKENS))
    flags = {
        "max_total_time": seconds,
        "timeout": SECONDS_FOR_ONE_INPUT,
        "max_len": LONGEST_INPUT,
        "dict": dictionary,
        "artifact_prefix": f"{corpus}-",
    }
    atheris.Setup([name, str(corpus), *(f"-{k}={v}" for k, v in flags.items())], TARGETS[name].run)
    atheris.Fuzz()


def supervise(name, seconds):
    """Print a line for the target, or its finding. Returns whether it passed."""
    command = [sys.executable, "-c", f"from tests.fuzz.__main__ import fuzz; fuzz({name!r}, {seconds})"]
    child = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    output = child.stdout.decode(errors="replace")
    if not child.returncode and (done := re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", output)):
        print(f"{name:18}{done[1]:>10} inputs{done[2]:>7} edges", flush=True)
        return True
    start = re.search(r"=== Uncaught|Traceback|ALARM|ERROR", output)
    print(f"{name} FAILED\n{output[start.start() if start else -2000 :].partition('MS: ')[0]}")
    for finding in re.findall(r"Test unit written to (\S+)", output):
        print(f"To see it again: python -m tests.fuzz {name} --again {finding}", flush=True)
    return False


def main():
    from tests.fuzz.targets import TARGETS

    parser = argparse.ArgumentParser("python -m tests.fuzz", description=__doc__.splitlines()[0])
    parser.add_argument("targets", metavar="TARGET", nargs="*", help=f"any of: {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=int, default=30, metavar="N", help="for each target (default: 30)")
    parser.add_argument("--again", type=Path, metavar="FILE", help="run one input, without atheris")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(TARGETS):
        parser.error(f"no target is called {unknown.pop()}; the targets are: {', '.join(TARGETS)}")
    if arguments.seconds < 1 or (arguments.again and len(arguments.targets) != 1):
        parser.error("--seconds is at least 1, and --again needs one TARGET")
    if arguments.again:
        TARGETS[arguments.targets[0]].run(arguments.again.read_bytes())
    elif not all([supervise(name, arguments.seconds) for name in arguments.targets or TARGETS]):  # noqa: C419
        sys.exit(1)


if __name__ == "__main__":
    main()
