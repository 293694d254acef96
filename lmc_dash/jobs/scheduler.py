"""Shares the cores and the memory among requests.

Each batch of runs has a thread, which reports after every round. That is where it is timed, where it
stops if nobody wants it, and where it waits while others have their turn.
"""

import logging
import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from weakref import WeakValueDictionary

import psutil

from lmc_dash.errors import InputError
from lmc_dash.experiment.definition import Experiment, forget_binned
from lmc_dash.experiment.records import Run
from lmc_dash.experiment.store import Store
from lmc_dash.jobs.limits import MB, NO_LIMITS, Limits
from lmc_dash.jobs.progress import Progress, in_words
from lmc_dash.jobs.requests import Batch, Request, Work
from lmc_dash.jobs.trainers import Trainer

REPORT_SECONDS = 0.03  # between reports, for each request there is: a crowd hears less often
SLOWEST_REPORT_SECONDS = 1.5
OVERDUE_SECONDS = 0.7  # past its usual length, a turn no longer holds up a request that has no core
HALF_LIFE_SECONDS = 5.0  # of the use that decides whose turn it is
QUEUED_SECONDS = 1.0  # without a turn, before a request is told its place
TRIAL_SECONDS = 2.0  # of computing, before a request is judged by its estimate
SMALL_SHARE = 1 / 8  # of the memory limit, which small runs may add to it

FULL = "The server's queue is full. Try again in a moment."
CANNOT_KEEP = "The server cannot keep these results: its disk is full or its cache is too small."
NO_MEMORY = "The server ran out of memory. Try fewer rows or rounds, or shallower trees."
REMOVED = "This upload has been removed."

log = logging.getLogger(__name__)


class Unwanted(Exception):
    """Ends a batch that nobody is waiting for."""


class Scheduler:
    """One lock guards the records. Nothing slow, be it disk, binning or training, happens under it."""

    def __init__(self, store: Store, trainer: Trainer, limits: Limits) -> None:
        self.store, self.trainer, self.limits = store, trainer, limits
        self._lock = threading.Lock()
        self._works: WeakValueDictionary[tuple[str, int], Work] = WeakValueDictionary()
        self._requests: list[Request] = []  # whoever has used least comes first
        self._batches: list[Batch] = []
        self._charged_at = self._had_cores_at = time.monotonic()
        self._runs_computed = 0

    def ensure_runs(
        self,
        experiments: Sequence[Experiment],
        progress: Callable[[Progress], object] | None = None,
        *,
        stop: threading.Event | None = None,
        user: object = None,
        confirmed: bool = False,
    ) -> Progress:
        """Block until the experiments' runs are in the store, or the request ends in some other way.

        `progress` is called in this thread, last of all with the final state, which is also returned.
        Setting `stop` ends the request, as does any exception here. Requests with one `user` have one share.
        """
        report, stop = progress or (lambda _: None), stop or threading.Event()
        wanted, stored = tuple(each.settings.runs for each in experiments), self._stored(experiments)
        for attempt in range(2):  # the second computes what the store lost during the first
            if stored == wanted:
                break
            request = self._admit(experiments, stored, user or object(), stop, confirmed, attempt > 0)
            end = self._follow(request, report)
            if end.state != "done":
                report(end)
                return end
            stored = self._stored(experiments)
        kept = stored == wanted
        end = Progress("done", stored, 1.0, 0.0) if kept else Progress("error", stored, message=CANNOT_KEEP)
        report(end)
        return end

    def forget(self, upload: str) -> None:
        """Stop all work on an upload, and remove its results."""
        with self._lock:
            for request in self._requests:
                if any(work.experiment.dataset.upload == upload for work in request.runs):
                    request.end("error", REMOVED)
        self.store.remove(upload)
        forget_binned()

    def load(self) -> dict[str, int]:
        return {
            "requests": len(self._requests),
            "computing": len(self._computing()),
            "cores": self.trainer.cores,
            "runs_computed": self._runs_computed,
        }

    def _stored(self, experiments: Sequence[Experiment]) -> tuple[int, ...]:
        return tuple(len(self.store.first_runs(each)) for each in experiments)

    def _admit(
        self,
        experiments: Sequence[Experiment],
        stored: tuple[int, ...],
        user: object,
        stop: threading.Event,
        confirmed: bool,
        after_loss: bool,
    ) -> Request:
        objection = self.limits.size_objection(experiments, self.store.capacity)
        with self._lock:
            parts = []
            for experiment, runs in zip(experiments, stored, strict=True):
                work = self._works.setdefault((experiment.key, experiment.settings.rounds), Work(experiment))
                if after_loss or not work.requests:
                    work.stored, work.done = set(), 0
                work.add_stored(range(runs))
                parts.append((work, experiment.settings.runs))
            request = Request(parts, user, stop, confirmed)
            # What someone has agreed to wait for is not asked about again, as after a reload.
            request.confirmed |= all(
                any(other.confirmed and other.runs[work] >= runs for other in work.requests)
                for work, runs in request.unfinished.items()
            )
            if objection or len(self._requests) >= self.limits.queue:
                request.end("error", objection or FULL)
            self._requests.append(request)
            for work in request.runs:
                work.requests.add(request)
        return request

    def _follow(self, request: Request, report: Callable[[Progress], object]) -> Progress:
        try:
            for look in count():
                with self._lock:
                    request.wake.clear()
                    self._dispatch()
                    self._judge(request)
                    state = self._progress(request)
                if request.failure:
                    raise request.failure
                if state.final:
                    break
                if look:  # each report can make a page draw, and the first would have nothing new
                    report(state)
                request.wake.wait(min(REPORT_SECONDS * len(self._requests), SLOWEST_REPORT_SECONDS))
            return state
        finally:
            with self._lock:
                self._requests.remove(request)
                for work in request.runs:
                    work.requests.remove(request)

    def _judge(self, request: Request) -> None:
        """End the request if it is finished, stopped, past a limit, or long enough to ask about."""
        limits, now, width = self.limits, time.monotonic(), self._width(request)
        if not request.unfinished:
            request.end("done")
        elif request.stop.is_set():
            request.end("stopped")
        elif (
            now - max(self._had_cores_at, request.began) > limits.patience_seconds and not self.trainer.cores
        ):
            request.end("error", self.trainer.trouble)
        elif request.used > min(TRIAL_SECONDS, limits.confirm_seconds, 60 * limits.max_minutes):
            left = (request.core_seconds_left() or 0) / width if request.can_be_judged else 0
            spent = request.used / max(1, min(self.trainer.cores, sum(request.runs.values())))
            if objection := limits.time_objection(spent + left):
                request.end("error", objection)
            elif left > limits.confirm_seconds and not request.confirmed:
                request.end("confirm", f"This would take about {in_words(left)}.")

    def _progress(self, request: Request) -> Progress:
        now, left = time.monotonic(), request.core_seconds_left()
        if left is not None:
            users = len({each.user for each in self._requests if each.runs.keys().isdisjoint(request.runs)})
            share = max(self.trainer.cores, 1) / (users + 1)
            had = request.used / (now - request.began)
            left = round(left / min(self._width(request), max(share, had) if users else math.inf), 1)
        done = tuple(min(work.done, runs) for work, runs in request.parts)
        if request.ending:
            return Progress(request.ending[0], done, request.fraction(), left, None, request.ending[1])
        queued = [each for each in self._requests if now - each.served > QUEUED_SECONDS]
        place = queued.index(request) + 1 if request in queued else None
        return Progress(
            "queued" if place else "running", done, request.fraction(), left, place, self.trainer.trouble
        )

    def _width(self, request: Request) -> int:
        """How many cores the request could use if it were alone."""
        unfinished = request.unfinished
        runs = sum(runs - work.done for work, runs in unfinished.items())
        largest = max((work.experiment.working_bytes for work in unfinished), default=1)
        return max(1, int(min(self.trainer.cores, runs, self._memory() / 2 / largest)))

    def _computing(self) -> list[Batch]:
        return [batch for batch in self._batches if batch.turn.is_set()]

    def _dispatch(self) -> None:
        """Give each free core to whoever has used least of late."""
        now, memory_is_promised = time.monotonic(), False
        self._charge(now)
        for request in self._requests:
            if len(self._punctual(now)) >= self.trainer.cores:
                return
            while self._may_compute(request, now):
                if (batch := self._paused(request)) is None:
                    if (upcoming := request.next_runs()) is None:
                        break
                    if not self._fits(upcoming[0], request.user, memory_is_promised):
                        memory_is_promised |= not any(each.user == request.user for each in self._batches)
                        break
                    batch = self._begin(*upcoming, request.user)
                batch.turn_began = request.served = now
                batch.timed_to = batch.timed_to and now
                batch.turn.set()

    def _punctual(self, now: float) -> list[Batch]:
        """The batches whose cores will soon be free. The others are deep in a slow round."""
        longest = 2 * self.trainer.batch_seconds + OVERDUE_SECONDS
        return [batch for batch in self._computing() if now - batch.turn_began < longest]

    def _charge(self, now: float) -> None:
        elapsed, self._charged_at = now - self._charged_at, now
        if self.trainer.cores:
            self._had_cores_at = now
        for batch in self._computing():
            for request in batch.wanted_by:
                request.served = now
                request.used += elapsed
                request.recently_used += elapsed
        by_user: dict[object, float] = defaultdict(float)
        for request in self._requests:
            request.recently_used *= 0.5 ** (elapsed / HALF_LIFE_SECONDS)
            by_user[request.user] += request.recently_used
        self._requests.sort(key=lambda request: (by_user[request.user], request.recently_used))

    def _may_compute(self, request: Request, now: float) -> bool:
        computing = self._computing()
        if not any(batch.work in request.runs for batch in computing):
            computing = self._punctual(now)
        return len(computing) < self.trainer.cores and not (request.ending or request.stop.is_set())

    def _paused(self, request: Request) -> Batch | None:
        return next((b for b in self._batches if not b.turn.is_set() and request in b.wanted_by), None)

    def _begin(self, work: Work, untaken: list[int], user: object) -> Batch:
        run_seconds = work.seconds_for(work.experiment.settings.rounds) or math.inf
        # The last batches are short, so that the cores finish together.
        size = min(self.trainer.batch_seconds / run_seconds, len(untaken) / (self.trainer.cores or 1))
        batch = Batch(work, untaken[: max(1, int(size))], user)
        work.batches.add(batch)
        self._batches.append(batch)
        threading.Thread(target=self._compute, args=(batch,), name="runs", daemon=True).start()
        return batch

    def _fits(self, work: Work, user: object, memory_is_promised: bool) -> bool:
        """A user's first run may fill the memory, and further ones half of it. Small runs have a reserve."""
        limit, needed = self._memory(), work.experiment.working_bytes
        if needed <= SMALL_SHARE * limit:
            limit *= 1 + SMALL_SHARE
        elif memory_is_promised:  # to someone ahead, who is waiting for it to come free
            return False
        if any(batch.user == user for batch in self._batches):
            limit /= 2
        return needed + sum(batch.work.experiment.working_bytes for batch in self._batches) <= limit

    def _memory(self) -> float:
        return self.limits.max_memory_mb * MB * self.trainer.machines

    def _compute(self, batch: Batch) -> None:
        work, experiment = batch.work, batch.work.experiment
        runs: dict[int, Run] = {}
        found: list[int] = []
        failure = None
        try:
            found = list(self.store.load(experiment, batch.indices))  # an earlier request's later runs
            if missing := [index for index in batch.indices if index not in found]:
                with suppress(Unwanted):  # the runs that it finished are kept
                    trained = self.trainer.train(experiment, missing, partial(self._on_round, batch))
                    runs.update(zip(missing, trained, strict=True))
            self.store.save(experiment, runs)
        except BaseException as error:
            runs, failure = {}, error
        with self._lock:
            if runs:
                batch.time(time.monotonic(), batch.rounds)
            self._runs_computed += len(runs)
            work.add_stored([*found, *runs])
            if failure:
                self._fail(batch.wanted_by, failure)
            self._charge(time.monotonic())
            work.batches.remove(batch)
            self._batches.remove(batch)
            for request in work.requests:
                if not request.unfinished or (0 in runs and len(self._requests) == 1):
                    request.wake.set()
            self._dispatch()

    def _on_round(self, batch: Batch, rounds: int) -> None:
        with self._lock:
            batch.time(now := time.monotonic(), rounds)
            if turn_is_over := now - batch.turn_began > self.trainer.turn_seconds:
                self._charge(now)
                batch.turn.clear()
                self._dispatch()
        if turn_is_over:
            self._check_growth(batch)
        while batch.wanted_by:
            if batch.turn.wait(REPORT_SECONDS):
                return
        raise Unwanted

    def _check_growth(self, batch: Batch) -> None:
        """A learner that keeps its trees can outgrow its estimate, and would take the server with it."""
        memory = psutil.Process().memory_info().rss
        batch.memory_at_first = batch.memory_at_first or memory
        if memory - batch.memory_at_first > self._memory() * (1 + SMALL_SHARE):
            raise MemoryError

    def _fail(self, requests: list[Request], error: BaseException) -> None:
        if self.limits is NO_LIMITS:  # a program gets the exception itself, and a page a sentence
            for request in requests:
                request.failure = error
        elif not isinstance(error, InputError):
            log.error("A batch of runs failed.", exc_info=error)
        for request in requests:
            request.end("error", explain(error))


def explain(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return NO_MEMORY
    return f"A run failed with {type(error).__name__}. The log has the details."
