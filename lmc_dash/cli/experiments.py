"""The commands `run` and `sweep`."""

import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tqdm import tqdm

from lmc_dash import api
from lmc_dash.errors import InputError
from lmc_dash.experiment.comparison import sweep_values, table_row
from lmc_dash.figures import exports
from lmc_dash.figures.captions import caption
from lmc_dash.figures.marks import STYLES, marks
from lmc_dash.figures.story import aside
from lmc_dash.settings import SPECS, Settings
from lmc_dash.theory.claims import CLAIMS


def run(options: Namespace) -> None:
    result = _compute(options, [options.data], api.run)
    _finish(options, result, [result], exports.export(result, "json") if options.json else _summary(result))


def sweep(options: Namespace) -> None:
    given = options.values
    if given and len(given) == 1 and not Path(given[0]).exists():
        given = given[0]  # a list such as 1,2,3
    values = sweep_values(options.over, given, _settings(options))
    files = values if options.over == "dataset" else [options.data] * len(values)
    swept = _compute(options, files, api.sweep, over=options.over, values=values)
    text = exports.export_comparison(swept.labels, swept.results, "json") if options.json else _table(swept)
    _finish(options, swept, swept.results, text)


def _settings(options: Namespace) -> Settings:
    return Settings.parse({name: getattr(options, name) for name in SPECS})


def _compute(options: Namespace, data: list[str], work: Callable[..., Any], **arguments: Any) -> Any:
    """Check the flags, then do the work under a progress bar. `data` has an entry for each experiment."""
    settings = _settings(options)
    if options.output:
        exports.kind_of(options.output)
        if options.output.resolve() in {Path(each).resolve() for each in data}:
            raise InputError(f"{options.output} is the data file. Give --output another name.")
    arguments |= {name: getattr(options, name) for name in ("jobs", "target", "positive", "drop", "keep")}
    with tqdm(total=settings.runs * len(data), unit="run", disable=None, leave=False) as bar:
        return work(
            options.data, settings=settings, cache=not options.no_cache, progress=bar.update, **arguments
        )


def _finish(options: Namespace, whole: api.Result | api.Sweep, results: list[api.Result], text: str) -> None:
    for note in dict.fromkeys(note for result in results for note in result.experiment.dataset.notes):
        print(f"note: {note}", file=sys.stderr)
    if options.output:
        whole.save(options.output)
    # A console that cannot show a class's name should still show the numbers.
    sys.stdout.write(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))
    sys.stdout.flush()


def _summary(result: api.Result) -> str:
    found = [
        [STYLES[mark.name].label, f"({mark.point[0]:.3f}, {mark.point[1]:.3f})", mark.when]
        for mark in marks(result.trajectories)
    ]
    claims = [[CLAIMS[name].title, check.verdict, check.evidence] for name, check in result.claims.items()]
    return (
        "\n\n".join(filter(None, [caption([result]), aside(result), _aligned(found), _aligned(claims)]))
        + "\n"
    )


def _table(swept: api.Sweep) -> str:
    headings = ["", "Train min", "Test min", "Margin max", "LMC", "Least error", "Final error"]
    rows = [headings + [claim.short for claim in CLAIMS.values()]]
    for row in map(table_row, swept.labels, swept.results):
        rounds = [str(row[f"{name}_round"] or "-") for name in ("train_min", "test_min", "margin_max", "lmc")]
        errors = [f"{row[f'{name}_test_error']:.3f}" for name in ("least", "final")]
        rows.append([row["experiment"], *rounds, *errors, *(row[name] for name in CLAIMS)])
    return f"{caption(swept.results)}\n\n{_aligned(rows)}\n"


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
