"""Things going wrong under a real server."""

import multiprocessing
import os
import shutil
import signal
import socket
import sys
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest

from lmc_dash.data import catalogue
from lmc_dash.experiment.definition import binned
from lmc_dash.jobs import processes
from lmc_dash.jobs.limits import Limits
from lmc_dash.jobs.pool import Batch, Failed
from lmc_dash.settings import Settings
from tests.serving import Program, Server, alive, eventually, free_port
from tests.visitor import Lost, Visitor, alone, has_its_turn, numbers

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses signals and the fork server")

SLOW = "dataset=musk&learner=sklearn&rounds=2000&runs=4"  # minutes a run
ENV = {"LMC_CORES": 2, "LMC_PATIENCE_SECONDS": 3}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("faults") / "home"


@pytest.fixture(scope="module")
def server(home):
    with Server(home, env=ENV) as running:
        yield running


@pytest.fixture
def visitor(server):
    visitor = Visitor(server.url)
    yield visitor
    eventually(lambda: visitor.load()["computing"] == 0)
    assert len(server.workers()) <= 3


def under_way(visitor, seed):
    """Start a job of a second or so, and return its query once the first runs are in."""
    query = f"dataset=credit&runs=400&seed={seed}"
    assert visitor.ask(query).until(lambda state: state["done"][0] > 0)["state"] == "running"
    return query


def test_killed_workers_lose_nothing(server, visitor):
    query = under_way(visitor, 1)
    for worker in server.workers():
        worker.kill()
    assert visitor.outcome()["state"] == "done"
    assert numbers(visitor, query) == alone(query)


def test_a_killed_fork_server_is_replaced(server, visitor):
    killed = server.family()[1:]
    for process in killed:
        process.kill()
    eventually(lambda: not any(map(alive, killed)))
    assert visitor.see("dataset=heart&runs=4&seed=2")["done"] == [4]


def test_a_job_that_keeps_being_killed_says_so(server, visitor):
    def kill(_):
        for worker in server.workers():
            with suppress(psutil.NoSuchProcess):
                worker.kill()

    assert "keeps being killed" in visitor.ask(SLOW, confirmed=True).until(kill)["message"]


def test_runs_of_minutes_starve_nobody_and_stop_ends_them(server, visitor):
    visitor.ask(SLOW, confirmed=True).poll()
    other = Visitor(server.url).ask("dataset=heart&runs=10&seed=3")
    assert other.until(lambda _: visitor.poll()["state"] != "running")["state"] == "done"
    before = server.workers()
    visitor.stop()
    eventually(lambda: sum(not alive(worker) for worker in before) == 2, 5)


def test_a_dropped_connection_stops_the_work_and_a_retry_works(server, visitor):
    gone = Visitor(server.url).ask(SLOW, confirmed=True)
    gone.connection.close()
    with socket.create_connection(("127.0.0.1", server.port)) as cut:
        cut.sendall(
            b"POST /_dash-update-component HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"
        )
    assert visitor.load()["computing"] == 2
    eventually(lambda: visitor.load()["computing"] == 0, 10)
    assert gone.outcome()["state"] == "error"
    assert gone.ask(SLOW, confirmed=True).until(has_its_turn)["state"] == "running"
    gone.stop()


@pytest.mark.parametrize(
    ("seed", "damage"),
    [(4, lambda home: (home / "results/cache.db").write_bytes(os.urandom(50_000))), (5, shutil.rmtree)],
    ids=["database", "home"],
)
def test_a_cache_destroyed_in_mid_job_gives_the_right_result(home, visitor, seed, damage):
    query = under_way(visitor, seed)
    damage(home)
    assert visitor.outcome()["state"] == "done"
    assert numbers(visitor, query) == alone(query)


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_a_full_disk_gives_the_right_result(server, visitor):
    process, query = psutil.Process(server.process.pid), "dataset=credit&runs=30&seed=6"
    before = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (16_000, before[1]))
    try:
        visitor.see(query)
        assert numbers(visitor, query) == alone(query)
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, before)


def test_a_killed_server_leaves_no_process_and_its_successor_resumes(private_home):
    table = "a,b,label\n" + "".join(f"{row % 7},{row % 5},{'xy'[row % 2]}\n" for row in range(60))
    with Server(private_home, env=ENV) as first:
        visitor = Visitor(first.url)
        upload = visitor.upload("mine.csv", table)
        query = under_way(visitor, 7)
        Visitor(first.url).ask(SLOW, confirmed=True)
        family, stored = first.family(), visitor.states[-1]["done"][0]
        first.process.kill()
        eventually(lambda: not any(map(alive, family)), 5)
    with Server(private_home, env=ENV, port=first.port) as second:
        visitor.connection.close()
        with pytest.raises(Lost):
            visitor.poll()
        visitor.see(query)
        assert visitor.load()["runs_computed"] <= 400 - stored
        assert numbers(visitor, query) == alone(query)
        assert visitor.see(f"dataset={upload}&runs=2")["dataset"]["rows"] == 60
        ends_cleanly(second, lambda: second.process.terminate())


def test_ctrl_c_ends_everything(private_home):
    with Server(private_home, env=ENV) as server:
        ends_cleanly(server, lambda: os.killpg(server.process.pid, signal.SIGINT))


def ends_cleanly(server, signal_it):
    Visitor(server.url).ask(SLOW, confirmed=True).poll()
    family = server.family()
    signal_it()
    assert server.process.wait(5) == 0
    eventually(lambda: not any(map(alive, family)), 2)
    assert "Traceback" not in server.output


def test_a_stop_during_the_first_compile_ends_everything(tmp_path):
    with Program("app.py", "--port", free_port(), env={"NUMBA_CACHE_DIR": tmp_path}) as starting:
        eventually(lambda: len(starting.family()) == 3)
        family = starting.family()
        starting.process.terminate()
        eventually(lambda: not any(map(alive, family)), 5)
        assert "compiles" in starting.output and "Traceback" not in starting.output


def test_a_run_that_fails_or_outgrows_the_memory_limit_says_so(monkeypatch):
    monkeypatch.setattr(multiprocessing, "get_all_start_methods", lambda: ["spawn"])  # as on Windows
    data = binned(catalogue.load("musk"), 100)
    pool = processes.Processes(Limits(cores=1, max_memory_mb=1))
    try:
        monkeypatch.setattr(processes, "IDLE_WORKER_MB", 10_000)
        with pytest.raises(Failed, match="A run failed with IndexError"):
            pool.train(Batch(replace(data, codes=data.codes[:3]), Settings(), [0]), lambda: True)
        monkeypatch.setattr(processes, "IDLE_WORKER_MB", 0)
        with pytest.raises(Failed, match="outgrew this server's limit of 1 MB"):
            pool.train(Batch(data, Settings(rounds=5000), [0]), lambda: True)
    finally:
        pool.close()
