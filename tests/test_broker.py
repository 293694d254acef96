"""A server, a real Redis and two real workers, none of which share a folder."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack, suppress

import pytest

from lmc_dash.errors import InputError
from tests.serving import Program, Server, alive, eventually, free_port
from tests.visitor import Visitor, alone, numbers

if not os.environ.get("CI"):
    pytest.importorskip("celery")
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not on PATH", allow_module_level=True)

import redis

from lmc_dash.web import broker

SLOW = "dataset=musk&learner=sklearn&rounds=2000&runs=4"


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.port = folder, stack, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.redis = redis.Redis.from_url(self.url)
        self.start_redis()
        self.server = stack.enter_context(Server(folder / "server", "--broker", self.url))
        self.visitor = Visitor(self.server.url)
        self.started = []

    def start_redis(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.redis_process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        self.stack.enter_context(self.redis_process)
        self.stack.callback(self.redis_process.kill)

        def answers():
            with suppress(redis.ConnectionError):
                return self.redis.ping()

        eventually(answers)

    def workers(self, count):
        """That many running workers, of one core each."""
        while len(running := [each for each in self.started if each.process.poll() is None]) < count:
            env = {"LMC_HOME": self.folder / f"worker-{len(self.started)}", "LMC_CORES": 1}
            worker = Program("-m", "lmc_dash", "worker", "--broker", self.url, env=env)
            self.started.append(self.stack.enter_context(worker))
        eventually(lambda: self.visitor.load()["cores"] == count, 120)
        return running


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


def cpu_seconds(program):
    return sum(process.cpu_times().user for process in program.workers())


def test_with_no_worker_the_page_is_told(cluster):
    state = cluster.visitor.ask("dataset=heart").poll()
    assert (state["state"], state["message"]) == ("queued", broker.NO_WORKER)
    cluster.redis.set("lmc:worker:old", json.dumps({"name": "old", "cores": 8, "version": "another"}))
    assert cluster.visitor.until(lambda state: state["message"] == broker.OTHER_VERSION)["state"] == "queued"
    cluster.redis.delete("lmc:worker:old")
    cluster.visitor.stop()


def test_a_sweep_spreads_over_the_workers_and_gives_the_same_numbers(cluster):
    workers = cluster.workers(2)
    before = list(map(cpu_seconds, workers))
    view = cluster.visitor.see("view=compare&dataset=credit&runs=100&sweep=depth&values=2,4,6")
    assert all(cpu_seconds(worker) > was + 0.05 for worker, was in zip(workers, before, strict=True))
    assert len(view["queries"]) == 3 and not cluster.server.workers()
    for query in view["queries"]:
        assert numbers(cluster.visitor, query) == alone(query)


def test_an_upload_reaches_workers_that_cannot_see_it(cluster):
    cluster.workers(2)
    table = "a,b,label\n" + "".join(f"{row % 7},{row % 5},{'xy'[row % 2]}\n" for row in range(60))
    assert cluster.visitor.see(f"dataset={cluster.visitor.upload('mine.csv', table)}")["done"] == [100]


def test_stop_reaches_the_workers(cluster):
    workers = cluster.workers(2)
    before = list(map(cpu_seconds, workers))
    processes = [process for worker in workers for process in worker.workers()]
    cluster.visitor.ask(SLOW, confirmed=True)
    cluster.visitor.until(lambda _: all(cpu_seconds(w) > was for w, was in zip(workers, before, strict=True)))
    assert Visitor(cluster.server.url).see("dataset=heart&runs=5&seed=1")["done"] == [5]
    cluster.visitor.stop()
    eventually(lambda: sum(not alive(process) for process in processes) == 2, 10)


def test_a_pickle_on_the_broker_is_not_opened(cluster, tmp_path):
    class Marker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "unpickled"),)

    workers = cluster.workers(2)
    sender = broker.RemoteWorkers(cluster.url)._link
    for key in cluster.redis.keys("lmc:worker:*"):
        queue = json.loads(cluster.redis.get(key))["name"]
        sender.task.apply_async([Marker(), "", []], queue=queue, serializer="pickle")
    eventually(lambda: all("Refusing to deserialize" in worker.output for worker in workers))
    assert not (tmp_path / "unpickled").exists()
    assert cluster.visitor.see("dataset=heart&runs=5&seed=2")["done"] == [5]


def test_a_restart_of_redis_loses_nothing(cluster):
    cluster.workers(2)
    visitor, query = cluster.visitor, "dataset=credit&runs=300&seed=3"
    visitor.ask(query).until(lambda state: state["done"][0] > 0)
    cluster.redis_process.kill()
    assert visitor.until(lambda state: state["message"])["message"] == broker.NO_BROKER
    cluster.start_redis()
    assert visitor.outcome()["state"] == "done"
    assert numbers(visitor, query) == alone(query)


def test_a_workers_death_loses_nothing_and_leaves_no_process(cluster):
    doomed, other = cluster.workers(2)
    visitor, query = cluster.visitor, "dataset=credit&runs=300&seed=4"
    assert visitor.ask(query).until(lambda state: state["done"][0] > 0)["state"] == "running"
    families = doomed.family() + other.family()
    doomed.process.kill()
    assert visitor.outcome()["state"] == "done"
    assert numbers(visitor, query) == alone(query)
    visitor.ask(SLOW, confirmed=True).poll()
    other.process.terminate()
    eventually(lambda: not any(map(alive, families)), 8)
    assert visitor.until(lambda state: state["message"])["message"] == broker.NO_WORKER


@pytest.mark.parametrize("url", ["localhost:6379", "amqp://localhost", "redis://:secret@localhost:port"])
def test_a_bad_url_is_named_but_not_repeated(url):
    with pytest.raises(InputError, match="must be a Redis URL") as refusal:
        broker.RemoteWorkers(url)
    assert "secret" not in str(refusal.value)
