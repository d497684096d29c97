"""Scores the output of `netsim suite --json` against that of a reference policy. See handout.md.

python3 grade.py reference.json yours.json [another.json ...]
"""

import json
import sys
from pathlib import Path
from statistics import mean
from typing import Any

Results = dict[str, Any]
SETTINGS = ("version", "game", "players", "period", "seconds", "seeds")


def marks(yours: Results, reference: Results) -> tuple[float, float, float]:
    """For latency, bytes and views, each from 0 to 1. Beating the reference in one does not buy another."""
    if yours["false_evictions"] or not (yours["p99_ms"] and yours["views_per_second"]):
        return 0, 0, 0
    return (
        min(1, reference["p99_ms"] / yours["p99_ms"]),
        min(1, traffic(reference) / traffic(yours)),
        min(1, yours["views_per_second"] / reference["views_per_second"]),
    )


def traffic(results: Results) -> float:
    return float(results["up_kbit_per_second"] + results["down_kbit_per_second"])


def conditions(suite: Results) -> Results:
    links = [(link["name"], link["up"], link["down"]) for link in suite["links"]]
    return {key: suite[key] for key in SETTINGS} | {"links": links}


def read(file: str) -> Results:
    try:
        suite: Results = json.loads(Path(file).read_bytes())
        conditions(suite)
    except OSError as error:
        raise ValueError(error.strerror) from None
    except (ValueError, KeyError, TypeError):
        raise ValueError("it is not the output of `netsim suite --json`; did the policy fail?") from None
    return suite


def grade(suite: Results, reference: Results) -> float:
    """Prints a line for each link, and returns the mean."""
    if differ := [key for key, value in conditions(reference).items() if conditions(suite)[key] != value]:
        raise ValueError(f"it differs from the reference in {', '.join(differ)}; use the same options")
    print(f"{'link':<14} latency  bytes  views  score")
    scores = []
    for link, same_link in zip(suite["links"], reference["links"], strict=True):
        latency, size, views = marks(link["real"], same_link["real"])
        scores.append(100 * latency * size * views)
        print(f"{link['name']:<14} {latency:7.2f} {size:6.2f} {views:6.2f} {scores[-1]:6.0f}")
    return mean(scores)


def main(reference_file: str, *files: str) -> int:
    try:
        reference = read(reference_file)
        if not all(link["real"]["p99_ms"] for link in reference["links"]):
            raise ValueError("no key was confirmed on one of its links; run it for longer")
    except ValueError as error:
        sys.exit(f"{reference_file}: {error}")
    status = 0
    for file in files:
        try:
            print(f"{file}: {grade(read(file), reference):.0f} of 100\n")
        except ValueError as error:
            print(f"{file}: not graded: {error}\n")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
