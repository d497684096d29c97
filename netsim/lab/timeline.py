"""A chart of one link over time: each keystroke's latency, and the rate at which the server sends."""

import math
from collections import Counter
from dataclasses import replace
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from netsim.lab.chart import BLUE, ORANGE, draw_grid, save_chart, use_log_scale
from netsim.lab.experiment import Experiment
from netsim.lab.meter import Samples
from netsim.link.description import brief
from netsim.link.spec import link_at, periods


def draw_timeline(experiment: Experiment, path: Path) -> None:
    figure = Figure(figsize=(10, 6), dpi=110, layout="constrained")
    latency = figure.add_subplot(2, 1, 1)
    rate = figure.add_subplot(2, 1, 2, sharex=latency)
    for label, colour, ideal in ("ideal sender", ORANGE, True), (str(experiment.delivery), BLUE, False):
        samples = replace(experiment, ideal=ideal).samples()
        milliseconds = [1000 * wait for wait in samples.confirmations]
        latency.plot(samples.keystroke_times, milliseconds, ".", color=colour, markersize=4, label=label)
        rates = send_rates(experiment, samples)
        rate.stairs(rates, color=colour, baseline=None, linewidth=1.5, label=label)
    _draw_capacity(rate, experiment)

    latency.set_title("Keystroke to confirmation (ms, logarithmic scale)", loc="left", fontweight="bold")
    use_log_scale(latency)
    rate.set_title("Sent by the server to each player (kbit/s)", loc="left", fontweight="bold")
    rate.set(xlabel="time (s)", xlim=(0, experiment.seconds), ylim=(0, None))
    for panel in latency, rate:
        draw_grid(panel)
    figure.legend(*rate.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    up, down = experiment.link
    link = f"{brief(down)}, each way" if up == down else f"up: {brief(up)}; down: {brief(down)}"
    save_chart(
        figure, f"{link}\n{experiment.game}, {experiment.players} players, seed {experiment.seed}", path
    )


def send_rates(experiment: Experiment, samples: Samples) -> list[float]:
    """In kbit/s for each player, second by second. It counts the link's overhead, as its capacity does."""
    sent = Counter[int]()
    for time, size in samples.datagrams_down:
        sent[int(time)] += size + link_at(experiment.link.down, time).overhead
    return [sent[second] * 8 / 1000 / experiment.players for second in range(int(experiment.seconds))]


def _draw_capacity(panel: Axes, experiment: Experiment) -> None:
    steps = [
        (start + time, rate or math.nan)  # Nothing is drawn while the link has no rate.
        for start, end, link in periods(experiment.link.down)
        for time, rate in [(0.0, link.rate), *link.steps]
        if start + time < min(end, experiment.seconds)
    ]
    if all(math.isnan(rate) for _, rate in steps):
        return
    players = experiment.players if experiment.shared else 1
    rates = [rate / 1000 / players for _, rate in steps]
    edges = [*(time for time, _ in steps), experiment.seconds]
    panel.stairs(rates, edges, color="black", linestyle="--", baseline=None, label="capacity")
