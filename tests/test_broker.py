"""A real Redis, with TLS and a password, and two real workers that share no folder."""

import os
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import numpy as np
import psutil
import pytest

from lmc_dash.cli import main
from lmc_dash.errors import InputError
from lmc_dash.experiment.store import Store
from lmc_dash.jobs import Scheduler, get_runs
from lmc_dash.jobs.limits import Limits
from lmc_dash.jobs.trainers import WorkerDied
from tests.made_up import experiment
from tests.serving import Program, Server, eventually, free_port
from tests.visitor import Visitor, alone, numbers

if not os.environ.get("CI"):
    pytest.importorskip("celery")
    if not (shutil.which("redis-server") and shutil.which("openssl")):
        pytest.skip("redis-server or openssl is not on PATH", allow_module_level=True)

from lmc_dash.jobs import broker

SLOW = experiment("musk", learner="sklearn", rounds=5000, runs=4, label_noise=0.2)
CERTIFY = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test "
    "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
)
REDIS = (
    "redis-server --bind 127.0.0.1 --port 0 --tls-cert-file cert.pem --tls-key-file key.pem "
    "--tls-auth-clients no --requirepass secret --tls-port"
)


class Cluster:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.port, self.started = folder, stack, free_port(), []
        self.url = f"rediss://:secret@127.0.0.1:{self.port}/0?ssl_ca_certs={folder / 'cert.pem'}"
        subprocess.run(CERTIFY.split(), cwd=folder, check=True, capture_output=True)
        self.app = broker.celery_app(self.url)
        self.start_redis()
        self.trainer = stack.enter_context(closing(broker.CeleryTrainer(self.url)))
        self.scheduler = Scheduler(Store(on_disk=False), self.trainer, Limits(patience_seconds=30))

    def start_redis(self):
        command = [*REDIS.split(), str(self.port), "--save", ""]
        self.redis = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        self.stack.enter_context(self.redis)
        self.stack.callback(self.redis.kill)

        def answers():
            with suppress(*broker.UNREACHABLE):
                return self.app.backend.client.ping()

        eventually(answers)

    def workers(self, count):
        """That many running workers, of one core each."""
        while len(running := [each for each in self.started if each.process.poll() is None]) < count:
            env = {"LMC_HOME": self.folder / f"worker-{len(self.started)}", "LMC_CORES": 1}
            worker = Program("-m", "lmc_dash", "worker", "--broker", self.url, env=env)
            self.started.append(self.stack.enter_context(worker))
        eventually(lambda: self.trainer.cores == count, 120)
        return running

    def right_despite(self, fault, which):
        """Whether the runs are those of this process, when `fault` strikes after the first are in."""
        messages, faults = set(), [fault]

        def progress(state):
            messages.add(state.message)
            if state.done[0] and faults and not state.final:
                faults.pop()()

        assert self.scheduler.ensure_runs([which], progress, confirmed=True).state == "done", messages
        assert not faults
        return same(self.scheduler.store.first_runs(which), get_runs([which], cache=False)[0])


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


def same(ours, theirs):
    return np.array_equal([run.curves for run in ours], [run.curves for run in theirs])


def cpu_seconds(workers):
    return np.array([psutil.Process(worker.process.pid).cpu_times().user for worker in workers])


def test_with_no_worker_the_caller_is_told(cluster):
    eventually(lambda: cluster.trainer.trouble == broker.NO_WORKER)
    scheduler = Scheduler(Store(), cluster.trainer, Limits(patience_seconds=0.1))
    assert scheduler.ensure_runs([experiment()]).message == broker.NO_WORKER


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("ssl_ca_certs", "unused", "certificate verify failed"),
        ("secret", "wrong-secret", "password"),
        ("127.0.0.1", "localhost", "Hostname mismatch"),
        ("?", "?ssl_cert_reqs=CERT_REQUIRED&", broker.NO_WORKER),
        ("?", "?ssl_cert_reqs=required&", broker.NO_WORKER),
        ("ssl_ca_certs", "ssl_cert_reqs=none&unused", broker.NO_WORKER),
    ],
)
def test_tls_connects_or_says_why_not(cluster, old, new, words):
    with closing(broker.CeleryTrainer(cluster.url.replace(old, new, 1))) as trainer:
        assert words in eventually(lambda: trainer.trouble)
        assert "secret" not in trainer.trouble


def test_a_sweep_spreads_over_the_workers_and_gives_the_same_numbers(cluster):
    workers = cluster.workers(2)
    sweep = [experiment("credit", runs=100, depth=depth) for depth in (2, 4, 6)]
    before = cpu_seconds(workers)
    theirs = get_runs(sweep, broker=cluster.url, cache=False)
    spent = cpu_seconds(workers) - before
    assert spent.min() > spent.sum() / 5
    assert all(map(same, theirs, get_runs(sweep, cache=False)))


def test_a_server_and_the_command_line_use_the_workers(cluster, private_home):
    workers, query = cluster.workers(2), "dataset=credit&runs=100&seed=8"
    before = cpu_seconds(workers)
    with Server(private_home, "--broker", cluster.url) as server:
        visitor = Visitor(server.url).open()
        table = "a,b,label\n" + "".join(f"{row % 7},{row % 5},{'xy'[row % 2]}\n" for row in range(60))
        assert visitor.see(f"dataset={visitor.upload('mine.csv', table.encode())}").status["done"] == 100
        visitor.see(query)
        assert numbers(visitor, query) == alone(query)
    assert (between := cpu_seconds(workers)).sum() > before.sum() + 0.1
    main(["sweep", "credit", "--over", "depth", "--values", "3", "5", "--broker", cluster.url])
    assert cpu_seconds(workers).sum() > between.sum() + 0.1


def test_a_worker_of_another_version_is_not_used(cluster, monkeypatch):
    cluster.workers(2)
    monkeypatch.setattr(broker, "queue_name", lambda: "lmc-another")
    with closing(broker.CeleryTrainer(cluster.url)) as trainer:
        eventually(lambda: trainer.trouble == broker.OTHER_VERSION)
        assert trainer.cores == 0


def test_slow_runs_report_their_rounds_lock_nobody_out_and_can_be_stopped(cluster):
    workers, states, stop = cluster.workers(2), [], threading.Event()
    with ThreadPoolExecutor(1) as thread, ExitStack() as stack:
        stack.callback(stop.set)
        thread.submit(cluster.scheduler.ensure_runs, [SLOW], states.append, stop=stop, confirmed=True)
        eventually(lambda: states and states[-1].fraction, 60)
        assert cluster.scheduler.ensure_runs([experiment(seed=1)]).state == "done"
        assert states[-1].done == (0,)

    def idle():
        before = cpu_seconds(workers)
        threading.Event().wait(0.5)
        return (cpu_seconds(workers) - before).sum() < 0.03

    eventually(idle, 10)


def test_a_pickle_on_the_broker_is_not_opened(cluster, tmp_path):
    class Marker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "unpickled"),)

    workers = cluster.workers(2)
    cluster.app.send_task(broker.TASK, [Marker()], serializer="pickle", ignore_result=True)
    eventually(lambda: any("Refusing to deserialize" in worker.output for worker in workers))
    assert not (tmp_path / "unpickled").exists()


def test_a_restart_of_redis_loses_nothing(cluster):
    def restart():
        cluster.redis.kill()
        eventually(lambda: cluster.trainer.trouble.startswith(broker.NO_BROKER))
        cluster.start_redis()

    cluster.workers(2)
    assert cluster.right_despite(restart, experiment("credit", runs=300, seed=3))


def test_a_workers_death_loses_nothing(cluster):
    doomed, other = cluster.workers(2)
    assert cluster.right_despite(doomed.process.kill, experiment("credit", runs=300, seed=4))
    other.process.terminate()
    assert other.process.wait(10) == 0


def test_a_worker_that_falls_silent_in_mid_batch_is_counted_as_dead(cluster):
    (doomed,) = cluster.workers(1)
    with closing(cluster.trainer.train(SLOW, [0])) as reports, pytest.raises(WorkerDied):
        for report in reports:
            if report.rounds:
                doomed.process.kill()


@pytest.mark.parametrize("url", ["localhost:6379", "amqp://localhost", "redis://:secret@localhost:port"])
def test_a_bad_url_is_named_but_not_repeated(url):
    with pytest.raises(InputError, match="must be a Redis URL") as refusal:
        broker.CeleryTrainer(url)
    assert "secret" not in str(refusal.value)
