"""Finished runs, on disk with the latest in memory. Losing any of it costs time, never a result."""

import logging
import os
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any

import diskcache
from cachetools import LRUCache

from lmc_dash.errors import InputError
from lmc_dash.experiment import codec
from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.records import Run
from lmc_dash.folders import cache_folder

Runs = dict[int, Run]  # by index

MEMORY_BYTES = 64 * 2**20
BLOCK_RUNS = 10  # in one entry, since a small run is as quick to train as an entry is to write
OBJECT_BYTES = 1000  # of Python's, around the arrays
SHIPPED = Path(__file__).parent / "shipped"  # the default view, so that it never waits for the compiler
# What SQLite says of a sound database on a disk that is busy, full, read-only or failing.
DISK_TROUBLE = tuple(f"SQLITE_{kind}" for kind in ("BUSY", "FULL", "READONLY", "CANTOPEN", "IOERR", "PERM"))

log = logging.getLogger(__name__)


class Store:
    """The longest version of each run. Threads share the runs, so they must not change one."""

    def __init__(self, on_disk: bool = True, memory_bytes: float = MEMORY_BYTES) -> None:
        self._disk = _Disk() if on_disk else None
        self.capacity = max(memory_bytes, self._disk.size_limit if self._disk else 0)
        # Memory answers a class quickly, and carries on alone while the disk is full or read-only.
        self._recent: LRUCache[str, Runs] = LRUCache(memory_bytes, _size)
        self._removed: set[str] = set()
        self._lock = threading.Lock()

    def first_runs(self, experiment: Experiment) -> list[Run]:
        """Runs 0, 1, 2, ... up to the first that is missing: exactly the experiment with that many runs."""
        runs: list[Run] = []
        for indices in _in_blocks(range(experiment.settings.runs)):
            held = self.load(experiment, indices)
            runs += map(held.__getitem__, takewhile(held.__contains__, indices))
            if len(held) < len(indices):
                break
        return runs

    def load(self, experiment: Experiment, indices: Iterable[int]) -> Runs:
        """Those of these runs that are held."""
        found: Runs = {}
        for wanted in _in_blocks(indices):
            name = _name(experiment, wanted[0])
            with self._lock:
                held = _usable(self._recent.get(name, {}), wanted, experiment)
            if self._disk and len(held) < len(wanted):
                shipped = {k: run for k, run in _shipped(experiment.portable_key).items() if k in wanted}
                on_disk = self._disk.use(partial(_read, name)) or {}
                held = _usable(self._remember(name, longest(shipped, on_disk)), wanted, experiment)
            found |= held
        return found

    def save(self, experiment: Experiment, runs: Runs) -> None:
        upload, blocks = experiment.dataset.upload, {}
        for indices in _in_blocks(runs):
            name = _name(experiment, indices[0])
            blocks[name] = self._remember(name, {index: runs[index] for index in indices})
        if self._disk and blocks:
            self._disk.use(partial(_write, blocks, upload))
        if upload in self._removed:  # while these were being trained
            self.remove(upload)

    def remove(self, upload: str) -> None:
        """Remove every run of an upload."""
        with self._lock:
            self._removed.add(upload)
            for name in [name for name in self._recent if name.startswith(f"{upload}/")]:
                del self._recent[name]
        if self._disk:
            self._disk.use(lambda cache: cache.evict(upload))

    def _remember(self, name: str, runs: Runs) -> Runs:
        with self._lock, suppress(ValueError):  # a block larger than the whole memory is not kept there
            runs = self._recent[name] = longest(self._recent.pop(name, {}), runs)
        return runs


class _Disk:
    """A diskcache that is opened anew when it fails. A failing disk makes it forget, never raise."""

    def __init__(self) -> None:
        megabytes = os.environ.get("LMC_CACHE_MB") or "1024"
        if not megabytes.strip().isdecimal():
            raise InputError(f"LMC_CACHE_MB must be a whole number of megabytes, not “{megabytes[:40]}”.")
        self.size_limit = int(megabytes) * 2**20
        self._warned = False
        self._lock = threading.Lock()  # quicker than SQLite's, which sleeps

    @cached_property
    def _cache(self) -> diskcache.Cache:
        return diskcache.Cache(
            cache_folder("results"),
            timeout=1,
            disk=_BytesOnly,
            size_limit=self.size_limit,
            disk_min_file_size=2**30,  # all in one file, so a failed write leaves nothing behind
            sqlite_mmap_size=0,  # truncating a mapped file would kill the process
            sqlite_journal_mode="truncate",
            sqlite_synchronous=0,
            sqlite_cache_size=64,
            sqlite_secure_delete=1,  # a removed upload's labels are overwritten
        )

    def use(self, action: Callable[[diskcache.Cache], Any]) -> Any:
        with self._lock:
            for _ in range(2):
                try:
                    with self._cache as cache:  # an open connection would not see its file replaced
                        return action(cache)
                except Exception as error:  # a damaged database can make diskcache raise anything
                    self._recover(error)
        return None

    def _recover(self, error: BaseException) -> None:
        while isinstance(error.__context__, sqlite3.Error) and "rollback" in str(error):
            error = error.__context__  # on a full disk, SQLite has rolled back before diskcache tries to
        code = getattr(error, "sqlite_errorname", "")
        if not code.startswith(("SQLITE_FULL", "SQLITE_IOERR_WRITE")):  # then it can still be read
            vars(self).pop("_cache", None)
        if not (isinstance(error, diskcache.Timeout | OSError) or code.startswith(DISK_TROUBLE)):
            log.warning("The cache on disk was damaged (%r), and starts again empty.", error)
            with suppress(OSError):
                shutil.rmtree(cache_folder("results"))
        elif not self._warned:
            log.warning("The cache on disk cannot be used (%r), so results are kept in memory.", error)
            self._warned = True


class _BytesOnly(diskcache.Disk):
    """Never unpickles, whatever a row claims to hold."""

    def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> bytes:
        return value if isinstance(value, bytes) else b""


def shipped_file(portable_key: str) -> Path:
    """Where the package has an experiment's runs, if it has. A change of method gives another name."""
    return SHIPPED / f"{portable_key[:16]}.runs"


@lru_cache(8)
def _shipped(portable_key: str) -> Runs:
    with suppress(OSError, *codec.DAMAGED):
        return codec.unpack(shipped_file(portable_key).read_bytes(), Runs)
    return {}


def _read(name: str, cache: diskcache.Cache) -> Runs:
    entry = cache.get(name)
    with suppress(*codec.DAMAGED):
        label, runs = codec.unpack(entry, tuple[str, Runs])
        if label == name:  # a damaged index can lead to another entry that is sound
            return runs
    return {}


def _write(blocks: dict[str, Runs], tag: str, cache: diskcache.Cache) -> None:
    with cache.transact():
        for name, runs in blocks.items():
            cache.set(name, codec.pack((name, longest(_read(name, cache), runs))), tag=tag)


def longest(some: Runs, others: Runs) -> Runs:
    return some | {k: run for k, run in others.items() if k not in some or some[k].rounds < run.rounds}


def _usable(runs: Runs, wanted: list[int], experiment: Experiment) -> Runs:
    rounds = experiment.settings.rounds
    return {k: runs[k].first_rounds(rounds) for k in wanted if k in runs and runs[k].rounds >= rounds}


def _in_blocks(indices: Iterable[int]) -> Iterator[list[int]]:
    return (list(block) for _, block in groupby(indices, lambda index: index // BLOCK_RUNS))


def _name(experiment: Experiment, index: int) -> str:
    return f"{experiment.dataset.upload}/{experiment.key}/{index // BLOCK_RUNS}"


def _size(runs: Runs) -> int:
    return OBJECT_BYTES + sum(OBJECT_BYTES + run.nbytes for run in runs.values())
