"""The Python interface. The command line makes the same calls."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lmc_dash.data import sources
from lmc_dash.data.choices import OPTIONS, Choices
from lmc_dash.data.dataset import Dataset
from lmc_dash.errors import InputError
from lmc_dash.experiment.comparison import labels
from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.grid import Grid
from lmc_dash.jobs import Progress, get_runs
from lmc_dash.learners import Learner
from lmc_dash.results import Result, Sweep
from lmc_dash.settings import DEFAULTS, LEARNERS_OWN, SPECS, Settings


def load(data: Any, **choices: Any) -> Dataset:
    """The data as it is read: `.X`, `.y`, `.columns`, `.classes`, `.target` and `.notes`.

    `data` is a bundled name, a path, a DataFrame or a pair (X, y). `choices` say how to read a table:
    target, positive, drop, keep, sheet, header, separator, decimal, encoding, missing, number and category.

    >>> load("credit").X.shape
    (1000, 24)
    """
    return sources.load(data, read_choices(choices))


def run(
    data: Any,
    settings: Settings = DEFAULTS,
    *,
    model: Any = None,
    jobs: int | None = None,
    cache: bool = True,
    broker: str | None = None,
    progress: Callable[[], object] | None = None,
    **choices: Any,
) -> Result:
    """Run one experiment. `data` and `choices` are as for `load`.

    `model` is a scikit-learn-style classifier that has stages, to be trained in place of the learner.
    `jobs` is the number of cores, and never changes the numbers. `cache=False` leaves the disk alone.
    `broker` is a Redis URL, to compute on Celery workers. `progress` is called after each run.

    >>> run("heart", Settings(depth=3, runs=4)).to_dict()["lmc"]["arrived_share"]
    1.0
    """
    (experiment,) = plan(data, settings, [{}], read_choices(choices), model)
    return compute([experiment], jobs=jobs, cache=cache, broker=broker, progress=_after_each_run(progress))[0]


def sweep(
    data: Any = "credit",
    over: str | Sequence[str] | Mapping[str, Iterable[Any] | None] = "depth",
    values: Iterable[Any] | None = None,
    settings: Settings = DEFAULTS,
    *,
    model: Any = None,
    jobs: int | None = None,
    cache: bool = True,
    broker: str | None = None,
    progress: Callable[[], object] | None = None,
    **choices: Any,
) -> Sweep:
    """Run one experiment for each value of a setting, or for each pair of values of two.

    `over` names a setting or "dataset", or maps one or two of them to their values. Without values, a setting
    takes its usual ones. The other arguments are as for `run`.

    >>> sweep("heart", {"depth": [1, 6], "label_noise": [0, 0.2]}, settings=Settings(runs=4)).labels[1]
    'depth 1, label noise 0.2'
    """
    if isinstance(values, Settings):
        raise InputError("The third argument of sweep is its values. Write settings=Settings(...).")
    if not isinstance(over, str) and values is not None:
        raise InputError('With several settings, give the values in over: over={"depth": [1, 2], …}.')
    asked = {over: values} if isinstance(over, str) else over
    grid = Grid.read(asked if isinstance(asked, Mapping) else dict.fromkeys(asked), _checked(settings))
    experiments = plan(data, settings, grid.cells, read_choices(choices), model)
    results = compute(experiments, jobs=jobs, cache=cache, broker=broker, progress=_after_each_run(progress))
    return Sweep(labels(experiments), results, grid)


def compare(results: Mapping[str, Result]) -> Sweep:
    """Lay results of `run` and `trace` side by side, under names of your choice.

    >>> few = Settings(runs=4)
    >>> compare({"heart": run("heart", few), "sonar": run("sonar", few)}).labels
    ['heart', 'sonar']
    """
    if not (isinstance(results, Mapping) and results):
        raise InputError('Give compare a dict of results by name, such as {"ours": a, "theirs": b}.')
    for name, result in results.items():
        if not isinstance(result, Result):
            raise InputError(f"“{name}” is a {type(result).__name__}, and not a result of run or trace.")
    return Sweep([str(name) for name in results], list(results.values()))


def trace(
    X: Any,
    y: Any,
    staged_scores: Iterable[Any],
    bins: int = 100,
    *,
    scores: str | None = None,
    test: Any = None,
    score_bins: int | None = None,
    scale: str = "probability",
    **choices: Any,
) -> Result:
    """Follow a model that you have trained, from one array of scores for each round.

    An array has a score for each row of X, or a column for each class in scikit-learn's order. `scores` says
    what they are: half_log_odds (the default), log_odds, logits or probability. `test` marks the rows of X
    that the model was not trained on, by a mask or by their numbers from 0. `choices` are as for `load`.

    >>> trace([[1], [2], [3], [4]], [0, 0, 1, 1], [[0.4, 0.6, 0.4, 0.6], [0, 0, 1, 1]], scores="probability")
    <Result: arrays, 1 run of 2 rounds, LMC at round 2>
    """
    from lmc_dash.experiment.tracing import trace_scores

    settings = Settings(bins=bins, score_bins=score_bins, scale=scale)
    experiment = Experiment(load((X, y), **choices), settings)
    return Result(*trace_scores(experiment, y, staged_scores, scores, test), traced=True)


def plan(
    data: Any, settings: Settings, cells: Sequence[Mapping[str, Any]], choices: Choices, model: Any = None
) -> list[Experiment]:
    """An experiment for each cell, which changes some settings or the data set. Each table is read once."""
    learner, settings = None, _checked(settings)
    if model is not None:
        from lmc_dash.learners.models import from_estimator

        learner = from_estimator(model)
        if ignored := {"learner", *LEARNERS_OWN} & {*settings.changed(), *cells[0]}:
            raise InputError(
                f"A model of your own takes no notice of {min(ignored)}. Set its own parameters instead."
            )
        if learner.rounds and "rounds" not in settings.changed():
            settings = replace(settings, rounds=learner.rounds)
    datasets: dict[int, Dataset] = {}  # by the source's id, since a DataFrame has no hash
    experiments = []
    for cell in cells:
        source = cell.get("dataset", data)
        if id(source) not in datasets:
            datasets[id(source)] = sources.load(source, choices)
        dataset = datasets[id(source)]
        changes = {name: value for name, value in cell.items() if name != "dataset"}
        named = learner and _told_the_columns(learner, dataset.columns)
        experiments.append(Experiment(dataset, replace(settings, **changes), choices, named))
    return experiments


def _told_the_columns(learner: Learner, columns: tuple[str, ...]) -> Learner:
    """A user's model may pick columns by name. The data's fingerprint has no names, so the model's must."""
    return replace(
        learner,
        train=lambda task, rounds: learner.train(replace(task, columns=columns), rounds),
        fingerprint=learner.fingerprint and f"{learner.fingerprint} {columns!r}",
    )


def compute(experiments: Sequence[Experiment], **how: Any) -> list[Result]:
    """Their results. `how` is as for `get_runs`."""
    gathered = map(Result.gather, experiments, get_runs(experiments, **how))
    return [result for result in gathered if result]


def _after_each_run(call: Callable[[], object] | None) -> Callable[[Progress], None] | None:
    if call is None:
        return None
    reported = 0

    def report(progress: Progress) -> None:
        nonlocal reported
        while reported < sum(progress.done):
            reported += 1
            call()

    return report


def _checked(settings: object) -> Settings:
    if not isinstance(settings, Settings):
        raise InputError(
            f"settings must be such as Settings(depth=3), not a {type(settings).__name__}. "
            "A classifier of your own is given as model=."
        )
    return settings


def read_choices(given: dict[str, Any]) -> Choices:
    if unknown := given.keys() - OPTIONS.keys():
        name = min(unknown)
        hint = f"Write Settings({name}=...)." if name in SPECS else "See help(lmc_dash.run)."
        raise InputError(f"There is no argument called “{name}”. {hint}")
    return Choices(**given)
