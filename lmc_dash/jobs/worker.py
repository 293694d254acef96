"""`lmc-dash worker`: a Celery worker that trains batches in its threads."""

import os
import secrets
import signal
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cachetools import TTLCache, cached

from lmc_dash.errors import InputError
from lmc_dash.experiment import codec
from lmc_dash.experiment.records import Binned
from lmc_dash.experiment.training import warm_up
from lmc_dash.jobs.broker import KEEP_SECONDS, TASK, UNREACHABLE, celery_app, queue_name
from lmc_dash.jobs.limits import MB, Limits
from lmc_dash.jobs.trainers import Report, Trainer, train_batch, with_failure
from lmc_dash.learners import LEARNERS
from lmc_dash.settings import Settings

RETRY_SECONDS = 0.2  # of a task that must wait for memory
SPARE_THREADS = 32  # for the requests that arrive while slow runs hold every core


def work(url: str) -> None:
    """Compute for whoever sends batches to the broker, until told to stop."""
    from celery.signals import worker_shutting_down
    from celery.worker.state import revoked

    app, limits = celery_app(url), Limits.from_environment()
    cores, memory = Trainer(limits.cores).cores, limits.max_memory_mb * MB
    client = app.backend.client
    training: dict[str, int] = {}  # the bytes that each task takes
    admitting = threading.Lock()

    @cached(TTLCache(2, KEEP_SECONDS), condition=threading.Condition())
    def fetch(data_key: str) -> Binned:
        return codec.unpack(client.get(data_key), Binned)

    def reports(
        data: Binned, working_bytes: int, settings: dict[str, Any], indices: list[int], learner_key: str
    ) -> Iterator[Report]:
        parsed = Settings.parse(settings)
        if working_bytes > memory:
            raise InputError(f"One run would need more than a worker's limit of {memory / MB:,.0f} MB.")
        if LEARNERS[parsed.learner].key != learner_key:
            raise InputError(f"A worker has another version of {parsed.learner}'s library.")
        yield Report()  # so that a death in the first round is counted
        yield from train_batch(data, parsed, indices)

    @app.task(name=TASK, bind=True, max_retries=None, shared=False)
    def train(task: Any, data_key: str, working_bytes: int, offers: int, **batch: Any) -> None:
        name = task.request.id
        with admitting:
            # A busy worker passes a task on, until each has been offered it.
            busy = len(training) >= cores and task.request.retries < offers - 1
            full = bool(training) and sum(training.values()) + working_bytes > memory
            if busy or full:
                raise task.retry(countdown=RETRY_SECONDS if full else 0)
            training[name] = working_bytes
        try:
            with suppress(*UNREACHABLE, *codec.DAMAGED):  # its sender will try again, or has gone
                for report in with_failure(reports(fetch(data_key), working_bytes, **batch)):
                    sending = client.pipeline().rpush(name, codec.pack(report)).expire(name, KEEP_SECONDS)
                    *_, has_sender = sending.exists(data_key).execute()
                    if name in revoked or not has_sender:
                        break
        finally:
            del training[name]

    # A batch can be sent again, so there is nothing to finish first.
    worker_shutting_down.connect(lambda **_: os._exit(0), weak=False)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warm_up()
    print(f"This worker offers {cores} of its cores  (Ctrl-C stops it)", flush=True)
    app.Worker(
        hostname=f"{queue_name()}.{cores}.{secrets.token_hex(4)}@lmc",
        pool="threads",
        concurrency=cores + SPARE_THREADS,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
