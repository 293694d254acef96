"""`lmc-dash worker`: a Celery worker that trains batches in its threads."""

import base64
import logging
import os
import secrets
import signal
import threading
import time
from typing import Any

from cachetools import TTLCache, cached

from lmc_dash.errors import InputError
from lmc_dash.experiment import codec
from lmc_dash.experiment.records import Binned
from lmc_dash.jobs.broker import KEEP_SECONDS, TASK, UNREACHABLE, celery_app, queue_name
from lmc_dash.jobs.limits import MB, Limits
from lmc_dash.jobs.progress import explain
from lmc_dash.jobs.trainers import LocalTrainer, Unwanted, train_runs, warm_up
from lmc_dash.learners import LEARNERS
from lmc_dash.settings import DEFAULTS, Settings

REPORT_SECONDS = 0.2
SPARE_THREADS = 32  # for the requests that arrive while slow runs hold every core

log = logging.getLogger(__name__)


def work(url: str) -> None:
    """Compute for whoever sends batches to the broker, until told to stop."""
    from celery.signals import worker_shutting_down
    from celery.worker.state import revoked

    app, limits = celery_app(url), Limits.from_environment()
    cores, memory = LocalTrainer(limits.cores).cores, limits.max_memory_mb * MB
    name = f"{queue_name()}.{cores}.{secrets.token_hex(4)}@lmc"
    training: dict[str, int] = {}  # the bytes that each task takes
    admitting = threading.Lock()

    @cached(TTLCache(2, KEEP_SECONDS), condition=threading.Condition())
    def fetch(data_key: str) -> Binned:
        if (packed := app.backend.client.get(data_key)) is None:
            raise Unwanted
        return codec.unpack(packed, Binned)

    @app.task(name=TASK, bind=True, ignore_result=True, max_retries=None, shared=False)
    def train(
        task: Any,
        data_key: str,
        settings: dict[str, Any],
        indices: list[int],
        learner_key: str,
        working_bytes: int,
        offers: int,
    ) -> None:
        task_id, reported = task.request.id, 0.0

        def report(**news: Any) -> None:
            task.update_state(task_id, "PROGRESS", {"worker": name, **news})

        def on_round(rounds: int) -> None:
            nonlocal reported
            if task_id in revoked:
                raise Unwanted
            if time.monotonic() - reported > REPORT_SECONDS:
                reported = time.monotonic()
                if not app.backend.client.exists(data_key):  # whoever sent it has gone
                    raise Unwanted
                report(rounds=rounds)

        with admitting:
            # A busy worker passes a task on, until each has been offered it.
            busy = len(training) >= cores and task.request.retries < offers - 1
            full = bool(training) and sum(training.values()) + working_bytes > memory
            if busy or full:
                raise task.retry(countdown=REPORT_SECONDS if full else 0)
            training[task_id] = working_bytes
        try:
            on_round(0)
            parsed = Settings.parse(settings)
            if working_bytes > memory:
                raise InputError(f"One run would need more than a worker's limit of {memory / MB:,.0f} MB.")
            if LEARNERS[parsed.learner].key != learner_key:
                raise InputError(f"A worker has another version of {parsed.learner}'s library.")
            runs = map(codec.pack, train_runs(fetch(data_key), parsed, indices, on_round))
            news = {
                "runs": [base64.b64encode(run).decode() for run in runs],
                "rounds": len(indices) * parsed.rounds,
            }
        except (Unwanted, *UNREACHABLE):
            task.backend.forget(task_id)
            return
        except Exception as error:
            log.exception("A batch of runs failed.")
            news = {"failure": explain(error)}
        finally:
            del training[task_id]
        report(**news)

    # A batch can be sent again, so there is nothing to finish first.
    worker_shutting_down.connect(lambda **_: os._exit(0), weak=False)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warm_up(DEFAULTS.learner)
    print(f"This worker offers {cores} of its cores  (Ctrl-C stops it)", flush=True)
    app.Worker(
        hostname=name,
        pool="threads",
        concurrency=cores + SPARE_THREADS,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
