"""Shares the cores and the memory among requests.

Each batch of runs has a thread, which reports after every round. That is where it is timed, where it
stops if nobody wants it, and where it waits while others have their turn.
"""

import math
import threading
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial

import psutil

from lmc_dash.experiment.records import Run
from lmc_dash.experiment.store import Store
from lmc_dash.jobs.requests import Batch, Request, Work
from lmc_dash.jobs.trainers import Trainer, Unwanted

OVERDUE_SECONDS = 0.7  # past its usual length, a turn no longer holds up a request that has no core
HALF_LIFE_SECONDS = 5.0  # of the use that decides whose turn it is
SMALL_SHARE = 1 / 8  # of the memory limit, which small runs may add to it
PAUSE_SECONDS = 0.1  # between a paused batch's checks that it is still wanted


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
        return [batch for batch in self._batches if batch.turn.is_set()]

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
        for request in self.requests:
            while self._has_free_core(request, now) and request.is_live:
                paused = (each for each in self._batches if not each.turn.is_set())
                if (batch := next((each for each in paused if request in each.wanted_by), None)) is None:
                    if (upcoming := request.next_runs()) is None:
                        break
                    if not self._fits(upcoming[0], request.user, memory_is_promised):
                        memory_is_promised |= not self._holds_memory(request.user)
                        break
                    batch = self._begin(*upcoming, request.user)
                batch.turn_began = request.served = now
                batch.timed_to = batch.timed_to and now
                batch.turn.set()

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

    def _has_free_core(self, request: Request, now: float) -> bool:
        """A request that has no core does not wait for the end of someone's slow round."""
        computing = self.computing
        if not any(batch.work in request.runs for batch in computing):
            longest = 2 * self._trainer.batch_seconds + OVERDUE_SECONDS
            computing = [batch for batch in computing if now - batch.turn_began < longest]
        return len(computing) < self._trainer.cores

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
        run_seconds = work.seconds_for(work.experiment.settings.rounds) or math.inf
        # The last batches are short, so that the cores finish together.
        size = min(self._trainer.batch_seconds / run_seconds, len(untaken) / (self._trainer.cores or 1))
        batch = Batch(work, untaken[: max(1, int(size))], user)
        work.batches.add(batch)
        self._batches.append(batch)
        threading.Thread(target=self._compute, args=(batch,), name="runs", daemon=True).start()
        return batch

    def _compute(self, batch: Batch) -> None:
        work, experiment, failure = batch.work, batch.work.experiment, None
        trained: dict[int, Run] = {}
        try:
            found = self._store.load(experiment, batch.indices)  # an earlier request's later runs
            if missing := [index for index in batch.indices if index not in found]:
                with suppress(Unwanted):  # the runs that it finished are kept
                    runs = self._trainer.train(experiment, missing, partial(self._on_round, batch))
                    trained.update(zip(missing, runs, strict=True))
            self._store.save(experiment, trained)
        except BaseException as error:
            found, trained, failure = {}, {}, error
        with self.lock:
            now = self._charge()
            if trained:
                batch.time(now, batch.rounds)
            for request in batch.wanted_by if failure else ():
                request.failure = failure
            self.runs_computed += len(trained)
            work.add_stored([*found, *trained])
            work.batches.remove(batch)
            self._batches.remove(batch)
            for request in work.requests:
                if failure or not request.unfinished or (0 in trained and self.crowd == 1):
                    request.wake.set()
            self.dispatch()

    def _on_round(self, batch: Batch, rounds: int) -> None:
        with self.lock:
            batch.time(now := time.monotonic(), rounds)
            if turn_is_over := now - batch.turn_began > self._trainer.turn_seconds:
                self._charge()
                batch.turn.clear()
                self.dispatch()
        if turn_is_over:  # a learner that keeps its trees can outgrow its estimate
            memory = psutil.Process().memory_info().rss
            batch.memory_at_first = batch.memory_at_first or memory
            if memory - batch.memory_at_first > self._memory * (1 + SMALL_SHARE):
                raise MemoryError
        while batch.wanted_by:
            if batch.turn.wait(PAUSE_SECONDS):
                return
        raise Unwanted
