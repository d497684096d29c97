"""A sweep's chart: latency, ticks shown and traffic, under each delivery strategy."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from netsim.errors import UsageError
from netsim.files import create_binary
from netsim.lab.sweep import MEASURES, Row, spreads

FORMATS = (".png", ".svg", ".pdf")
# Okabe and Ito's colours, which stay apart for colour-blind readers. The markers do so in grey.
RED, ORANGE, BLUE = "#D55E00", "#E69F00", "#0072B2"
STYLES = {
    "once": (RED, "s", "once: send everything once"),
    "repeat": (ORANGE, "^", "repeat: repeat each command"),
    "adaptive": (BLUE, "o", "adaptive: copy snapshots too, as loss demands"),
}
OTHER_STYLES = (("#009E73", "D"), ("#CC79A7", "v"), ("#56B4E9", "P"), ("#000000", "X"))
_WHOLE_NUMBER = "{x:,.0f}"


def draw_chart(rows: Sequence[Row], link: str, axis: str, path: Path) -> None:
    """`link` is the text that was swept, and `axis` the label for the values."""
    figure = Figure(figsize=(12, 4.6), dpi=110, layout="constrained")
    panels = [figure.add_subplot(1, len(MEASURES), number + 1) for number in range(len(MEASURES))]
    for panel, (column, title) in zip(panels, MEASURES, strict=True):
        _draw_panel(panel, rows, column)
        panel.set_title(title, loc="left", fontsize=11, fontweight="bold")
        panel.set_xlabel(axis, parse_math=False)

    latency, ticks, traffic = panels
    times = [time for row in rows if (time := row[MEASURES[0].column])]
    if times and max(times) > 10 * min(times):
        use_log_scale(latency)
        latency.set_ylabel("logarithmic scale")
    else:
        latency.set_ylim(bottom=0)
        latency.yaxis.set_major_formatter(_WHOLE_NUMBER)
    ticks.set_ylim(0, 103)
    traffic.set_ylim(bottom=0)

    seeds = len({row["seed"] for row in rows})
    setting = "{game}, {players} players, period {period:g} s, {seconds:g} s a run".format(**rows[0])
    spread = f"Lines are the median of {seeds} seeds; bands span them all."
    lines = latency.get_lines()  # Named outright, or a label that starts with _ would be left out.
    figure.legend(
        lines, [str(line.get_label()) for line in lines], loc="outside lower center", ncols=3, frameon=False
    )
    save_chart(figure, f"{link}\n{setting}. {spread}", path)


def check_chart_path(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise UsageError(f"--chart must end in one of {', '.join(FORMATS)}")


def save_chart(figure: Figure, title: str, path: Path) -> None:
    title = title.encode(errors="backslashreplace").decode()  # A file name in it may not be valid text.
    figure.suptitle(title, fontsize=10, parse_math=False, wrap=True)
    with create_binary(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower())


def use_log_scale(panel: Axes) -> None:
    panel.set_yscale("log")
    panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    panel.yaxis.set_major_formatter(_WHOLE_NUMBER)
    panel.yaxis.set_minor_formatter(NullFormatter())


def draw_grid(panel: Axes) -> None:
    panel.grid(alpha=0.25)
    panel.spines[["top", "right"]].set_visible(False)


def _draw_panel(panel: Axes, rows: Sequence[Row], column: str) -> None:
    others = cycle(OTHER_STYLES)
    for delivery, found in spreads(rows, column).items():
        colour, marker, label = STYLES.get(delivery) or (*next(others), delivery)
        least, median, most = ([spread[index] for spread in found.values()] for index in range(3))
        panel.fill_between(list(found), least, most, color=colour, alpha=0.2, linewidth=0)
        # Where two strategies coincide, the one beneath must still show.
        size = 8 if delivery == "once" else 5
        panel.plot(list(found), median, color=colour, marker=marker, markersize=size, label=label)
    draw_grid(panel)
