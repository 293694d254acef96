import os
import pickle
import shutil
import sqlite3
from contextlib import closing, contextmanager

import numpy as np
import pytest

from lmc_dash.errors import InputError
from lmc_dash.experiment.store import SHIPPED, Store, shipped_file
from lmc_dash.jobs import get_runs
from lmc_dash.settings import DEFAULTS
from tests.made_up import experiment, made_up_run

FIRST, OTHER = experiment(seed=0, runs=500), experiment(seed=1, runs=500)


def fill(store, count=5, which=FIRST):
    for index in range(count):
        store.save(which, {index: made_up_run(which, index)})
    return store


def held(store, which=FIRST):
    """How many runs in a row the store gives back, each of which must be the one that was saved."""
    runs = store.first_runs(which)
    for index, found in enumerate(runs):
        assert np.array_equal(found.curves, made_up_run(which, index).curves)
    return len(runs)


def disk_only():
    return Store(memory_bytes=0)


@pytest.fixture
def database(private_home):
    return private_home / "results" / "cache.db"


def edit(database, statement, *values):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(statement, values)


def test_runs_outlive_the_store_and_stop_at_the_first_gap():
    fill(Store()).save(FIRST, {7: made_up_run(FIRST, 7)})
    store = Store()
    assert (held(store), held(store, OTHER)) == (5, 0)
    assert list(store.load(FIRST, range(4, 9))) == [4, 7]


@pytest.mark.parametrize("make", [Store, disk_only])
def test_the_longest_version_of_a_run_serves_all_shorter_ones(make):
    short, long = experiment(rounds=50), experiment(rounds=200)
    store = fill(make(), 3)
    assert (held(store, short), held(store, long)) == (3, 0)
    fill(fill(store, 2, long), 4, short)
    for each in (store, make()):
        assert (held(each, short), held(each), held(each, long)) == (4, 3, 2)


def test_runs_measured_at_their_last_round_serve_no_other_length():
    store = fill(Store(), 3, experiment(held_out=True))
    assert held(store, experiment(held_out=True, rounds=50)) == 0


def test_removing_an_upload_leaves_nothing_of_it_and_all_else(database):
    mine, twin = experiment(upload="upload-mine"), experiment(upload="upload-twin")
    store = fill(fill(fill(Store()), 5, mine), 5, twin)
    with closing(sqlite3.connect(database)) as connection:
        (packed,) = connection.execute("SELECT value FROM Cache WHERE tag = 'upload-mine'").fetchone()
    assert packed[:200] in database.read_bytes()
    store.remove("upload-mine")
    fill(store, 2, mine)  # a batch that ends just afterwards
    for each in (store, Store()):
        assert (held(each, mine), held(each, twin), held(each)) == (0, 5, 5)
    assert packed[:200] not in database.read_bytes()


def test_a_store_in_memory_leaves_the_disk_alone(private_home):
    assert held(fill(Store(on_disk=False))) == 5
    assert not private_home.exists()


@pytest.mark.parametrize(
    "value",
    [
        "substr(value, 1, 500)",
        "CAST(substr(value, 1, 500) || x'5555' || substr(value, 503) AS BLOB)",
        "(SELECT value FROM Cache WHERE key LIKE '%/3')",
        "17",
        "NULL",
    ],
)
def test_a_damaged_entry_is_a_miss_and_can_be_replaced(database, value):
    fill(Store(), 40)
    edit(database, f"UPDATE Cache SET value = {value} WHERE key LIKE '%/2'")
    store = Store()
    assert held(store) == 20
    store.save(FIRST, {index: made_up_run(FIRST, index) for index in range(20, 30)})
    assert held(Store()) == 40


def test_two_programs_that_share_the_disk_keep_each_others_runs():
    first, second = Store(), Store()
    assert held(first) == held(second) == 0
    for index in range(6):
        (first, second)[index % 2].save(FIRST, {index: made_up_run(FIRST, index)})
    assert held(first) == held(second) == held(Store()) == 6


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
def test_a_damaged_database_heals(database, damage, in_flight):
    store = fill(disk_only())
    DAMAGE[damage](database)
    store = store if in_flight else disk_only()
    assert held(fill(store, 8, OTHER), OTHER) == 8
    assert held(disk_only()) == 0
    assert held(fill(disk_only(), 9)) == held(store) == 9


def test_random_damage_never_gives_a_wrong_run_and_always_heals(database):
    rng = np.random.default_rng(0)
    fill(Store(), 8)
    sound = database.read_bytes()
    for _ in range(40):
        damaged = np.frombuffer(sound, np.uint8).copy()
        damaged[rng.integers(0, 32768, 60)] = rng.integers(0, 256, 60)  # where the tables and indices are
        database.unlink()
        database.write_bytes(damaged.tobytes())
        store = disk_only()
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


def test_a_full_disk_keeps_new_runs_in_memory_and_loses_no_old_ones():
    fill(Store())
    store = Store()
    assert held(store, OTHER) == 0
    with full_disk():
        counts = held(fill(store, 3, OTHER), OTHER), held(store)
    assert counts == (3, 5)
    assert (held(Store(), OTHER), held(Store())) == (0, 5)
    assert held(fill(store, 3, later := experiment(seed=2)), later) == held(Store(), later) == 3


def test_a_home_that_cannot_be_written_is_used_once_it_can(private_home):
    private_home.write_text("a file where the folder should be")
    store = fill(Store())
    assert held(store) == 5
    private_home.unlink()
    fill(store, 5, OTHER)
    assert held(Store(), OTHER) == 5


def test_the_size_limit_evicts_the_oldest(database, monkeypatch):
    monkeypatch.setenv("LMC_CACHE_MB", "1")
    store = fill(fill(disk_only(), 200), 20, OTHER)
    assert (held(store), held(store, OTHER)) == (0, 20)
    assert database.stat().st_size < 1.2 * 2**20


def test_memory_is_bounded():
    store = fill(Store(on_disk=False, memory_bytes=25 * made_up_run(FIRST, 0).nbytes), 50)
    assert list(store.load(FIRST, range(50))) == list(range(30, 50))


def test_a_bad_size_limit_is_named(monkeypatch):
    monkeypatch.setenv("LMC_CACHE_MB", "1GB")
    with pytest.raises(InputError, match="LMC_CACHE_MB"):
        Store()


def test_the_default_view_is_shipped_as_it_would_be_computed():
    default = experiment("credit", runs=DEFAULTS.runs)
    assert list(SHIPPED.iterdir()) == [shipped_file(default.portable_key)], "Run python scripts/ship_runs.py."
    shipped, fresh = Store().first_runs(default), get_runs([default], cache=False)[0]
    np.testing.assert_allclose([run.curves for run in shipped], [run.curves for run in fresh], atol=1e-12)
    assert np.array_equal(shipped[0].detail.histograms.values, fresh[0].detail.histograms.values)
    assert not Store().first_runs(experiment("credit", rounds=101)) and not Store(False).first_runs(default)
