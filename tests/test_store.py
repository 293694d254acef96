import os
import pickle
import shutil
import sqlite3
from contextlib import closing, contextmanager

import numpy as np
import pytest

from lmc_dash.errors import InputError
from lmc_dash.experiment import shelf
from lmc_dash.experiment import store as store_module
from lmc_dash.experiment.records import Run
from lmc_dash.experiment.store import Store
from lmc_dash.theory.records import Geometry


def run(number):
    return Run(np.random.default_rng(number).random((3, 5, 100)), Geometry(*[float(number)] * 8), None)


def fill(store, count=5, key="key"):
    for index in range(count):
        store.save(key, index, run(index))
    return store


def held(store, key="key"):
    """How many runs in a row the store gives back, each of which must be the one that was saved."""
    runs = list(store.first_runs(key, 1000))
    for index, found in enumerate(runs):
        assert np.array_equal(found.curves, run(index).curves)
    return len(runs)


@pytest.fixture
def database(private_home):
    return private_home / "results" / "cache.db"


@pytest.fixture
def disk_only(monkeypatch):
    monkeypatch.setattr(store_module, "MEMORY_BYTES", 0)


def edit(database, statement, *values):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(statement, values)


def test_runs_outlive_the_store_and_stop_at_the_first_gap():
    fill(Store()).save("key", 7, run(7))
    store = Store()
    assert (held(store), held(store, "other")) == (5, 0)
    assert store.missing("key", range(9)) == [5, 6, 8]


@pytest.mark.parametrize(
    "value",
    [
        "substr(value, 1, 500)",
        "CAST(substr(value, 1, 500) || x'5555' || substr(value, 503) AS BLOB)",
        "(SELECT value FROM Cache WHERE key = 'key/3')",
        "17",
        "NULL",
    ],
)
def test_a_damaged_entry_is_a_miss_and_can_be_replaced(database, value):
    fill(Store())
    edit(database, f"UPDATE Cache SET value = {value} WHERE key = 'key/2'")
    store = Store()
    assert held(store) == 2
    assert store.missing("key", range(5)) == [2]
    store.save("key", 2, run(2))
    assert held(Store()) == 5


def test_nothing_is_unpickled(database, tmp_path):
    class Marker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "unpickled"),)

    fill(Store())
    edit(database, "UPDATE Cache SET mode = 4, value = ?", pickle.dumps(Marker()))
    assert held(Store()) == 0
    assert not (tmp_path / "unpickled").exists()


DAMAGE = {
    "overwritten": lambda path: path.write_bytes(b"not a database" * 1000),
    "cut short": lambda path: os.truncate(path, 5000),
    "emptied": lambda path: os.truncate(path, 0),
    "table lost": lambda path: edit(path, "DROP TABLE Cache"),
    "settings garbled": lambda path: edit(path, "UPDATE Settings SET value = 'x'"),
    "file deleted": lambda path: path.unlink(),
    "home deleted": lambda path: shutil.rmtree(path.parent.parent),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("in_flight", [False, True])
def test_a_damaged_database_heals(database, disk_only, damage, in_flight):
    store = fill(Store())
    DAMAGE[damage](database)
    store = store if in_flight else Store()
    assert held(store) <= 5
    fill(store, 8)
    assert held(store) == 8
    assert held(fill(Store(), 9)) == held(store) == 9


def test_random_damage_never_gives_a_wrong_run_and_always_heals(database, disk_only):
    rng = np.random.default_rng(0)
    fill(Store(), 8)
    sound = database.read_bytes()
    for _ in range(40):
        damaged = np.frombuffer(sound, np.uint8).copy()
        damaged[rng.integers(0, 32768, 60)] = rng.integers(0, 256, 60)  # where the tables and indices are
        database.unlink()
        database.write_bytes(damaged.tobytes())
        store = Store()
        held(store)
        assert held(fill(fill(store, 8), 8)) == 8


@contextmanager
def full_disk():
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_keeps_old_runs_readable_and_new_ones_in_memory():
    fill(Store())
    store = Store()
    assert held(store, "other") == 0
    with full_disk():
        counts = held(fill(store, 3, "other"), "other"), held(store)
    assert counts == (3, 5)
    assert (held(Store(), "other"), held(Store())) == (0, 5)
    fill(store, 3, "other")
    assert held(Store(), "other") == 3


def test_a_disk_that_is_full_from_the_start_still_gives_its_runs():
    fill(Store())
    with full_disk():
        count = held(Store())
    assert count == 5


def test_a_home_that_cannot_be_written_is_used_once_it_can(private_home, monkeypatch):
    monkeypatch.setattr(shelf, "PAUSE_SECONDS", 0)
    private_home.write_text("a file where the folder should be")
    store = fill(Store())
    assert held(store) == 5
    private_home.unlink()
    fill(store)
    assert held(Store()) == 5


def test_the_size_limit_evicts_the_oldest(database, disk_only, monkeypatch):
    monkeypatch.setenv("LMC_CACHE_MB", "1")
    store = fill(fill(Store(), 300, "old"), 20, "new")
    assert (held(store, "old"), held(store, "new")) == (0, 20)
    assert database.stat().st_size < 1.2 * 2**20


def test_memory_is_bounded(private_home, monkeypatch):
    monkeypatch.setattr(store_module, "MEMORY_BYTES", 5 * 13000)
    private_home.write_text("no disk")
    assert fill(Store(), 20).missing("key", range(20)) == list(range(15))


def test_a_bad_size_limit_is_named(monkeypatch):
    monkeypatch.setenv("LMC_CACHE_MB", "1GB")
    with pytest.raises(InputError, match="LMC_CACHE_MB"):
        Store()


def test_precomputed_runs_serve_a_fresh_home(database, tmp_path, monkeypatch):
    fill(Store())
    monkeypatch.setenv("LMC_PRECOMPUTED", str(database.parent))
    monkeypatch.setenv("LMC_HOME", str(tmp_path / "fresh"))
    assert Store().missing("key", range(6)) == [5]
    assert held(Store()) == 5
