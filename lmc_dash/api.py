"""The Python interface. The command line is a thin door to it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lmc_dash.data import sources
from lmc_dash.data.choices import NO_CHOICES, Choices
from lmc_dash.errors import InputError
from lmc_dash.experiment import comparison
from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.outcome import Outcome
from lmc_dash.experiment.runner import all_runs
from lmc_dash.experiment.store import Store
from lmc_dash.figures import exports
from lmc_dash.figures.picture import Picture, comparison_picture, picture
from lmc_dash.figures.theme import in_light_theme
from lmc_dash.settings import DEFAULTS, SPECS, VIEW_SPECS, Settings

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


class Result(Outcome):
    """What one experiment found."""

    def figure(self, show: str = "mean", axes: str = "fit") -> "go.Figure":
        """The plane. `show` is mean, runs or grid; `axes` is fit or unit."""
        return _figure(
            picture(self, VIEW_SPECS["show"].read("show", show), VIEW_SPECS["axes"].read("axes", axes))
        )

    def to_frame(self, per_run: bool = False) -> "pd.DataFrame":
        """One row a round, with means and standard deviations; or one row a run and round."""
        import pandas as pd

        if not per_run:
            return pd.DataFrame(self.columns())
        runs = self.trajectories
        index = pd.MultiIndex.from_product(
            [range(1, n + 1) for n in (runs.runs, runs.rounds)], names=["run", "round"]
        )
        curves = runs.curves | {"at_lmc": runs.at_lmc}
        return pd.DataFrame({name: curve.ravel() for name, curve in curves.items()}, index).reset_index()

    def save(self, path: str | Path) -> None:
        """Write HTML, CSV or JSON, by the file's extension."""
        exports.write_whole(Path(path), exports.export(self, exports.kind_of(Path(path))))

    def __repr__(self) -> str:
        runs = self.trajectories
        size = f"{runs.runs} runs of {runs.rounds} rounds"
        return f"<Result: {self.experiment.dataset.name}, {size}, LMC round {runs.lmc_round}>"


@dataclass(frozen=True)
class Sweep:
    """Several experiments, each labelled by how it differs from the others."""

    labels: list[str]
    results: list[Result]

    def to_dict(self) -> dict[str, Any]:
        return exports.comparison_dict(self.labels, self.results)

    def to_frame(self) -> "pd.DataFrame":
        """One row an experiment: the marks' rounds, the test errors and the six verdicts."""
        import pandas as pd

        return pd.DataFrame(map(comparison.table_row, self.labels, self.results))

    def figure(self, axes: str = "fit") -> "go.Figure":
        return _figure(comparison_picture(self.labels, self.results, VIEW_SPECS["axes"].read("axes", axes)))

    def save(self, path: str | Path) -> None:
        """Write HTML, CSV or JSON, by the file's extension."""
        kind = exports.kind_of(Path(path))
        exports.write_whole(Path(path), exports.export_comparison(self.labels, self.results, kind))


def run(
    data: Any,
    settings: Settings = DEFAULTS,
    *,
    jobs: int | None = None,
    cache: bool = True,
    progress: Callable[[], object] = lambda: None,
    **choices: Any,
) -> Result:
    """Run one experiment on a bundled name, a path, a DataFrame or a pair (X, y).

    `choices` say how to read a table: `target`, `positive`, `drop` and `keep`.
    `jobs` is the number of threads, and never changes the numbers. `progress` is called after each run.
    """
    reading = _choices(choices)
    return _run(Experiment(sources.load(data, reading), settings, reading), jobs, cache, progress)


def sweep(
    data: Any = "credit",
    over: str = "depth",
    values: Sequence[Any] | None = None,
    settings: Settings = DEFAULTS,
    *,
    jobs: int | None = None,
    cache: bool = True,
    progress: Callable[[], object] = lambda: None,
    **choices: Any,
) -> Sweep:
    """Run one experiment for each value of the setting `over`, or with over="dataset" for each data set."""
    reading, values = _choices(choices), comparison.sweep_values(over, values, settings)
    if over == "dataset":
        experiments = [Experiment(sources.load(each, reading), settings, reading) for each in values]
    else:
        dataset = sources.load(data, reading)
        experiments = [Experiment(dataset, replace(settings, **{over: each}), reading) for each in values]
    return Sweep(comparison.labels(experiments), [_run(each, jobs, cache, progress) for each in experiments])


def trace(
    X: Any,
    y: Any,
    staged_scores: Iterable[Any],
    bins: int = 100,
    *,
    score_bins: int | None = None,
    scale: str = "probability",
    positive: Any = None,
) -> Result:
    """Follow anyone's model, from its half log-odds on the training rows: one array for each round."""
    from lmc_dash.experiment.tracing import trace_scores

    dataset = sources.load((X, y), Choices(positive=positive))
    if len(dataset.y) != len(y):
        raise InputError("Some rows have no label. Leave them out of X, y and the scores alike.")
    experiment = Experiment(dataset, Settings(bins=bins, score_bins=score_bins, scale=scale))
    return Result(*trace_scores(experiment, staged_scores), traced=True)


def _choices(given: dict[str, Any]) -> Choices:
    for name in given.keys() - vars(NO_CHOICES).keys():
        hint = f"Write Settings({name}=...)." if name in SPECS else "See help(lmc_dash.run)."
        raise InputError(f"There is no argument called “{name}”. {hint}")
    return Choices(**given)


def _run(experiment: Experiment, jobs: int | None, cache: bool, progress: Callable[[], object]) -> Result:
    result = Result.gather(experiment, all_runs(experiment, jobs, Store() if cache else None, progress))
    assert result, "an experiment has at least one run"
    return result


def _figure(drawn: Picture) -> "go.Figure":
    import plotly.graph_objects as go

    layout = drawn["plane"]["layout"] | drawn["print"] | {"template": "none"}
    return go.Figure(in_light_theme({"data": drawn["plane"]["data"], "layout": layout}))
