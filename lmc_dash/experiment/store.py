"""Finished runs on disk. Losing any of it costs time, never a result."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress

import diskcache

from lmc_dash.experiment import codec
from lmc_dash.experiment.records import Run
from lmc_dash.folders import cache_folder

SIZE_LIMIT = 2**30


class Store:
    """Runs by experiment key and run number."""

    def __init__(self) -> None:
        self._cache = diskcache.Cache(cache_folder("results"), size_limit=SIZE_LIMIT)

    def load(self, key: str, index: int) -> Run | None:
        with suppress(*codec.DAMAGED, sqlite3.Error, OSError):
            return codec.unpack(self._cache.get(f"{key}/{index}"), Run)
        return None

    def save(self, key: str, index: int, run: Run) -> None:
        with suppress(sqlite3.Error, OSError):
            self._cache.set(f"{key}/{index}", codec.pack(run))

    def first_runs(self, key: str, most: int) -> Iterator[Run]:
        """Runs 0, 1, 2, ... up to the first that is missing: exactly the experiment with that many runs."""
        for index in range(most):
            run = self.load(key, index)
            if run is None:
                return
            yield run
