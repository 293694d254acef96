"""An experiment's runs, in this process: read from the store where they are there, trained where not."""

from collections.abc import Callable, Iterator
from multiprocessing.pool import ThreadPool

from lmc_dash.errors import InputError
from lmc_dash.experiment.definition import Experiment, binned
from lmc_dash.experiment.records import Run
from lmc_dash.experiment.store import Store


def all_runs(
    experiment: Experiment, jobs: int | None, store: Store | None, progress: Callable[[], object]
) -> Iterator[Run]:
    """The runs in order. `jobs` threads share the work: by default, one for each core we may use."""
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be a whole number, 1 or more, not “{jobs}”.")
    stored = 0
    for run in store.first_runs(experiment.key, experiment.settings.runs) if store else ():
        stored += 1
        progress()
        yield run
    if stored < experiment.settings.runs:
        for run in _remaining_runs(experiment, stored, jobs, store):
            progress()
            yield run


def _remaining_runs(
    experiment: Experiment, first: int, jobs: int | None, store: Store | None
) -> Iterator[Run]:
    # Imported here: a cached experiment should not wait for the compiler to load.
    from joblib import cpu_count

    from lmc_dash.experiment.training import train_run, warm_up

    warm_up()
    data = binned(experiment.dataset, experiment.settings.bins)

    def one(index: int) -> Run:
        run = store.load(experiment.key, index) if store else None
        if run is None:
            run = train_run(data, experiment.settings, index)
            if store:
                store.save(experiment.key, index, run)
        return run

    missing = range(first, experiment.settings.runs)
    threads = min(jobs or cpu_count(), len(missing))
    if threads == 1:
        yield from map(one, missing)
        return
    with ThreadPool(threads) as pool:  # its threads are daemons, so Ctrl-C does not wait for a long run
        yield from pool.imap(one, missing)
