"""The same batches on other machines: Celery on Redis, through Dash's CeleryManager.

Workers announce themselves in Redis, and each has a queue of its own, so the scheduler still decides
what runs where. All that crosses the broker is JSON, or records packed by the codec.
"""

import base64
import functools
import hashlib
import secrets
import threading
import time
import weakref
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import dash
import msgspec

from lmc_dash.errors import InputError
from lmc_dash.experiment import codec
from lmc_dash.experiment.definition import METHOD_VERSION
from lmc_dash.experiment.records import Binned
from lmc_dash.jobs.limits import Limits
from lmc_dash.jobs.pool import Batch, Failed, Interrupted
from lmc_dash.jobs.processes import Processes, end_children
from lmc_dash.settings import Settings

try:
    import celery
    import celery.signals
    import kombu.exceptions
    import redis
except ImportError:
    raise InputError("A broker needs the celery extra. In the checkout: pip install '.[celery]'") from None

BEAT_SECONDS = 0.5
LEASE_SECONDS = 4  # a worker, or the server's wish for a batch, is gone this long after its last beat
SILENCE_SECONDS = 20  # a live worker that says nothing of a batch for this long never got it
KEEP_SECONDS = 120  # data and results that nobody comes for
POLL_SECONDS = 0.01
UNREACHABLE = (redis.RedisError, kombu.exceptions.OperationalError, OSError)

NO_WORKER = "No worker is connected to this server. Its operator can start one with lmc-dash worker."
OTHER_VERSION = "No worker has this server's version of lmc-dash and its libraries. They need the same."
NO_BROKER = "No worker can be reached, because the server cannot reach its broker."


class _Presence(msgspec.Struct):
    name: str
    cores: int
    version: str


class _Link:
    """What the server and a worker both need of the broker."""

    def __init__(self, url: str | None, task: Callable[..., dict[str, Any]]) -> None:
        try:
            if not url or not url.startswith(("redis://", "rediss://")):
                raise ValueError
            self.redis: Any = redis.Redis.from_url(
                url, socket_timeout=5, socket_connect_timeout=2, retry=None
            )
        except ValueError:  # the URL may hold a password, so it is not repeated
            raise InputError("--broker must be a Redis URL, such as redis://localhost:6379/0.") from None
        self.celery = celery.Celery("lmc_dash", broker=url, backend=url, set_as_current=False)
        self.celery.conf.update(
            accept_content=["json"],
            result_accept_content=["json"],
            result_expires=KEEP_SECONDS,
            result_backend_thread_safe=True,
            result_backend_transport_options={"retry_policy": {"max_retries": 1}},
            redis_socket_timeout=5,
            task_ignore_result=True,  # the manager carries the result
            task_publish_retry_policy={"max_retries": 1},
            broker_transport_options={"socket_timeout": 5, "max_retries": 1},
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            worker_enable_remote_control=False,
            worker_prefetch_multiplier=0,
        )
        self.manager = dash.CeleryManager(self.celery)
        self.task = self.manager.make_job_fn(task, progress=True, key=METHOD_VERSION)


class RemoteWorkers:
    """The pool of a server with a broker."""

    batch_seconds = 0.3

    def __init__(self, url: str) -> None:
        self.cores, self.trouble = 0, NO_WORKER
        self._link = _Link(url, dict)  # the task's body runs only on workers
        self._workers: dict[str, int] = {}
        self._busy: Counter[str] = Counter()
        self._data_keys: weakref.WeakKeyDictionary[Binned, str] = weakref.WeakKeyDictionary()
        self._lock = threading.Lock()
        self._closed = threading.Event()

    def start(self) -> None:
        self._count_workers()
        threading.Thread(target=_repeat, args=(self._count_workers, self._closed), daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def train(self, batch: Batch, wanted: Callable[[], bool]) -> list[bytes]:
        with self._lock:
            if not self._workers:
                raise Interrupted
            worker = min(self._workers, key=lambda name: (self._busy[name] + 0.5) / self._workers[name])
            self._busy[worker] += 1
        try:
            answer = self._ask(worker, batch, wanted)
        except UNREACHABLE as error:
            self._set_workers({}, NO_BROKER)
            raise Interrupted from error
        finally:
            with self._lock:
                self._busy -= Counter([worker])
        if "runs" in answer:
            return [base64.b64decode(run) for run in answer["runs"]]
        if "interrupted" in answer:
            self._count_workers()  # it may be shutting down, and must not be sent the next try
            raise Interrupted
        raise Failed(str(answer.get("failed", "A worker failed on this request.")))

    def _ask(self, worker: str, batch: Batch, wanted: Callable[[], bool]) -> dict[str, Any]:
        manager, client = self._link.manager, self._link.redis
        key = f"lmc:batch:{secrets.token_hex(16)}"
        lease = f"{key}:wanted"
        arguments = [lease, self._share(batch.data), batch.settings.to_dict(), batch.indices]
        client.set(lease, 1, ex=LEASE_SECONDS)
        try:
            manager.call_job_fn(key, self._link.task.signature(queue=worker), arguments, {})
            heard = checked = time.monotonic()
            while (answer := manager.get_result(key, None)) is manager.UNDEFINED:
                time.sleep(POLL_SECONDS)
                if (now := time.monotonic()) - checked > BEAT_SECONDS:
                    checked, heard = now, now if manager.get_progress(key) else heard
                    alive = worker in self._workers and now - heard < SILENCE_SECONDS
                    if not (alive and wanted() and client.expire(lease, LEASE_SECONDS)):
                        raise Interrupted
            return answer
        finally:
            client.delete(lease)

    def _share(self, data: Binned) -> str:
        """Put the data where workers can fetch it, unless it is still there."""
        key = self._data_keys.get(data)
        if key is None or not self._link.redis.expire(key, KEEP_SECONDS):
            packed = codec.pack(data)
            key = self._data_keys[data] = f"lmc:data:{hashlib.sha256(packed).hexdigest()}"
            self._link.redis.set(key, packed, ex=KEEP_SECONDS)
        return key

    def _count_workers(self) -> None:
        client, present = self._link.redis, []
        try:
            for beat in client.mget(list(client.scan_iter("lmc:worker:*", count=1000))):
                with suppress(msgspec.DecodeError):
                    present.append(msgspec.json.decode(beat or b"", type=_Presence))
        except UNREACHABLE:
            self._set_workers({}, NO_BROKER)
            return
        usable = {
            each.name: each.cores for each in present if each.version == METHOD_VERSION and each.cores > 0
        }
        self._set_workers(usable, OTHER_VERSION if present and not usable else NO_WORKER)

    def _set_workers(self, workers: dict[str, int], trouble: str) -> None:
        with self._lock:
            self._workers, self.cores, self.trouble = workers, sum(workers.values()), trouble


def work(url: str | None) -> None:
    """Compute batches for a server, in the same warm processes that it would use, until told to stop."""
    pool = Processes(Limits.from_environment())
    presence = _Presence(f"lmc:queue:{secrets.token_hex(8)}", pool.cores, METHOD_VERSION)
    presence_key, stopping = f"lmc:worker:{presence.name}", threading.Event()

    @functools.lru_cache(maxsize=2)
    def fetch(data_key: str) -> Binned:
        if (packed := link.redis.get(data_key)) is None:
            raise Interrupted
        return codec.unpack(packed, Binned)

    def train(
        beat: Callable, lease: str, data_key: str, settings: dict, indices: list[int]
    ) -> dict[str, Any]:
        def wanted() -> bool:
            beat(True)
            return bool(link.redis.exists(lease))

        try:
            if not wanted():
                raise Interrupted
            runs = pool.train(Batch(fetch(data_key), Settings.parse(settings), indices), wanted)
        except (Interrupted, *UNREACHABLE):
            return {"interrupted": True}
        except Failed as error:
            return {"failed": str(error)}
        return {"runs": [base64.b64encode(run).decode() for run in runs]}

    def announce() -> None:
        with suppress(*UNREACHABLE):
            link.redis.set(presence_key, msgspec.json.encode(presence), ex=LEASE_SECONDS)

    def begin(**_: object) -> None:
        announce()
        threading.Thread(target=_repeat, args=(announce, stopping), daemon=True).start()

    def leave(**_: object) -> None:
        stopping.set()
        with suppress(*UNREACHABLE):
            link.redis.delete(presence_key)
        pool.close()

    link = _Link(url, train)
    celery.signals.worker_ready.connect(begin)
    celery.signals.worker_shutting_down.connect(leave)
    try:
        print("Starting. The first start compiles the booster, which can take half a minute.", flush=True)
        pool.start()
        print(f"This worker offers {pool.cores} of its cores  (Ctrl-C stops it)", flush=True)
        link.celery.Worker(
            queues=[presence.name],
            pool="threads",  # each thread only waits for one of the pool's processes
            concurrency=2 * pool.cores + 2,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
    finally:
        pool.close()
        end_children()


def _repeat(action: Callable[[], None], until: threading.Event) -> None:
    while not until.wait(BEAT_SECONDS):
        action()
