"""Several experiments side by side: what to sweep, what to call each, and the table of their outcomes."""

from collections.abc import Sequence
from typing import Any

from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.grid import SWEEPS, Grid  # noqa: F401
from lmc_dash.experiment.outcome import Outcome
from lmc_dash.settings import Settings


def sweep_values(over: str, values: Sequence[Any] | None, settings: Settings) -> list[Any]:
    return list(Grid.read({over: values}, settings).values[0])


def setting_label(name: str, value: Any) -> str:
    """A setting in running text."""
    if name == "learner":
        return value
    return f"{name.replace('_', ' ')} {value}".removesuffix(".0")


def labels(experiments: Sequence[Experiment]) -> list[str]:
    """A name for each experiment that says how it differs from the others."""
    described = [_described(experiment) for experiment in experiments]
    differing = [name for name in described[0] if len({each[name] for each in described}) > 1]
    if "dataset" in differing:
        differing = [name for name in differing if name not in ("positive", "columns")]
    if all(experiment.settings.score_bins is None for experiment in experiments):
        differing = [name for name in differing if name != "score_bins"]
    names = [", ".join(each[name] for name in differing or ["dataset"]) for each in described]
    # Two files may share a name.
    return [
        f"{name} ({names[: at + 1].count(name)})" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]


def _described(experiment: Experiment) -> dict[str, str]:
    dataset, choices = experiment.dataset, experiment.choices
    changes = [f"without {name}" for name in choices.drop] + [f"with {name}" for name in choices.keep]
    changes += [f"target {choices.target}"] if choices.target else []
    return {
        "dataset": dataset.name,
        "positive": f"class {dataset.classes[1]}",
        "columns": ", ".join(changes) or "usual columns",
    } | {name: setting_label(name, value) for name, value in experiment.settings.to_dict().items()}


def table_row(label: str, outcome: Outcome) -> dict[str, Any]:
    """The marks' rounds, the test errors and the six verdicts."""
    runs = outcome.trajectories
    errors, lmc_round = runs.mean["test_error"], runs.lmc_round
    return {
        "experiment": label,
        "runs": runs.runs,
        **{f"{name}_round": runs.landmarks[name] for name in ("train_min", "test_min", "margin_max")},
        "lmc_round": lmc_round,
        "arrived_share": runs.arrived_share,
        "least_test_error": float(errors.min()),
        "lmc_test_error": float(errors[lmc_round - 1]) if lmc_round else None,
        "final_test_error": float(errors[-1]),
    } | {name: check.verdict for name, check in outcome.claims.items()}
