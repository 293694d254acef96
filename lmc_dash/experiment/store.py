"""Finished runs, on disk with the latest in memory. Losing any of it costs time, never a result."""

import logging
import os
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import diskcache
from cachetools import LRUCache

from lmc_dash.errors import InputError
from lmc_dash.experiment import codec
from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.records import Run
from lmc_dash.folders import cache_folder

MEMORY_BYTES = 64 * 2**20
SHIPPED = Path(__file__).parent / "shipped"  # the default view, so that it never waits for the compiler
# What SQLite says of a sound database on a disk that is busy, full, read-only or failing.
DISK_TROUBLE = tuple(f"SQLITE_{kind}" for kind in ("BUSY", "FULL", "READONLY", "CANTOPEN", "IOERR", "PERM"))

log = logging.getLogger(__name__)


class Store:
    """The longest version of each run. Threads share the runs, so they must not change one."""

    def __init__(self, on_disk: bool = True, memory_bytes: float = MEMORY_BYTES) -> None:
        self._disks = _disks() if on_disk else []
        self.capacity = max([memory_bytes, *(disk.size_limit for disk in self._disks[:1])])
        # Memory answers a class quickly, and carries on alone while the disk is full or read-only.
        self._recent: LRUCache[str, Run] = LRUCache(memory_bytes, _size)
        self._removed: set[str] = set()
        self._lock = threading.Lock()

    def first_runs(self, experiment: Experiment) -> list[Run]:
        """Runs 0, 1, 2, ... up to the first that is missing: exactly the experiment with that many runs."""
        runs = []
        for index in range(experiment.settings.runs):
            if (run := self._load(experiment, index)) is None:
                for disk in self._disks:  # so that this thread notices if the file has been replaced
                    disk.use(diskcache.Cache.close)
                break
            runs.append(run)
        return runs

    def load(self, experiment: Experiment, indices: Iterable[int]) -> dict[int, Run]:
        """Those of these runs that are held."""
        return {index: run for index in indices if (run := self._load(experiment, index))}

    def save(self, experiment: Experiment, runs: Mapping[int, Run]) -> None:
        upload = experiment.dataset.upload
        named = {_name(experiment, k): run for k, run in runs.items() if not self._load(experiment, k)}
        for name, run in named.items():
            self._remember(name, run)

        for disk in self._disks[:1] if named else ():
            # An entry carries its own name, since a damaged index can lead to another that is sound.
            disk.use(partial(_write, {name: codec.pack((name, run)) for name, run in named.items()}, upload))
        if upload in self._removed:  # while these were being trained
            self.remove(upload)

    def remove(self, upload: str) -> None:
        """Remove every run of an upload."""
        with self._lock:
            self._removed.add(upload)
            for name in [name for name in self._recent if name.startswith(f"{upload}/")]:
                del self._recent[name]
        for disk in self._disks[:1]:
            disk.use(lambda cache: cache.evict(upload))

    def _load(self, experiment: Experiment, index: int) -> Run | None:
        name, rounds = _name(experiment, index), experiment.settings.rounds
        with self._lock:
            run = self._recent.get(name)
        for disk in self._disks:
            if run is None or run.rounds < rounds:
                with suppress(*codec.DAMAGED):
                    label, found = codec.unpack(disk.use(lambda cache: cache.get(name)), tuple[str, Run])
                    if label == name and found.rounds >= rounds:
                        self._remember(name, run := found)
        if self._disks and (run is None or run.rounds < rounds):
            run = next(iter(_shipped(shipped_file(experiment))[index:]), None)
        if run is None or run.rounds < rounds:
            return None
        return run if run.rounds == rounds else run.first_rounds(rounds)

    def _remember(self, name: str, run: Run) -> None:
        with self._lock, suppress(ValueError):  # a run larger than the whole memory is not kept there
            if name not in self._recent or self._recent[name].rounds < run.rounds:
                self._recent[name] = run


class _Disk:
    """A diskcache that is opened anew when it fails. A failing disk makes it forget, never raise."""

    def __init__(self, folder: Callable[[], Path], size_limit: int) -> None:
        self._folder, self.size_limit = folder, size_limit
        self._warned = False
        self._lock = threading.Lock()  # quicker than SQLite's, which sleeps

    @cached_property
    def _cache(self) -> diskcache.Cache:
        return diskcache.Cache(
            self._folder(),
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
                    return action(self._cache)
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
                shutil.rmtree(self._folder())
        elif not self._warned:
            log.warning("The cache on disk cannot be used (%r), so results are kept in memory.", error)
            self._warned = True


class _BytesOnly(diskcache.Disk):
    """Never unpickles, whatever a row claims to hold."""

    def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> bytes:
        return value if isinstance(value, bytes) else b""


def _disks() -> list[_Disk]:
    megabytes = os.environ.get("LMC_CACHE_MB") or "1024"
    if not megabytes.strip().isdecimal():
        raise InputError(f"LMC_CACHE_MB must be a whole number of megabytes, not “{megabytes[:40]}”.")
    disks = [_Disk(lambda: cache_folder("results"), int(megabytes) * 2**20)]
    if precomputed := os.environ.get("LMC_PRECOMPUTED"):
        # diskcache writes as it opens, and an image is read-only.
        copy = tempfile.TemporaryDirectory(prefix="lmc-", ignore_cleanup_errors=True)
        with suppress(OSError):
            for file in Path(precomputed).iterdir():
                shutil.copyfile(file, Path(copy.name, file.name))
        disks.append(_Disk(lambda: Path(copy.name), 2**40))
    return disks


def shipped_file(experiment: Experiment) -> Path:
    """Where the package has this experiment's runs, if it has. A change of method gives another name."""
    return SHIPPED / f"{experiment.portable_key[:16]}.runs"


@lru_cache(100)
def _shipped(file: Path) -> list[Run]:
    with suppress(OSError, *codec.DAMAGED):
        return codec.unpack(file.read_bytes(), list[Run])
    return []


def _write(entries: Mapping[str, bytes], tag: str, cache: diskcache.Cache) -> None:
    with cache, cache.transact():
        for name, entry in entries.items():
            cache.set(name, entry, tag=tag)


def _name(experiment: Experiment, index: int) -> str:
    return f"{experiment.dataset.upload}/{experiment.key}/{index}"


def _size(run: Run) -> int:
    return run.nbytes + 1000  # 1000 stands for the Python objects around the arrays
