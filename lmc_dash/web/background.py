"""Runs Dash's background callbacks in threads, where they can wait on the server's one scheduler.

Dash's own managers start a process or a Celery task for each call, and those could share no work.
"""

import contextvars
import logging
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from dash import no_update
from dash.background_callback.managers import BaseBackgroundCallbackManager
from dash.exceptions import PreventUpdate

HOLD_SECONDS = 0.8  # the longest that a poll waits for news
HELD_POLLS = 96  # each holds one of the web server's threads
NO_RESULT = BaseBackgroundCallbackManager.UNDEFINED

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Job:
    siblings: dict[str, "_Job"]
    began: float = field(default_factory=time.monotonic)
    polled: float = field(default_factory=time.monotonic)
    tab: str | None = None
    progress: list[Any] = field(default_factory=list)  # the latest, until it is sent
    result: Any = NO_RESULT
    stop: threading.Event = field(default_factory=threading.Event)
    news: threading.Event = field(default_factory=threading.Event)

    def set_progress(self, value: Any) -> None:
        self.progress[:] = [value if isinstance(value, list | tuple) else [value]]
        self.news.set()


_current: contextvars.ContextVar[_Job] = contextvars.ContextVar("job")


def stop_event(tab: str | None = None) -> threading.Event:
    """In a background callback: set when it is cancelled, when a later call replaces it, or its page is gone.

    Dash cannot cancel a call whose handle has yet to reach the browser. So a call that names its `tab`
    stops the earlier ones that named it.
    """
    job = _current.get()
    job.tab = tab
    if tab:
        rivals = sorted(
            (each for each in list(job.siblings.values()) if each.tab == tab), key=lambda j: j.began
        )
        for earlier in rivals[:-1]:
            earlier.stop.set()
    return job.stop


class ThreadManager(BaseBackgroundCallbackManager):
    """Progress and results stay in memory, so that a full or damaged disk can still be reported."""

    def __init__(self, patience_seconds: float = 10) -> None:
        self._patience = patience_seconds
        self._jobs: dict[str, _Job] = {}
        self._holding = threading.Semaphore(HELD_POLLS)
        super().__init__(cache_by=None)

    def build_cache_key(self, *_: Any, **__: Any) -> str:
        return secrets.token_hex(16)

    def get_or_create_signing_secret(self, generate: Callable[[], bytes]) -> bytes:
        return vars(self).setdefault("_secret", generate())

    def make_job_fn(
        self, fn: Callable[..., Any], progress: bool, key: str | None = None
    ) -> Callable[..., None]:
        def run(job: _Job, args: Any) -> None:
            _current.set(job)
            first = [job.set_progress] if progress else []
            try:
                job.result = fn(*first, **args) if isinstance(args, dict) else fn(*first, *args)
            except PreventUpdate:
                job.result = no_update
            except Exception as error:
                log.exception("A background callback failed.")
                job.result = {"background_callback_error": {"msg": type(error).__name__, "tb": ""}}
            job.news.set()

        return run

    def call_job_fn(self, key: str, job_fn: Callable[..., None], args: Any, context: Any) -> str:
        job = self._jobs[key] = _Job(self._jobs)
        # The copied context holds Dash's callback context and Flask's request.
        threading.Thread(target=contextvars.copy_context().run, args=(job_fn, job, args), daemon=True).start()
        threading.Thread(target=self._watch, args=(key, job), daemon=True).start()
        return key

    def _watch(self, key: str, job: _Job) -> None:
        """End the job when it is stopped, or when its page has fallen silent."""
        while (wait := job.polled + HOLD_SECONDS + self._patience - time.monotonic()) > 0:
            if job.stop.wait(wait):
                break
        self.terminate_job(key)

    def get_progress(self, key: str) -> Any:
        if (job := self._jobs.get(key)) is None:
            return None
        self._await_news(job)
        job.news.clear()
        return job.progress.pop() if job.progress and not job.stop.is_set() else None

    def get_result(self, key: str, job: str | None) -> Any:
        if (found := self._jobs.get(key)) is None:
            return NO_RESULT
        found.polled = time.monotonic()
        return found.result

    def _await_news(self, job: _Job) -> None:
        """Hold the poll until there is something to say. Empty polls from a class would cost a core."""
        if job.result is NO_RESULT and self._holding.acquire(blocking=False):
            job.news.wait(HOLD_SECONDS)
            self._holding.release()

    def job_running(self, job: str) -> bool:
        return job in self._jobs

    def terminate_job(self, job: str) -> None:
        if found := self._jobs.pop(job, None):
            found.stop.set()
            found.news.set()

    def get_updated_props(self, key: str | None) -> dict[str, Any]:
        return {}
