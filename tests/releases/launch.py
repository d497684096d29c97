"""launch.py ROOT PROGRAM ARGUMENTS: run a program, and fail if it used any of the project from outside ROOT.

That includes the games. Today's code is installed, so without this check a test could compare it with itself.
"""

import pkgutil
import runpy
import sys
import tomllib
from pathlib import Path

root, program = Path(sys.argv[1]), sys.argv[2]
sys.argv = sys.argv[2:]
commands = tomllib.loads((root / "pyproject.toml").read_text())["project"]["scripts"]
status = 0
if program in commands:
    status = pkgutil.resolve_name(commands[program])()
else:
    runpy.run_path(str(Path(__file__).parent / program), run_name="__main__")

packages = ("udpgame", "client_urwid", "netsim")
files = [module.__file__ for name, module in sys.modules.items() if name.partition(".")[0] in packages]
foreign = [file for file in files if not Path(file).is_relative_to(root)]
assert files and not foreign, f"imported from outside {root}: {foreign}"
sys.exit(status)
