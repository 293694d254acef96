"""Batches on other machines, as Celery tasks on one shared queue in Redis.

All that crosses the broker is JSON, or records packed by the codec.
"""

import hashlib
import logging
import secrets
import ssl
import threading
import time
import weakref
from collections.abc import Generator
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from lmc_dash.errors import InputError
from lmc_dash.experiment import codec
from lmc_dash.experiment.definition import Experiment, binned
from lmc_dash.experiment.records import Binned
from lmc_dash.folders import method_hash
from lmc_dash.jobs.trainers import Report, Trainer, WorkerDied
from lmc_dash.learners import LEARNERS

try:
    import celery
    import kombu.exceptions
    import redis
except ImportError:
    raise InputError("A broker needs the celery extra. In the checkout: pip install '.[celery]'") from None

TASK = "lmc_dash.train"
PING_SECONDS = 0.5
SILENCE_SECONDS = 4  # after which a worker is taken to be dead, or a task to be lost
KEEP_SECONDS = 60  # data and reports that nobody comes for
UNREACHABLE = (redis.RedisError, kombu.exceptions.OperationalError, OSError)

NO_WORKER = "No worker is connected to the broker. Its operator can start one with lmc-dash worker."
OTHER_VERSION = "No worker has this version of lmc-dash and its libraries. They need the same."
NO_BROKER = "No worker can be reached, because the broker cannot be."

log = logging.getLogger(__name__)


@cache
def queue_name() -> str:
    """Only workers with the same code and libraries listen to it."""
    parts = [method_hash("jobs/*.py", "learners/*.py", "experiment/training.py")]
    parts += map(version, ("numpy", "numba", "scikit-learn"))
    return f"lmc-{hashlib.sha256(' '.join(parts).encode()).hexdigest()[:12]}"


def celery_app(url: str) -> celery.Celery:
    try:
        address = urlsplit(url)
        if address.scheme not in ("redis", "rediss") or address.port == 0:
            raise ValueError
    except ValueError:  # the URL may hold a password, so it is not repeated
        raise InputError("--broker must be a Redis URL, such as redis://localhost:6379/0.") from None
    # Celery and redis-py spell TLS's options differently in a URL, so they are handed over apart from it.
    tls: dict[str, Any] = {name: value for name, value in parse_qsl(address.query) if name.startswith("ssl_")}
    verified = tls.get("ssl_cert_reqs", "").lower().removeprefix("cert_") != "none"
    tls |= {"ssl_cert_reqs": ssl.CERT_REQUIRED if verified else ssl.CERT_NONE, "ssl_check_hostname": verified}
    plain_url = address._replace(query="").geturl()
    app = celery.Celery("lmc_dash", broker=plain_url, backend=plain_url, set_as_current=False)
    app.conf.update(
        broker_use_ssl=tls if address.scheme == "rediss" else None,
        redis_backend_use_ssl=tls if address.scheme == "rediss" else None,
        accept_content=["json"],
        task_ignore_result=True,  # a task's reports go in a list under its id, where none overwrites another
        result_backend_thread_safe=True,
        redis_socket_timeout=5,
        redis_socket_connect_timeout=2,
        task_default_queue=queue_name(),
        task_publish_retry_policy={"max_retries": 1},
        broker_transport_options={"socket_timeout": 5, "socket_connect_timeout": 2, "max_retries": 1},
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        worker_prefetch_multiplier=0,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    return app


class CeleryTrainer(Trainer):
    """The side that sends batches."""

    batch_seconds = 0.3
    can_pause = False  # a worker's system shares its cores instead

    def __init__(self, url: str) -> None:
        self.cores = self.machines = 0
        self._app = celery_app(url)
        self._answers: dict[str, tuple[float, list[Any]]] = {}  # by worker: when, and the tasks that it had
        self._data_keys: weakref.WeakKeyDictionary[Binned, str] = weakref.WeakKeyDictionary()
        self._sharing = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._watch_workers, name="ping", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def train(self, experiment: Experiment, indices: list[int]) -> Generator[Report, None, None]:
        settings, client, name = experiment.settings, self._app.backend.client, secrets.token_hex(16)
        data, report = binned(experiment.dataset, settings.bins), None
        try:
            task = {
                "data_key": (data_key := self._share(data)),
                "settings": settings.to_dict(),
                "indices": indices,
                "learner_key": LEARNERS[settings.learner].key,
                "working_bytes": experiment.working_bytes,
                "offers": self.machines,
            }
            self._app.send_task(TASK, kwargs=task, task_id=name, ignore_result=True, expires=KEEP_SECONDS)
            heard = time.monotonic()
            while client.expire(data_key, KEEP_SECONDS):  # or else the broker has lost all that it held
                if popped := client.blpop([name], PING_SECONDS):
                    yield (report := codec.unpack(popped[1], Report))
                    heard = time.monotonic()
                elif time.monotonic() - heard < SILENCE_SECONDS or self._is_active(name):
                    yield Report(rounds=report.rounds if report else 0)  # a chance to stop it
                elif report:
                    raise WorkerDied
                else:
                    return
        except UNREACHABLE:
            time.sleep(PING_SECONDS)
        finally:
            if not (report and indices[-1] in report.runs):
                with suppress(*UNREACHABLE):
                    self._app.control.revoke(name)

    def _share(self, data: Binned) -> str:
        """Put the data where workers can fetch it, unless it is still there."""
        client = self._app.backend.client
        with self._sharing:
            key = self._data_keys.get(data)
            if key is None or not client.expire(key, KEEP_SECONDS):
                packed = codec.pack(data)
                key = self._data_keys[data] = f"lmc:data:{hashlib.sha256(packed).hexdigest()}"
                client.set(key, packed, ex=KEEP_SECONDS)
        return key

    def _watch_workers(self) -> None:
        """A worker's name is its queue, its cores and a token."""
        while not self._closed.is_set():
            try:
                self._app.backend.client.ping()
                active = self._app.control.inspect(timeout=PING_SECONDS).active() or {}
            except UNREACHABLE as error:
                trouble = f"{NO_BROKER} {error}"
                if trouble != self.trouble:
                    log.warning(trouble)
                self.cores, self.trouble = 0, trouble
                self._closed.wait(PING_SECONDS)
                continue
            now = time.monotonic()
            answered = self._answers | {name: (now, tasks) for name, tasks in active.items()}
            self._answers = {name: each for name, each in answered.items() if now - each[0] < SILENCE_SECONDS}
            usable = [
                int(name.split(".")[1]) for name in self._answers if name.startswith(f"{queue_name()}.")
            ]
            self.trouble = "" if usable else OTHER_VERSION if self._answers else NO_WORKER
            self.machines, self.cores = len(usable), sum(usable)

    def _is_active(self, name: str) -> bool:
        return any(task["id"] == name for _, tasks in self._answers.values() for task in tasks)
