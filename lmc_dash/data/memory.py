"""The parsed tables that a server has in memory: known before they are read, and given back when idle."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

import numpy as np

from lmc_dash.data.prepare import Prepared
from lmc_dash.errors import InputError

MAX_BYTES = 1_000_000_000  # of all tables together, those that running jobs hold included
IDLE_BYTES = 100_000_000  # of tables that are kept however long nobody asks for them
IDLE_SECONDS = 30.0
SMALL_BYTES = 20_000_000  # a table this small is never refused
MOST_KEPT = 200

_COLUMN_BYTES = 2000  # a column's name, first cells and class names, roughly
_NAME_BYTES = 32  # a row of a column that is kept as text


class NoRoom(InputError):
    """Other tables fill the memory for now."""


class Memory:
    """A table lives while a job holds a data set made from it, or while it is among the recently used."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._recent: dict[Prepared, tuple[float, str]] = {}  # each one's last use and name, oldest first
        self._alive: WeakKeyDictionary[object, dict[int, int]] = WeakKeyDictionary()  # bytes, by array
        self._reserved = 0
        self._timer: threading.Timer | None = None

    def used(self) -> int:
        """The bytes of all live tables, with each shared column counted once."""
        with self._lock:
            return sum(
                {key: size for sizes in list(self._alive.values()) for key, size in sizes.items()}.values()
            )

    @contextmanager
    def room_for(self, size: int) -> Iterator[None]:
        """Sets aside the most that a table may take, for as long as it is being read."""
        with self._lock:
            self._shrink_to(MAX_BYTES - self._reserved - size, time.monotonic())
            if size > SMALL_BYTES and self.used() + self._reserved + size > MAX_BYTES:
                raise NoRoom("Other large tables fill this server's memory for now. Try again in a minute.")
            self._reserved += size
        try:
            yield
        finally:
            with self._lock:
                self._reserved -= size

    def keep(self, prepared: Prepared, name: str) -> None:
        with self._lock:
            if prepared.table not in self._alive:
                self._alive[prepared.table] = {
                    id(column.values): _bytes(column.values, bool(column.deferred))
                    for column in prepared.table.columns.values()
                }
            if prepared.dataset and prepared.dataset not in self._alive:
                arrays = (*prepared.dataset.values, prepared.dataset.y)
                self._alive[prepared.dataset] = {id(values): _bytes(values) for values in arrays}
            self._recent.pop(prepared, None)
            now = time.monotonic()
            self._shrink_to(MAX_BYTES, now)
            self._recent[prepared] = now, name
            self._watch()

    def forget(self, name: str) -> None:
        with self._lock:
            self._recent = {each: use for each, use in self._recent.items() if use[1] != name}

    def _shrink_to(self, size: int, unused_since: float) -> None:
        while self._recent and (len(self._recent) > MOST_KEPT or self.used() > size):
            if next(iter(self._recent.values()))[0] > unused_since:
                return
            del self._recent[next(iter(self._recent))]

    def _watch(self) -> None:
        if self._timer is None and self._recent and self.used() > IDLE_BYTES:
            self._timer = threading.Timer(IDLE_SECONDS / 6, self._release_idle)
            self._timer.daemon = True
            self._timer.start()

    def _release_idle(self) -> None:
        with self._lock:
            self._timer = None
            self._shrink_to(IDLE_BYTES, time.monotonic() - IDLE_SECONDS)
            self._watch()


def _bytes(values: np.ndarray, is_text: bool = False) -> int:
    return _COLUMN_BYTES + (len(values) * _NAME_BYTES if is_text else values.nbytes)
