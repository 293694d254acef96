"""A request from start to end: what it lacks, whether it is within the limits, and how far it has got."""

import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from weakref import WeakValueDictionary

from lmc_dash.errors import InputError
from lmc_dash.experiment.definition import Experiment, forget_binned
from lmc_dash.experiment.store import Store
from lmc_dash.jobs.limits import MB, NO_LIMITS, Limits
from lmc_dash.jobs.progress import Progress, State, explain, in_words
from lmc_dash.jobs.requests import Request, Work
from lmc_dash.jobs.trainers import Trainer
from lmc_dash.jobs.turns import Turns

REPORT_SECONDS = 0.03
CROWD_SECONDS = 0.2  # more for each other request, since each report can make a page draw
SLOWEST_REPORT_SECONDS = 2.0
QUEUED_SECONDS = 1.0  # without a turn, before a request is told its place
TRIAL_SECONDS = 2.0  # of computing, before a request is judged by its estimate

FULL = "The server's queue is full. Try again in a moment."
CANNOT_KEEP = "The server cannot keep these results: its disk is full or its cache is too small."
REMOVED = "This upload has been removed."

log = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, store: Store, trainer: Trainer, limits: Limits) -> None:
        self.store, self.trainer, self.limits = store, trainer, limits
        self._turns = Turns(store, trainer, limits.max_memory_mb * MB)
        self._works: WeakValueDictionary[tuple[str, int], Work] = WeakValueDictionary()

    def ensure_runs(
        self,
        experiments: Sequence[Experiment],
        progress: Callable[[Progress], object] | None = None,
        *,
        stop: threading.Event | None = None,
        user: object = None,
        confirmed: bool = False,
        seconds: float = math.inf,
    ) -> Progress:
        """Block until the experiments' runs are in the store, or the request ends in some other way.

        `progress` is called in this thread, last of all with the final state, which is also returned.
        It stops when `stop` is set, after `seconds`, or on any exception here.
        Requests with one `user` have one share.
        """
        report, deadline = progress or (lambda _: None), time.monotonic() + seconds
        for attempt in range(3):  # the second computes what the store lost during the first
            stored = tuple(len(self.store.first_runs(each)) for each in experiments)
            if stored == tuple(each.settings.runs for each in experiments):
                end = Progress("done", stored, 1.0, 0.0)
                break
            if objection := CANNOT_KEEP if attempt == 2 else self._objection(experiments):
                end = Progress("error", stored, message=objection)
                break
            parts = self._parts(experiments, stored, after_loss=attempt > 0)
            request = Request(parts, user or object(), stop or threading.Event(), confirmed, deadline)
            end = self._follow(request, report)
            if end.state != "done":
                break
        report(end)
        return end

    def forget(self, upload: str) -> None:
        """Stop all work on an upload, and remove its results."""
        with self._turns.lock:
            for request in self._turns.requests:
                if any(work.experiment.dataset.upload == upload for work in request.runs):
                    request.failure = InputError(REMOVED)
        self.store.remove(upload)
        forget_binned()

    def has_other_work(self, experiments: Sequence[Experiment]) -> bool:
        with self._turns.lock:
            wanted = {work.experiment.key for request in self._turns.requests for work in request.runs}
        return bool(wanted - {each.key for each in experiments})

    def load(self) -> dict[str, int]:
        return {
            "requests": len(self._turns.requests),
            "computing": len(self._turns.computing),
            "cores": self.trainer.cores,
            "runs_computed": self._turns.runs_computed,
        }

    def _objection(self, experiments: Sequence[Experiment]) -> str | None:
        if len(self._turns.requests) >= self.limits.queue:
            return FULL
        return self.limits.size_objection(experiments, self.store.capacity)

    def _parts(
        self, experiments: Sequence[Experiment], stored: Sequence[int], after_loss: bool
    ) -> list[tuple[Work, int]]:
        with self._turns.lock:
            works = [self._works.setdefault((e.key, e.settings.rounds), Work(e)) for e in experiments]
            for work in works:
                if after_loss or not work.requests:
                    work.stored, work.done = set(), 0
            for work, runs in zip(works, stored, strict=True):
                work.add_stored(range(runs))
        return [(work, each.settings.runs) for work, each in zip(works, experiments, strict=True)]

    def _follow(self, request: Request, report: Callable[[Progress], object]) -> Progress:
        turns = self._turns
        try:
            with turns.lock:
                turns.requests.append(request)
                for work in request.runs:
                    work.requests.add(request)
                turns.dispatch()
            while True:
                pause = REPORT_SECONDS + CROWD_SECONDS * max(turns.crowd - 1, 0)
                request.wake.wait(min(pause, SLOWEST_REPORT_SECONDS, request.deadline - time.monotonic()))
                with turns.lock:
                    request.wake.clear()
                    turns.dispatch()
                    state = self._progress(request)
                if state.final:
                    return state
                report(state)
        finally:
            with turns.lock:
                turns.requests.remove(request)
                for work in request.runs:
                    work.requests.discard(request)

    def _progress(self, request: Request) -> Progress:
        now, requests = time.monotonic(), self._turns.requests
        queued = [each for each in requests if now - each.served > QUEUED_SECONDS]
        place = queued.index(request) + 1 if request in queued else None
        state, message = self._ending(request, now) or (
            "queued" if place else "running",
            self.trainer.trouble,
        )
        if (left := request.core_seconds_left()) is not None:
            rivals = {each.user for each in requests if each.runs.keys().isdisjoint(request.runs)}
            share = (self.trainer.cores or 1) / (len(rivals) + 1)
            left = round(left / min(self._turns.cores_for(request), share), 1)
        done = tuple(min(work.done, runs) for work, runs in request.parts)
        return Progress(state, done, request.fraction(), left, place, message)

    def _ending(self, request: Request, now: float) -> tuple[State, str] | None:
        """How the request ends, if it has failed, finished, been stopped, or proved too long."""
        limits, cores = self.limits, self.trainer.cores
        if request.failure:
            if limits is NO_LIMITS:  # a program gets the exception itself, and a page a sentence
                raise request.failure
            if not isinstance(request.failure, InputError):
                log.error("A batch of runs failed.", exc_info=request.failure)
            return "error", explain(request.failure)
        if not request.unfinished:
            return "done", ""
        if request.stop.is_set() or now >= request.deadline:
            return "stopped", ""
        if cores:
            request.had_cores = now
        elif now - request.had_cores > limits.patience_seconds:
            return "error", self.trainer.trouble
        if request.used < min(TRIAL_SECONDS, limits.confirm_seconds, 60 * limits.max_minutes):
            return None
        core_seconds = request.core_seconds_left() if request.can_be_judged else None
        left = (core_seconds or 0) / self._turns.cores_for(request)
        spent = request.used / max(1, min(cores, sum(request.runs.values())))
        if objection := limits.time_objection(spent + left):
            return "error", objection
        if left > limits.confirm_seconds and not request.confirmed:
            return "confirm", f"This would take about {in_words(left)}."
        return None
