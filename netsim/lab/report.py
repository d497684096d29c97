"""What an experiment found: as nested plain values, which `--json` prints."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from netsim.lab.meter import Samples
from netsim.link.description import configured_loss
from netsim.link.model import Counters
from netsim.link.spec import LinkSpec
from udpgame.protocol.messages import Goodbye
from udpgame.protocol.wire import Kind

VERSION = 1
"""Of the JSON's keys, and so of a sweep's columns."""

Report = dict[str, Any]


class Traffic(NamedTuple):
    spec: LinkSpec
    counters: Counters
    kinds: Sequence[int]
    """How many datagrams began with each byte."""


def summarize(
    setting: Mapping[str, object],
    samples: Samples,
    endings: Sequence[Goodbye],
    up: Traffic,
    down: Traffic,
    player_seconds: float,
) -> Report:
    commands = {key: samples.commands[key] for key in ("run", "superseded", "lost", "after_the_end")}
    sent, shown = sum(commands.values()), len(samples.ages)
    return {
        "version": VERSION,
        **setting,
        "confirmation_ms": percentiles(samples.confirmations),
        "commands": {
            "sent": sent,
            **commands,
            "run_percent": _percent(commands["run"], sent - commands["after_the_end"]),
        },
        "ticks": {
            "sent": samples.ticks_sent,
            "shown": shown,
            "shown_percent": _percent(shown, samples.ticks_sent),
        },
        "snapshot_age_ms": percentiles(samples.ages),
        "longest_freeze_ms": _milliseconds(samples.longest_freeze) if samples.joins else None,
        "join_ms": percentiles(samples.joins),
        "failed_joins": samples.failed_joins,
        # No player in an experiment ever stops, so every eviction is false.
        "false_evictions": sum(goodbye.reason == "timeout" for goodbye in endings),
        "final_scores": {"owed": len(endings), "delivered": samples.scores_delivered},
        "up": _traffic(up, player_seconds),
        "down": _traffic(down, player_seconds),
    }


def summarize_views(samples: Samples) -> dict[str, float | None]:
    """A player's time between games, and spent joining, does not count."""
    seconds = samples.connected_seconds
    per_second = round(len(samples.ages) / seconds, 2) if seconds else None
    return {"per_second": per_second, "connected_seconds": round(seconds, 2)}


def summarize_screens(samples: Samples, predict: bool) -> Report:
    # Positions are rounded in a snapshot, so a hundredth of a cell is no error.
    cells = [round(correction, 1) for correction in samples.corrections]
    return {
        "predict": predict,
        "response_ms": percentiles(samples.responses),
        "corrections": {
            "count": len(cells),
            "within_1_cell_percent": _percent(sum(size <= 1 for size in cells), len(cells)),
            "within_2_cells_percent": _percent(sum(size <= 2 for size in cells), len(cells)),
            "largest_cells": max(cells, default=None),
        },
    }


def shares(amounts: Sequence[int]) -> list[float | None]:
    return [_percent(amount, sum(amounts)) for amount in amounts]


def percentiles(seconds: Sequence[float]) -> dict[str, float | None]:
    """In milliseconds, by nearest rank: each is a time that really occurred."""
    ordered = sorted(seconds)
    ranks = {f"p{share}": math.ceil(len(ordered) * share / 100) for share in (50, 95, 99)}
    found = {name: _milliseconds(ordered[rank - 1]) if rank else None for name, rank in ranks.items()}
    return {"count": len(ordered), **found}


def _traffic(traffic: Traffic, player_seconds: float) -> dict[str, object]:
    spec, counters, kinds = traffic
    loss = configured_loss(spec)
    return {
        "link": str(spec),
        "datagrams": counters.sent,
        "bytes": counters.sent_bytes,
        "kbit_per_second_each": round(counters.sent_bytes * 8 / 1000 / player_seconds, 2),
        "dropped": dict(counters.dropped),
        "duplicated": counters.duplicated,
        "corrupted": counters.corrupted,
        "measured_loss_percent": round(100 * counters.measured_loss, 2),
        "configured_loss_percent": None if loss is None else round(100 * loss, 2),
        "kinds": {kind.name.lower(): kinds[kind] for kind in Kind if kinds[kind]},
    }


def _milliseconds(seconds: float) -> float:
    return round(seconds * 1000, 1)


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 2) if whole else None


def format_number(value: float | None, decimals: int = 0) -> str:
    return "-" if value is None else f"{value:,.{decimals}f}"
