"""An experiment's report as the table that `netsim run` prints."""

from collections.abc import Iterator

from netsim.lab.report import Report, format_number
from netsim.link.model import CAUSES


def as_text(report: Report) -> str:
    """Without the link, which the caller describes."""
    return "\n".join(_lines(report))


def heading(report: Report) -> str:
    text = "{game}, players {players}, period {period:g} s, {seconds:g} s, seed {seed}, delivery {delivery}"
    return text.format(**report) + ("" if report["back_off"] else " without back-off")


def _lines(report: Report) -> Iterator[str]:
    up, down, commands, ticks = report["up"], report["down"], report["commands"], report["ticks"]
    yield heading(report)
    if report["ideal"]:
        yield "The ideal sender decided when to send snapshots."

    yield "\n" + _row("milliseconds", "p50", "p95", "p99", "samples")
    for label, key in (
        *([("keystroke to screen", "response_ms")] if "response_ms" in report else []),
        ("keystroke to confirmation", "confirmation_ms"),
        ("snapshot age when shown", "snapshot_age_ms"),
        ("time to join", "join_ms"),
    ):
        yield _row(label, *(format_number(report[key][name]) for name in ("p50", "p95", "p99", "count")))
    yield _row("longest freeze", format_number(report["longest_freeze_ms"]))

    yield ""
    for label, text in (
        ("commands run", _share(commands["run"], commands["sent"] - commands["after_the_end"])),
        ("  superseded", format_number(commands["superseded"])),
        ("  lost", format_number(commands["lost"])),
        ("keys after a game's end", format_number(commands["after_the_end"])),
        ("ticks shown", _share(ticks["shown"], ticks["sent"])),
        ("views a second", format_number(report["views"]["per_second"], 1)),
        ("failed joins", format_number(report["failed_joins"])),
        ("false evictions", format_number(report["false_evictions"])),
        ("final scores delivered", "{delivered:,} of {owed:,}".format(**report["final_scores"])),
    ):
        yield f"{label:<26} {text}"
    if report.get("predict") and (corrections := report["corrections"])["count"]:
        within = "{within_1_cell_percent}% within one cell, {within_2_cells_percent}% within two"
        yield f"{'corrections':<26} {corrections['count']:,}: {within.format(**corrections)}"
    if report["shared"]:
        listed = ", ".join(f"{format_number(share, 1)}%" for share in report["down_share_percent"])
        yield f"{'shares of the bytes down':<26} {listed}"

    yield "\n" + _row("", "up", "down")
    for label, key, style in (
        ("datagrams", "datagrams", "{:,}"),
        ("bytes", "bytes", "{:,}"),
        ("kbit/s for each player", "kbit_per_second_each", "{:,.1f}"),
        ("loss, configured", "configured_loss_percent", "{:.1f}%"),
        ("loss, measured", "measured_loss_percent", "{:.1f}%"),
    ):
        yield _row(label, *("varies" if way[key] is None else style.format(way[key]) for way in (up, down)))
    for cause in CAUSES:
        yield _row(
            f"dropped by {cause}", format_number(up["dropped"][cause]), format_number(down["dropped"][cause])
        )
    for key in "duplicated", "corrupted":
        if up[key] or down[key]:
            yield _row(key, format_number(up[key]), format_number(down[key]))


def _row(label: str, *cells: str) -> str:
    return f"{label:<26}" + "".join(f" {cell:>10}" for cell in cells)


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,}" + (f" ({part / whole:.2%})" if whole else "")
