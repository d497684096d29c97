"""`netsim sweep`."""

import argparse
import re

from tqdm import tqdm

from netsim.cli.experiment_arguments import read_experiment
from netsim.cli.link_arguments import read_link_arguments
from netsim.cli.output import write_output
from netsim.errors import UsageError
from netsim.files import check_writable, create_text
from netsim.lab.chart import check_chart_path, draw_chart
from netsim.lab.sweep import as_table, sweep, write_csv
from netsim.link.description import describe

PLACEHOLDER = "{}"
_NAMED_BY_WORD = ("delay", "loss", "duplicate", "corrupt", "reorder", "rate")


def main(args: argparse.Namespace) -> int:
    texts = {option: text for option in ("link", "up", "down") if (text := getattr(args, option))}
    in_use = [args.link if text is None else text for text in (args.up, args.down)]
    if not any(PLACEHOLDER in text for text in in_use):
        raise UsageError('put {} where the link should vary, as in --link "delay 50ms loss {}%"')
    check_chart_path(args.chart)
    for path in args.csv, args.chart:
        check_writable(path)  # before the runs, which may take minutes

    filled = {
        value: argparse.Namespace(
            **vars(args) | {key: text.replace(PLACEHOLDER, word) for key, text in texts.items()}
        )
        for value, word in _read_values(args.values)
    }
    links = {value: read_link_arguments(arguments)[0] for value, arguments in filled.items()}
    base = read_experiment(next(iter(filled.values())))
    deliveries = list(dict.fromkeys(args.delivery))
    for value, link in links.items():
        write_output(f"{PLACEHOLDER} = {value:g}\n{describe(link)}")

    runs = sweep(base, links, deliveries, args.seeds)
    rows = list(tqdm(runs, total=len(links) * len(deliveries) * args.seeds, unit="run", disable=None))
    write_output(as_table(rows))
    with create_text(args.csv) as file:
        write_csv(rows, file)
    title = f"{in_use[0]}, each way" if in_use[0] == in_use[1] else "up: {}; down: {}".format(*in_use)
    if args.schedule:
        title += f", then {args.schedule}"
    swept = next(text for text in in_use if PLACEHOLDER in text)
    draw_chart(rows, _with_x(title), _axis_label(swept), args.chart)
    write_output(f"\nSeeds {base.seed} to {rows[-1]['seed']}. Wrote {args.csv} and {args.chart}.")
    return 0


def _read_values(arguments: list[str]) -> list[tuple[float, str]]:
    words = " ".join(arguments).replace(",", " ").split() or [""]
    for word in words:
        if not re.fullmatch(r"[0-9]*\.?[0-9]+", word):
            raise UsageError(
                f'--values: {word!r} is not a number; the unit goes in the link, as in "delay {{}}ms"'
            )
    return sorted((float(word), word) for word in words)


def _with_x(link: str) -> str:
    return re.sub(r"\{\}(?=[a-zA-Z])", "X ", link).replace(PLACEHOLDER, "X")


def _axis_label(link: str) -> str:
    """From "delay 50ms loss {}%", "loss (%)". A {} that is not its word's first number is just X."""
    found = re.search(r"(?<!\S)([a-zA-Z]+) +\{\}(\S+)", link)
    return f"{found[1]} ({found[2]})" if found and found[1].lower() in _NAMED_BY_WORD else "X"
