"""Shares the cores and the memory among requests.

Each batch of runs has a thread here, which reads its reports. After each, the batch stops if nobody wants
it, or waits while others have their turn.
"""

import math
import threading
import time
from collections import defaultdict
from contextlib import closing

from lmc_dash.errors import InputError
from lmc_dash.experiment.store import Store
from lmc_dash.jobs.requests import Batch, Request, Work
from lmc_dash.jobs.trainers import Report, Trainer, WorkerDied

OVERDUE_SECONDS = 0.7  # past its usual length, a turn no longer holds up a request that has no core
HALF_LIFE_SECONDS = 5.0  # of the use that decides whose turn it is
SMALL_SHARE = 1 / 8  # of the memory limit, which small runs may add to it
PAUSE_SECONDS = 0.1  # between a paused batch's checks that it is still wanted
MOST_DEATHS = 3  # of workers, on one run

KEEPS_DYING = "The workers that compute this keep dying. They may be short of memory."


class Turns:
    """`lock` guards all the records. Nothing slow, be it disk, binning or training, happens under it."""

    def __init__(self, store: Store, trainer: Trainer, bytes_per_machine: float) -> None:
        self._store, self._trainer, self._bytes_per_machine = store, trainer, bytes_per_machine
        self.lock = threading.Lock()
        self.requests: list[Request] = []  # whoever has used least of late comes first
        self.runs_computed = 0
        self._batches: list[Batch] = []
        self._charged_at = time.monotonic()

    @property
    def computing(self) -> list[Batch]:
        return [batch for batch in self._batches if batch.turn.is_set() and not batch.is_trained]

    @property
    def crowd(self) -> int:
        return sum(request.is_live for request in self.requests)

    @property
    def _memory(self) -> float:
        return self._bytes_per_machine * self._trainer.machines

    def cores_for(self, request: Request) -> int:
        """How many the request could use if it were alone."""
        unfinished = request.unfinished
        runs = sum(runs - work.done for work, runs in unfinished.items())
        largest = max((work.experiment.working_bytes for work in unfinished), default=1)
        return max(1, int(min(self._trainer.cores, runs, self._memory / 2 / largest)))

    def dispatch(self) -> None:
        """Give each free core to the first request that can use it."""
        now, memory_is_promised = self._charge(), False
        busy = [batch for batch in self.computing if batch.wanted_by]  # any other ends with its round
        for request in self.requests:
            while self._has_free_core(request, busy, now) and request.is_live:
                paused = (each for each in self._batches if not each.turn.is_set())
                if (batch := next((each for each in paused if request in each.wanted_by), None)) is None:
                    if (upcoming := request.next_runs()) is None:
                        break
                    if not self._fits(upcoming[0], request.user, memory_is_promised):
                        memory_is_promised |= not self._holds_memory(request.user)
                        break
                    batch = self._begin(*upcoming, request.user)
                batch.turn_began = request.served = now
                batch.turn.set()
                busy.append(batch)

    def _charge(self) -> float:
        """Bring each request's use up to now, which is returned."""
        now = time.monotonic()
        elapsed, self._charged_at = now - self._charged_at, now
        for request in (request for batch in self.computing for request in batch.wanted_by):
            request.served = now
            request.used += elapsed
            request.recently_used += elapsed
        by_user: dict[object, float] = defaultdict(float)
        for request in self.requests:
            request.recently_used *= 0.5 ** (elapsed / HALF_LIFE_SECONDS)
            by_user[request.user] += request.standing
        self.requests.sort(key=lambda request: (by_user[request.user], request.standing, request.began))
        return now

    def _has_free_core(self, request: Request, busy: list[Batch], now: float) -> bool:
        """A request that has no core does not wait for the end of someone's slow round."""
        if not any(batch.work in request.runs for batch in busy):
            longest = 2 * self._trainer.batch_seconds + OVERDUE_SECONDS
            busy = [batch for batch in busy if now - batch.turn_began < longest]
        return len(busy) < self._trainer.cores

    def _holds_memory(self, user: object) -> bool:
        return any(batch.user == user for batch in self._batches)

    def _fits(self, work: Work, user: object, memory_is_promised: bool) -> bool:
        """A user's first run may fill the memory, and further ones half of it. Small runs have a reserve."""
        limit, needed = self._memory, work.experiment.working_bytes
        if needed <= SMALL_SHARE * limit:
            limit *= 1 + SMALL_SHARE
        elif memory_is_promised:  # to someone ahead, who is waiting for it to come free
            return False
        held = sum(batch.work.experiment.working_bytes for batch in self._batches)
        return held + needed <= (limit / 2 if self._holds_memory(user) else limit)

    def _begin(self, work: Work, untaken: list[int], user: object) -> Batch:
        run_seconds = work.pace.seconds_for(work.experiment.settings.rounds, 1) or math.inf
        # With nobody else to fill the cores, the last batches are short, so that they finish together.
        share = len(untaken) * self.crowd / (self._trainer.cores or 1)
        size = min(self._trainer.batch_seconds / run_seconds, share)
        batch = Batch(work, untaken[: max(1, int(size))], user)
        work.batches.add(batch)
        self._batches.append(batch)
        threading.Thread(target=self._compute, args=(batch,), name="runs", daemon=True).start()
        return batch

    def _compute(self, batch: Batch) -> None:
        work = batch.work
        failure: BaseException | None = None
        try:
            self._train(batch)
        except WorkerDied:
            work.deaths[batch.indices[0]] += 1
            if work.deaths[batch.indices[0]] >= MOST_DEATHS:
                failure = InputError(KEEPS_DYING)
                work.deaths.clear()  # for a retry
        except BaseException as error:
            failure = error
        with self.lock:
            for request in batch.wanted_by if failure else ():
                request.failure = failure
                request.wake.set()
            self._charge()
            work.batches.remove(batch)
            self._batches.remove(batch)
            self.dispatch()

    def _train(self, batch: Batch) -> None:
        experiment = batch.work.experiment
        found = self._store.load(experiment, batch.indices)  # those after a gap, which nobody has counted
        with self.lock:
            self._note(batch, Report(runs=found))
        with closing(self._trainer.train(experiment, batch.indices)) as reports:
            while self._await_turn(batch) and (report := next(reports, None)):
                if report.failure:
                    raise InputError(report.failure)
                batch.memory_at_first = batch.memory_at_first or report.memory
                if report.memory - batch.memory_at_first > self._bytes_per_machine * (1 + SMALL_SHARE):
                    raise MemoryError  # a learner that keeps its trees can outgrow its estimate
                if batch.indices[-1] in report.runs:
                    with self.lock:  # another batch can have the core while these are saved
                        self._charge()
                        batch.is_trained = True
                        self.dispatch()
                self._store.save(experiment, report.runs)
                with self.lock:
                    self.runs_computed += len(report.runs)
                    self._note(batch, report)
                    if self._trainer.can_pause and not batch.is_trained:
                        self._charge()
                        batch.turn.clear()
                        self.dispatch()

    def _note(self, batch: Batch, report: Report) -> None:
        batch.advance(report)
        for request in batch.work.requests if report.runs else ():
            if not request.unfinished or (0 in report.runs and self.crowd == 1):
                request.wake.set()

    def _await_turn(self, batch: Batch) -> bool:
        while batch.wanted_by:
            if batch.turn.wait(PAUSE_SECONDS):
                return True
        return False
