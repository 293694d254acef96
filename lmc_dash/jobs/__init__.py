"""Getting an experiment's runs: from the store where they are there, and trained in turns where not."""

import math
from collections.abc import Callable, Sequence
from contextlib import closing

from lmc_dash.errors import InputError
from lmc_dash.experiment.definition import Experiment, forget_binned
from lmc_dash.experiment.records import Run
from lmc_dash.experiment.store import Store
from lmc_dash.jobs.limits import NO_LIMITS
from lmc_dash.jobs.progress import Progress, in_words
from lmc_dash.jobs.scheduler import Scheduler
from lmc_dash.jobs.trainers import Trainer

__all__ = ["Progress", "Scheduler", "get_runs", "in_words", "remote_trainer"]


def get_runs(
    experiments: Sequence[Experiment],
    *,
    jobs: int | None = None,
    cache: bool = True,
    broker: str | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> list[list[Run]]:
    """Every run of each experiment, for a caller who shares the cores with nobody and has no limits."""
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise InputError(f"jobs must be a whole number, 1 or more, not “{jobs}”.")
    if broker and any(each.learner for each in experiments):
        raise InputError("Your own model is trained in this process. It cannot be sent to a broker.")
    store = Store(on_disk=cache and all(each.cacheable for each in experiments), memory_bytes=math.inf)
    with closing(remote_trainer(broker) if broker else Trainer(jobs)) as trainer:
        try:
            end = Scheduler(store, trainer, NO_LIMITS).ensure_runs(experiments, progress)
        finally:
            forget_binned()
    if end.state != "done":
        raise InputError(end.message)
    return [store.first_runs(each) for each in experiments]


def remote_trainer(broker: str) -> Trainer:
    from lmc_dash.jobs.broker import CeleryTrainer  # Celery is an extra

    return CeleryTrainer(broker)
