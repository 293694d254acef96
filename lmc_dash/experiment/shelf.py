"""Named bytes in a diskcache that mends itself. A failing disk makes it forget, never raise."""

import logging
import os
import sqlite3
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

import diskcache

from lmc_dash.errors import InputError
from lmc_dash.folders import cache_folder

Answer = TypeVar("Answer")

DATABASE = diskcache.core.DBNAME
PAUSE_SECONDS = 2.0
# What SQLite says of a sound database on a disk that is full, read-only or failing.
DISK_TROUBLE = ("SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_PERM")

log = logging.getLogger(__name__)


class Shelf:
    def __init__(self) -> None:
        megabytes = os.environ.get("LMC_CACHE_MB") or "1024"
        if not megabytes.strip().isdecimal():
            raise InputError(f"LMC_CACHE_MB must be a whole number of megabytes, not “{megabytes[:40]}”.")
        self.size_limit = int(megabytes) * 2**20
        self._precomputed = Path(os.environ.get("LMC_PRECOMPUTED") or os.devnull, DATABASE)
        # diskcache opens a connection for each thread. With one thread there is one to close and replace.
        self._thread = ThreadPoolExecutor(1, "shelf")
        self._cache: Any = None
        self._file: Path | None = None
        self._inode = 0
        self._paused_until = 0.0
        self._warned = False

    def get(self, name: str) -> bytes | None:
        entry = self._ask(lambda cache: cache.get(name), None)
        if entry is None:
            entry = self._peek(name)
        if entry is None:
            return None
        # An entry carries its own name, since a damaged index can lead to another that is sound.
        label = _label(name)
        return entry[len(label) :] if entry.startswith(label) else b""

    def put(self, entries: Mapping[str, bytes]) -> None:
        def write(cache: Any) -> None:
            with cache.transact():
                for name, value in entries.items():
                    cache.set(name, _label(name) + value)

        self._ask(write, None)

    def delete(self, name: str) -> None:
        self._ask(lambda cache: cache.delete(name), None)

    def lacking(self, names: list[str]) -> list[str]:
        absent = self._ask(lambda cache: [name for name in names if name not in cache], names)
        return [name for name in absent if self._peek(name) is None]

    def _peek(self, name: str) -> bytes | None:
        """Look where diskcache cannot, since it writes as it opens: in an image, and on a full disk."""
        for file in (self._precomputed, self._file if self._cache is None else None):
            if file and os.path.isfile(file):  # noqa: PTH113 (Path.is_file can raise)
                address = f"{file.absolute().as_uri()}?immutable=1"
                with suppress(Exception), closing(sqlite3.connect(address, uri=True)) as database:
                    for (entry,) in database.execute("SELECT value FROM Cache WHERE key = ?", [name]):
                        return entry if isinstance(entry, bytes) else None
        return None

    def _ask(self, action: Callable[[Any], Answer], otherwise: Answer) -> Answer:
        return self._thread.submit(self._attempt, action, otherwise).result()

    def _attempt(self, action: Callable[[Any], Answer], otherwise: Answer) -> Answer:
        for _ in range(2):
            if time.monotonic() < self._paused_until:
                break
            try:
                return action(self._open())
            except Exception as error:  # a damaged database can make diskcache raise anything
                if not self._recover(error):
                    break
        return otherwise

    def _recover(self, error: Exception) -> bool:
        """Deal with a failure, and say whether to try again."""
        while isinstance(error.__context__, sqlite3.Error) and "rollback" in str(error):
            error = error.__context__  # on a full disk, SQLite has rolled back before diskcache tries to
        code = getattr(error, "sqlite_errorname", "")
        busy = isinstance(error, diskcache.Timeout) or code.startswith("SQLITE_BUSY")
        if busy or isinstance(error, OSError) or code.startswith(DISK_TROUBLE):
            if not self._warned:
                log.warning("The cache on disk cannot be used (%r), so results are kept in memory.", error)
                self._warned = True
            if busy or self._cache is None:
                self._paused_until = time.monotonic() + PAUSE_SECONDS
            return False
        log.warning("The cache on disk was damaged (%r), and starts again empty.", error)
        self._close()
        try:
            for file in self._file.parent.glob(f"{DATABASE}*") if self._file else ():
                file.unlink()
        except OSError:
            self._paused_until = time.monotonic() + PAUSE_SECONDS
        return True

    def _open(self) -> Any:
        with suppress(OSError):
            if self._cache is not None and self._file and self._file.stat().st_ino == self._inode:
                return self._cache
        self._close()  # the file was deleted, or replaced by another process
        self._file = cache_folder("results") / DATABASE
        self._cache = diskcache.Cache(
            self._file.parent,
            timeout=1,
            disk=_BytesOnly,
            size_limit=self.size_limit,
            disk_min_file_size=2**30,  # all in one file, so a failed write leaves nothing behind
            # No file is mapped to memory, since truncating a mapped file kills the process.
            sqlite_mmap_size=0,
            sqlite_journal_mode="truncate",
            sqlite_synchronous=0,
            sqlite_cache_size=512,
        )
        self._inode = self._file.stat().st_ino
        return self._cache

    def _close(self) -> None:
        if self._cache is not None:
            self._cache.close()
            self._cache = None


class _BytesOnly(diskcache.Disk):
    """Never unpickles, whatever a row claims to hold."""

    def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> bytes:
        return value if isinstance(value, bytes) else b""


def _label(name: str) -> bytes:
    return f"{name}\n".encode()
