"""One experiment's runs, in this process."""

from typing import Any


def all_runs(experiment: Any, jobs: int | None, store: Any, progress: Any) -> Any:
    from lmc_dash.jobs import get_runs

    return get_runs([experiment], jobs=jobs, cache=store is not None)[0]
