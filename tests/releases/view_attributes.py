"""view_attributes.py FILE...: print a JSON list of every attribute that the views in these replays have."""

import json
import sys

from udpgame import Replay


def attributes(value, path):
    if type(value).__module__.startswith("udpgame"):
        for name in dir(value):
            if not name.startswith("_"):
                yield f"{path}.{name}"
                yield from attributes(getattr(value, name), f"{path}.{name}")
    elif isinstance(value, tuple | list) and value:
        yield from attributes(value[0], path)


found = set()
for file in sys.argv[1:]:
    with Replay(file) as replay:
        for moment in replay.moments():
            found.update(attributes(moment.view, replay.header.game))
print(json.dumps(sorted(found)))
