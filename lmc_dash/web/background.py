"""The Dash background callback that carries a page's request to the scheduler, and progress back."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any

import dash
import flask
import msgspec
from cachetools import LRUCache
from dash import Input, Output, dcc
from dash.background_callback.managers import BaseBackgroundCallbackManager

from lmc_dash.errors import InputError
from lmc_dash.experiment.definition import Experiment
from lmc_dash.jobs import admission
from lmc_dash.jobs.scheduler import Scheduler
from lmc_dash.jobs.tickets import Status, Ticket

MAX_QUERIES = 24
MAX_BODY_BYTES = 256 * 1024
POLL_MS = 25
HEARTBEAT_SECONDS = 0.8
NEWS_PER_SECOND = 20  # for all pages together, since each piece of news makes a page fetch a new picture
HELD_POLLS = 96  # each holds one of the web server's threads


class Request(msgspec.Struct):
    id: Annotated[int, msgspec.Meta(ge=0, le=2**53)]
    queries: Annotated[
        list[Annotated[str, msgspec.Meta(max_length=8000)]],
        msgspec.Meta(min_length=1, max_length=MAX_QUERIES),
    ]
    confirmed: bool = False


@dataclass
class Job:
    id: int | None
    ticket: Ticket
    told: Status | None = None

    def report(self) -> dict[str, Any]:
        return {"id": self.id} | (asdict(self.told) if self.told else {})


def register(app: dash.Dash, scheduler: Scheduler, resolve: Callable[[str], Experiment]) -> list[dcc.Store]:
    """Add the callback to the app, and return the stores that the layout must hold.

    A page numbers its requests and its cancellations from one counter.
    """
    manager = SchedulerManager(scheduler)

    @app.callback(
        Output("outcome", "data"),
        Input("request", "data"),
        background=True,
        manager=manager,
        progress=Output("progress", "data"),
        cancel=Input("cancel", "data"),
        interval=POLL_MS,
        prevent_initial_call=True,
    )
    def compute(given: object) -> Job:
        try:
            request = msgspec.convert(given, Request)
        except msgspec.ValidationError as error:
            number = given.get("id") if isinstance(given, dict) else None
            refusal = admission.error(f"The server cannot read this request: {error}.")
            return Job(number if isinstance(number, int) else None, Ticket(ended=refusal))
        manager.note(request.id)
        try:
            experiments = [resolve(query) for query in request.queries]
            return Job(request.id, scheduler.submit(experiments, request.confirmed))
        except InputError as error:
            refusal = replace(admission.error(str(error)), done=(0,) * len(request.queries))
            return Job(request.id, Ticket(ended=refusal))

    app.callback(Input("cancel", "data"), prevent_initial_call=True)(manager.note)

    @app.server.before_request
    def keep_callbacks_small() -> None:
        if flask.request.path.endswith("/_dash-update-component"):
            flask.request.max_content_length = MAX_BODY_BYTES

    return [dcc.Store(name) for name in ("request", "cancel", "progress", "outcome")]


class SchedulerManager(dash.DiskcacheManager):
    """Dash's manager, with a ticket where it would fork a process for each click.

    The runs go to the store's diskcache. Progress is read straight from the scheduler, so that a full
    or damaged disk can still be reported, and a job's name is no process id.
    """

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._jobs: dict[str, Job] = {}
        self._last_numbers: LRUCache[int, int] = LRUCache(10_000)
        self._lock = threading.Lock()
        self._holding = threading.Semaphore(HELD_POLLS)
        self._secret = secrets.token_bytes(32)
        BaseBackgroundCallbackManager.__init__(self, cache_by=None)

    def note(self, number: object) -> None:
        """Dash's renderer cannot end a job whose handle it is still waiting for, so its first poll does."""
        if isinstance(number, int) and (page := _page()):
            with self._lock:
                self._last_numbers[page] = number

    def _is_overtaken(self, job: Job) -> bool:
        with self._lock:
            return job.id is not None and self._last_numbers.get(_page(), 0) > job.id

    def get_or_create_signing_secret(self, generate: Callable[[], bytes]) -> bytes:
        return self._secret

    def build_cache_key(self, *_: Any, **__: Any) -> str:
        return secrets.token_hex(16)

    def make_job_fn(self, fn: Callable, progress: bool, key: str | None = None) -> Callable:
        return fn

    def call_job_fn(self, key: str, job_fn: Callable[..., Job], args: Any, context: Any) -> str:
        silent_since = time.monotonic() - 2 * self._scheduler.limits.patience_seconds
        for old_key, old in self._jobs.copy().items():
            if old.ticket.seen < silent_since:
                self.terminate_job(old_key)
        self._jobs[key] = job_fn(*args)
        return key

    def get_progress(self, key: str) -> list[dict[str, Any]] | None:
        job = self._jobs.get(key)
        if job is None or (job.told is None and self._is_overtaken(job)):
            self.terminate_job(key)
            return None
        if not job.ticket.ended and self._holding.acquire(blocking=False):
            try:
                self._await_news(job)
            finally:
                self._holding.release()
        job.told = self._scheduler.status(job.ticket)
        return [job.report()] if key in self._jobs else None

    def _await_news(self, job: Job) -> None:
        """Hold the poll until there is something to say. Empty polls from a class would cost a core."""
        pause = min((len(self._jobs) - 1) / NEWS_PER_SECOND, HEARTBEAT_SECONDS)
        if not job.ticket.over.wait(pause):
            job.ticket.news.wait(HEARTBEAT_SECONDS - pause)

    def get_result(self, key: str, job: str | None) -> Any:
        found = self._jobs.get(key)
        if found and found.told and found.told.final:
            self._jobs.pop(key, None)
            return found.report()
        return self.UNDEFINED

    def job_running(self, job: str) -> bool:
        return job in self._jobs

    def terminate_job(self, job: str) -> None:
        if found := self._jobs.pop(job, None):
            self._scheduler.withdraw(found.ticket)

    def get_updated_props(self, key: str | None) -> dict[str, Any]:
        return {}


def _page() -> int:
    """Dash gives each load of the page a token of its own. With none this is 0."""
    return hash(flask.request.args.get("endId", ""))
