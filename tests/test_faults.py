"""Things going wrong under a real server."""

import os
import shutil
import signal
import socket
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from lmc_dash.experiment.store import Store
from lmc_dash.jobs.processes import COMPILING
from lmc_dash.jobs.turns import KEEPS_DYING
from tests.made_up import experiment
from tests.renderer import Lost
from tests.serving import Server, alive, eventually
from tests.visitor import Visitor, alone, has_its_turn, numbers

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses signals")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")

SLOW = "dataset=musk&learner=sklearn&rounds=2000&runs=2&label_noise=0.2"  # minutes a run
ENV = {"LMC_CORES": 2, "LMC_PATIENCE_SECONDS": 3, "LMC_MAX_MINUTES": 1000}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("faults") / "home"


@pytest.fixture(scope="module")
def server(home):
    with Server(home, env=ENV) as running:
        yield running


@pytest.fixture
def visitor(server):
    visitor = Visitor(server.url).open()
    yield visitor
    eventually(lambda: visitor.load()["computing"] == 0, 10)


def under_way(visitor, seed):
    """Start a job of a second or so, and return its query once the first runs are in."""
    query = f"dataset=credit&runs=300&seed={seed}"
    assert visitor.ask(query).until(lambda state: state["done"])["state"] == "running"
    return query


def test_runs_of_minutes_starve_nobody_and_stop_ends_them(server, visitor):
    visitor.ask(SLOW).until(has_its_turn)
    other = Visitor(server.url).open().ask("dataset=heart&runs=10&seed=3")
    assert other.until(lambda _: "job-end.data" in visitor.poll())["state"] == "done"
    visitor.stop()


def workers(server):
    """They are the fork server's children."""
    return [each for child in psutil.Process(server.process.pid).children() for each in child.children()]


def kill_workers(server):
    for worker in workers(server):
        with suppress(psutil.NoSuchProcess):
            worker.kill()


def test_a_learner_that_holds_the_gil_still_gets_every_core(server, visitor):
    def spent():
        return {worker.pid: worker.cpu_times().user for worker in workers(server)}

    before = spent()
    visitor.see("dataset=heart&learner=sklearn&runs=30")
    shares = [seconds - before.get(pid, 0) for pid, seconds in spent().items()]
    assert len(shares) == 2 and min(shares) > sum(shares) / 4


def test_killed_workers_are_replaced_and_lose_nothing(server, visitor):
    query = under_way(visitor, 8)
    doomed = workers(server)
    kill_workers(server)
    assert visitor.outcome()["state"] == "done"
    assert numbers(visitor, query) == alone(query)
    assert doomed and not any(map(alive, doomed))


def test_a_run_whose_workers_keep_dying_ends_in_a_message_and_a_retry_works(server, visitor):
    end = visitor.ask(SLOW).until(lambda _: kill_workers(server))
    assert (end["state"], end["message"]) == ("error", KEEPS_DYING)
    assert visitor.ask(SLOW).until(lambda state: state["share"])["state"] == "running"
    visitor.stop()


def test_a_dropped_connection_stops_the_work_and_a_retry_works(server, visitor):
    gone = Visitor(server.url).open()
    gone.ask(SLOW).until(has_its_turn)
    gone.connection.close()
    with socket.create_connection(("127.0.0.1", server.port)) as cut:
        cut.sendall(
            b"POST /_dash-update-component HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"
        )
    assert visitor.load()["requests"] == 1
    eventually(lambda: visitor.load()["requests"] == visitor.load()["computing"] == 0, 10)
    with pytest.raises(Lost):
        gone.poll()
    assert gone.ask(SLOW).until(has_its_turn)["state"] == "running"
    gone.stop()


@contextmanager
def full_disk(server):
    process = psutil.Process(server.process.pid)
    before = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (16_000, before[1]))
    try:
        yield
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, before)


@on_linux
def test_a_full_disk_gives_the_right_result(server, home, visitor, monkeypatch):
    visitor.see("dataset=credit&runs=30&seed=6")
    with full_disk(server):
        visitor.see(query := "dataset=credit&runs=30&seed=7")
        assert numbers(visitor, query) == alone(query)
    monkeypatch.setenv("LMC_HOME", str(home))
    assert [len(Store().first_runs(experiment("credit", runs=30, seed=seed))) for seed in (6, 7)] == [30, 0]
    assert "results are kept in memory" in server.output


@on_linux
def test_an_upload_that_the_disk_cannot_hold_is_told_why(server, visitor):
    with full_disk(server):
        status, text = visitor.fetch("api/uploads?filename=a.csv", b"1,2,x\n" * 400_000, method="PUT")
    assert status == 400 and b"could not store the file: File too large" in text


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


def test_the_successor_of_a_killed_server_resumes(private_home):
    table = "a,b,label\n" + "".join(f"{row % 7},{row % 5},{'xy'[row % 2]}\n" for row in range(60))
    with Server(private_home, env=ENV) as first:
        visitor = Visitor(first.url).open()
        upload = visitor.upload("mine.csv", table.encode())
        query = under_way(visitor, 7)
        stored = visitor.states[-1]["done"]
        family = first.family()
        first.process.kill()
        eventually(lambda: not any(map(alive, family)), 10)
    with Server(private_home, env=ENV, port=first.port) as second:
        visitor.connection.close()
        with pytest.raises(Lost):
            visitor.poll()
        visitor.see(query)
        assert visitor.load()["runs_computed"] <= 300 - stored
        assert numbers(visitor, query) == alone(query)
        assert visitor.see(f"dataset={upload}&runs=2").status["done"] == 2
        visitor.ask(SLOW).until(has_its_turn)
        ends_cleanly(second, signal.SIGINT)


def test_a_first_start_serves_while_it_compiles_and_can_be_stopped(private_home, tmp_path):
    with Server(private_home, env={"NUMBA_CACHE_DIR": tmp_path}) as server:
        visitor = Visitor(server.url).open()
        assert visitor.view("").status["state"] == "done"
        assert visitor.ask("seed=1").until(lambda state: state["message"])["message"] == COMPILING
        ends_cleanly(server, signal.SIGTERM)


def ends_cleanly(server, how):
    os.killpg(server.process.pid, how)
    assert server.process.wait(10) == 0
    assert "Traceback" not in server.output
