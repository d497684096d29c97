"""read_replays.py FILE...: print each replay's contents as one line of JSON. It uses only public names."""

import json
import sys

from udpgame import Replay


def contents(path):
    with Replay(path) as replay:
        header, codec = replay.header, replay.game.codec
        facts = {key: getattr(header, key) for key in ("game", "codec", "room", "period", "started")}
        facts |= {key: getattr(replay, key) for key in ("first_tick", "last_tick", "complete")}
        facts["ticks"] = {
            moment.tick: {
                "view": codec.to_json(moment.view),
                "names": dict(moment.names),
                "scores": dict(codec.scores(moment.view, moment.me)),
            }
            for moment in replay.moments()
        }
        return json.dumps(facts)


if __name__ == "__main__":
    print(*map(contents, sys.argv[1:]), sep="\n")
