"""Several experiments side by side: what to call each, and the table of their outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.grid import Grid
from lmc_dash.experiment.outcome import FORMAT, Outcome
from lmc_dash.settings import SPECS
from lmc_dash.theory.trajectories import Trajectories

Row = dict[str, Any]

OPTION_WORDS = {"drop": "without", "keep": "with"}


@dataclass(frozen=True, eq=False)
class Comparison:
    labels: Sequence[str]
    results: Sequence[Outcome | None]  # an experiment that has no runs yet keeps its place
    grid: Grid | None = None  # if it is a sweep

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for outcome in self.results if outcome]

    @cached_property
    def rows(self) -> list[Row | None]:
        pairs = zip(self.labels, self.results, strict=True)
        return [table_row(label, outcome) if outcome else None for label, outcome in pairs]

    def to_dict(self) -> dict[str, Any]:
        """Everything, as plain values: what `--json` prints.

        >>> list(sweep("heart", "depth", [1, 6], Settings(runs=4)).to_dict())
        ['format', 'table', 'results']
        """
        return {
            "format": FORMAT,
            "table": [row for row in self.rows if row],
            "results": [outcome.to_dict() for outcome in self.outcomes],
        }


def table_row(label: str, outcome: Outcome) -> Row:
    """One experiment in a tidy table. What was not measured, or means nothing to its learner, is None."""
    runs, dataset = outcome.trajectories, outcome.experiment.dataset
    x, y = runs.point(runs.rounds)
    held_out = outcome.held_out.mean if outcome.held_out else {}
    test_rounds = {"least": runs.landmarks.get("test_min"), "lmc": runs.lmc_round, "final": runs.rounds}
    errors = {f"{when}_test_error": _error(runs, "test_error", at) for when, at in test_rounds.items()}
    train_error, train_interval = _error(runs, "train_error", runs.rounds)
    return {
        "experiment": label,
        "runs": runs.runs,
        **{f"{name}_round": runs.landmarks.get(name) for name in ("train_min", "test_min", "margin_max")},
        "lmc_round": runs.lmc_round,
        "arrived_share": runs.arrived_share,
        **{name: error for name, (error, _) in errors.items()},
        **{name: check.verdict for name, check in outcome.claims.items()},
        **{f"{name}_ci95": interval for name, (_, interval) in errors.items()},
        "final_train_error": train_error,
        "final_train_error_ci95": train_interval,
        "baseline_error": runs.baseline_error,
        "balanced_error": float(held_out["balanced_error"][-1]) if held_out else None,
        "x": x,
        "y": y,
        "distance": runs.distance_to_star(runs.rounds),
        "expressed": outcome.final_expressed,
        "dataset": dataset.name,
        "target": dataset.target,
        **{name: outcome.settings.get(name) for name in SPECS if name != "runs"},
    }


def _error(runs: Trajectories, measure: str, at: int | None) -> tuple[float | None, float | None]:
    """The mean at a round, and the half-width of its 95% interval."""
    if at is None or measure not in runs.mean:
        return None, None
    interval = float(runs.half_width[measure][at - 1]) if runs.runs > 1 else None
    return float(runs.mean[measure][at - 1]), interval


def setting_label(name: str, value: Any) -> str:
    """A setting in running text."""
    words = name.replace("_", " ")
    if name == "learner":
        return value
    if isinstance(value, bool):
        return words if value else f"not {words}"
    return f"{words} {value}".removesuffix(".0")


def labels(experiments: Sequence[Experiment]) -> list[str]:
    """A name for each experiment that says how it differs from the others."""
    names = [_label(each, experiments) for each in experiments]
    # Two files may share a name.
    return [
        f"{name} ({names[: at + 1].count(name)})" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]


def _label(experiment: Experiment, experiments: Sequence[Experiment]) -> str:
    name, settings = experiment.dataset.name, experiment.settings
    namesakes = [each for each in experiments if each.dataset.name == name]
    parts = [name] if len(namesakes) < len(experiments) else []
    parts += _reading(experiment, namesakes)
    for setting, value in vars(settings).items():
        if settings.obeys(setting) and any(getattr(each.settings, setting) != value for each in experiments):
            parts.append(setting_label(setting, settings.levels if value is None else value))
    return ", ".join(parts) or name


def _reading(experiment: Experiment, namesakes: Sequence[Experiment]) -> list[str]:
    """How a table was read, as far as that tells it from other readings of it."""
    dataset, parts = experiment.dataset, []
    if any(each.dataset.target != dataset.target for each in namesakes):
        parts.append(f"target {dataset.target}")
    elif any(each.dataset.classes != dataset.classes for each in namesakes):
        parts.append(f"class {dataset.classes[1]}" if len(dataset.classes) == 2 else "all classes")
    for option, value in experiment.choices.to_query():
        shared = all((option, value) in each.choices.to_query() for each in namesakes)
        if option not in ("target", "positive") and not shared:
            parts.append(f"{OPTION_WORDS.get(option, option)} {value}")
    return parts
