"""The commands `run` and `sweep`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from lmc_dash import api, exports
from lmc_dash.cli.progress import progress_bar
from lmc_dash.data.choices import OPTIONS, Choices
from lmc_dash.errors import InputError
from lmc_dash.experiment.comparison import labels
from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.evidence import FEWEST_EXPERIMENTS, PREDICTORS, evidence
from lmc_dash.experiment.grid import Grid
from lmc_dash.figures.captions import MOST_DESCRIBED, caption, target
from lmc_dash.figures.comparison import Look
from lmc_dash.figures.marks import marks
from lmc_dash.figures.remarks import remarks
from lmc_dash.figures.study import MEASURES, correlation_in_words, group_name
from lmc_dash.results import Result, Sweep
from lmc_dash.settings import SPECS, Settings
from lmc_dash.theory.claims import CLAIMS
from lmc_dash.theory.rounding import percent


def run(options: Namespace) -> None:
    look = Look(options.show, options.axes)
    (result,) = _compute(options, _plan(options, [{}]))
    if options.output:
        result.save(options.output, look.show, look.axes)
    _print(exports.export(result, "json").decode() if options.json else _summary(result))


def sweep(options: Namespace) -> None:
    if len(set(options.over)) < len(options.over):
        raise InputError("Give each --over a different setting, and all its values in one --values.")
    asked = {name: _listed(options.values.get(place)) for place, name in enumerate(options.over)}
    grid = Grid.read(asked, _settings(options))
    look = Look(options.show, options.axes, options.plot, options.measure)
    look = look.for_experiments(len(grid.cells), grid, options.held_out)
    experiments = _plan(options, grid.cells)
    swept = Sweep(labels(experiments), _compute(options, experiments), grid)
    if options.output:
        swept.save(options.output, **vars(look))
    _print(exports.export_comparison(swept, "json", look).decode() if options.json else _table(swept))


def _listed(values: list[str] | None) -> list[str] | str | None:
    """One word that names no file may be a list, such as 1,2,3."""
    return values[0] if values and len(values) == 1 and not Path(values[0]).exists() else values


def _settings(options: Namespace) -> Settings:
    return Settings.parse({name: getattr(options, name) for name in SPECS})


def _plan(options: Namespace, cells: list[dict[str, Any]]) -> list[Experiment]:
    """Every flag is checked before any work is done."""
    settings, choices = _settings(options), Choices(**{name: getattr(options, name) for name in OPTIONS})
    if options.output:
        exports.kind_of(options.output)
        if options.output.resolve() in {Path(cell.get("dataset", options.data)).resolve() for cell in cells}:
            raise InputError(f"{options.output} is the data file. Give --output another name.")
    experiments = api.plan(options.data, settings, cells, choices)
    notes = [note for each in experiments for note in each.dataset.notes]
    for name in settings.changed():
        if not any(each.settings.obeys(name) for each in experiments):
            notes.append(f"--{name.replace('_', '-')} has no effect on {experiments[0].settings.learner}.")
    for note in dict.fromkeys(notes):
        print(f"note: {note}", file=sys.stderr)
    return experiments


def _compute(options: Namespace, experiments: list[Experiment]) -> list[Result]:
    how = {"jobs": options.jobs, "cache": not options.no_cache, "broker": options.broker}
    with progress_bar(sum(each.settings.runs for each in experiments)) as report:
        return api.compute(experiments, progress=report, **how)


def _print(text: str) -> None:
    # A console that cannot show a class's name should still show the numbers.
    sys.stdout.write(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))
    sys.stdout.flush()


def _summary(result: Result) -> str:
    runs = result.trajectories
    found = [[mark.label, f"({mark.point[0]:.3f}, {mark.point[1]:.3f})", mark.when] for mark in marks(runs)]
    claims = [[CLAIMS[name].title, check.verdict, check.evidence] for name, check in result.claims.items()]
    errors = f"Final test error {percent(runs.mean['test_error'][-1])}"
    errors += f"; always answering the commonest class gives {percent(runs.baseline_error or 0)}."
    if result.held_out:
        last = {name: curve[-1] for name, curve in result.held_out.mean.items()}
        errors += f"\nOn the test rows it ends at ({last['ifx']:.3f}, {last['ify']:.3f})"
        errors += f", with a balanced error of {percent(last['balanced_error'])}."
        if result.final_expressed is not None:
            errors += f" Expressed information is {result.final_expressed:.3f} bits."
    parts = [caption([result]), " ".join(remarks(result)), _aligned(found), errors, _aligned(claims)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _table(swept: Sweep) -> str:
    rows = [row for row in swept.rows if row]
    rounds = {"train_min": "Train min", "test_min": "Test min", "margin_max": "Margin max", "lmc": "LMC"}
    numbers = {
        "least_test_error": "Least error",
        "final_test_error": "Final error",
        "distance": "To the star",
    }
    if any(row["expressed"] is not None for row in rows):
        numbers["expressed"] = "Expressed"
    lines = [["", *rounds.values(), *numbers.values(), *(claim.short for claim in CLAIMS.values())]]
    lines += [
        [
            row["experiment"],
            *(str(row[f"{name}_round"] or "-") for name in rounds),
            *("-" if row[name] is None else f"{row[name]:.3f}" for name in numbers),
            *(row[name] for name in CLAIMS),
        ]
        for row in rows
    ]
    datasets = {each.experiment.dataset.name: each.experiment.dataset for each in swept.results}
    targets = [f"{name}: {target(dataset)}" for name, dataset in datasets.items()]
    parts = [caption(swept.results), _aligned(lines), _correlations(swept)]
    if len(datasets) > MOST_DESCRIBED:
        parts.append("\n".join(targets))
    return "\n\n".join(filter(None, parts)) + "\n"


def _correlations(swept: Sweep) -> str:
    lines = []
    for predictor in PREDICTORS:
        groups = evidence(swept, predictor)
        lines += [
            [MEASURES[predictor].label, group_name(group, groups), correlation_in_words(group)]
            for group in groups
            if len(group.rows) >= FEWEST_EXPERIMENTS
        ]
    return f"Rank correlation with the final test error:\n{_aligned(lines)}" if lines else ""


def _aligned(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
