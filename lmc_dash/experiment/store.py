"""Finished runs, on disk with the latest in memory. Losing any of it costs time, never a result."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress

from cachetools import LRUCache

from lmc_dash.experiment import codec
from lmc_dash.experiment.records import Run
from lmc_dash.experiment.shelf import Shelf

MEMORY_BYTES = 64 * 2**20


class Store:
    """Runs by experiment key and run number. Threads may share it, so they must not change a run."""

    def __init__(self) -> None:
        self._shelf = Shelf()
        # Memory answers a class quickly, and carries on alone while the disk is full or read-only.
        self._recent: LRUCache[str, Run] = LRUCache(MEMORY_BYTES, _size)
        self._lock = threading.Lock()

    @property
    def capacity(self) -> int:
        """The most bytes of runs that can be held at once."""
        return max(self._shelf.size_limit, MEMORY_BYTES)

    def load(self, key: str, index: int) -> Run | None:
        name = f"{key}/{index}"
        with self._lock:
            if name in self._recent:
                return self._recent[name]
        packed = self._shelf.get(name)
        if packed is None:
            return None
        try:
            run = codec.unpack(packed, Run)
        except codec.DAMAGED:
            self._shelf.delete(name)
            return None
        self._remember(name, run)
        return run

    def save(self, key: str, index: int, run: Run) -> None:
        self.save_packed(key, {index: codec.pack(run)})

    def save_packed(self, key: str, runs: Mapping[int, bytes]) -> None:
        """Save runs as a worker sends them. One that cannot be unpacked raises one of codec.DAMAGED."""
        entries = {f"{key}/{index}": packed for index, packed in runs.items()}
        for name, packed in entries.items():
            self._remember(name, codec.unpack(packed, Run))
        self._shelf.put(entries)

    def first_runs(self, key: str, most: int) -> Iterator[Run]:
        """Runs 0, 1, 2, ... up to the first that is missing: exactly the experiment with that many runs."""
        for index in range(most):
            run = self.load(key, index)
            if run is None:
                return
            yield run

    def missing(self, key: str, indices: range | list[int]) -> list[int]:
        """Those of these runs that are not held. It reads none, so it is quick, and blind to damage."""
        names = {f"{key}/{index}": index for index in indices}
        with self._lock:
            elsewhere = [name for name in names if name not in self._recent]
        return [names[name] for name in self._shelf.lacking(elsewhere)] if elsewhere else []

    def _remember(self, name: str, run: Run) -> None:
        with self._lock, suppress(ValueError):  # a run larger than the whole memory is not kept there
            self._recent[name] = run


def _size(run: Run) -> int:
    size = 1000 + run.curves.nbytes  # 1000 stands for the Python objects around the arrays
    if run.detail:
        size += run.detail.histograms.nbytes + (run.detail.surface.shades.nbytes if run.detail.surface else 0)
    return size
