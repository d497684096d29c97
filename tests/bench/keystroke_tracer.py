"""Run the command named in $TRACED_COMMAND, and write the calls that it makes to the file $TRACE_FILE."""

import json
import os
import sys
from importlib.metadata import entry_points
from pathlib import Path
from time import monotonic

from tests.checkout import ROOT

PACKAGES = (f"{ROOT}/udpgame/", f"{ROOT}/client_urwid/")
SYSTEM_CALLS = {"read", "write", "recv", "recvmsg", "sendto", "sendmsg", "select"}


def run_traced(main, output):
    calls = []

    def record(frame, event, function):
        code = frame.f_code
        if not code.co_filename.startswith(PACKAGES):
            return
        file = code.co_filename.removeprefix(f"{ROOT}/")
        if event == "call":
            calls.append((monotonic(), file, code.co_qualname))
        elif event == "c_call" and function.__name__ in SYSTEM_CALLS:
            calls.append((monotonic(), file, f"{function.__name__}()"))

    sys.setprofile(record)
    try:
        return main()
    finally:
        sys.setprofile(None)
        output.write_text(json.dumps(calls))


if __name__ == "__main__":
    command = entry_points(group="console_scripts")[os.environ["TRACED_COMMAND"]]
    sys.exit(run_traced(command.load(), Path(os.environ["TRACE_FILE"])))
