"""Hands short batches of runs to a pool, in a fair order, for as long as somebody is watching."""

import logging
import math
import threading
import time
from collections import Counter
from dataclasses import replace

from lmc_dash.experiment.definition import Experiment, binned
from lmc_dash.experiment.store import Store
from lmc_dash.jobs import admission
from lmc_dash.jobs.cost import estimate
from lmc_dash.jobs.limits import Limits
from lmc_dash.jobs.pool import Batch, Failed, Interrupted, Pool
from lmc_dash.jobs.tickets import TURN_SECONDS, Assignment, Status, Ticket, Work

TICK_SECONDS = 0.1
TRIES = 3  # of a run whose worker dies
QUICK_SECONDS = 2.0  # the longest batch that the spare worker takes
GRACE_SECONDS = 1.0  # a batch this short is finished and stored even if nobody is left to watch it

log = logging.getLogger(__name__)


class Scheduler:
    """One lock guards the books. Nothing slow, be it disk, binning or training, happens under it."""

    def __init__(self, store: Store, pool: Pool, limits: Limits) -> None:
        self.store, self.pool, self.limits = store, pool, limits
        self.runs_computed = 0
        self._lock = threading.Lock()
        self._works: dict[str, Work] = {}
        self._queue: list[Ticket] = []  # the most urgent first
        self._busy: set[Assignment] = set()
        self._had_cores = time.monotonic()
        self._closed = threading.Event()
        threading.Thread(target=self._keep_time, name="scheduler", daemon=True).start()

    def submit(self, experiments: list[Experiment], confirmed: bool = False) -> Ticket:
        """A ticket for the runs that these experiments lack. A refusal is a ticket that has ended."""
        if objection := admission.size_objection(experiments, self.limits, self.store.capacity):
            return Ticket(ended=objection)
        stored = [sum(1 for _ in self.store.first_runs(e.key, e.settings.runs)) for e in experiments]
        with self._lock:
            works = dict(self._works)
            ticket = Ticket()
            for experiment, done in zip(experiments, stored, strict=True):
                work = works.setdefault(experiment.key, Work(experiment, estimate(experiment).seconds, done))
                work.stored(list(range(work.done, done)))
                ticket.parts.append((work, experiment.settings.runs))
            if not ticket.needs:
                ticket.ended = Status("done", ticket.done)
            elif objection := self._objection(ticket, confirmed):
                ticket.ended = replace(objection, done=ticket.done)
            else:
                self._works = works
                self._queue.append(ticket)
                for work, _ in ticket.parts:
                    work.tickets.add(ticket)
                    ticket.served = max(each.served for each in work.tickets)
                self._dispatch()
            if ticket.ended:
                ticket.parts = []
        return ticket

    def status(self, ticket: Ticket) -> Status:
        """Where a request stands. Asking is what keeps it alive."""
        with self._lock:
            ticket.seen = time.monotonic()
            ticket.news.clear()
            if ticket.ended or ticket.needs:
                return ticket.ended or self._progress(ticket)
            parts = ticket.parts
        lost = [(work, self.store.missing(work.experiment.key, range(runs))) for work, runs in parts]
        with self._lock:
            for work, indices in lost:
                work.lost(indices)
            if not ticket.needs:
                self._end(ticket, Status("done"))
            elif ticket.recomputed:
                self._end(ticket, admission.CANNOT_KEEP)
            ticket.recomputed = True
            ticket.over.clear()
            self._dispatch()
            return ticket.ended or self._progress(ticket)

    def withdraw(self, ticket: Ticket) -> None:
        """Drop one page's interest. The work goes on if another page has any."""
        with self._lock:
            self._end(ticket, admission.UNWATCHED)

    def load(self) -> dict[str, int]:
        return {
            "requests": len(self._queue),
            "computing": len(self._busy),
            "cores": self.pool.cores,
            "runs_computed": self.runs_computed,
        }

    def close(self) -> None:
        self._closed.set()
        self.pool.close()

    def _objection(self, ticket: Ticket, confirmed: bool) -> Status | None:
        held = {work.experiment.dataset for work in self._works.values()}
        brings_data = any(work.experiment.dataset not in held for work, _ in ticket.parts)
        crowded = sum(dataset.X.nbytes for dataset in held) > self.limits.max_memory_mb * 2**20
        if len(self._queue) >= self.limits.queue or (crowded and brings_data):
            return admission.FULL
        seconds = ticket.seconds_left() / ticket.width(self.pool.cores or self.limits.cores)
        return admission.time_objection(seconds, self.limits, confirmed)

    def _progress(self, ticket: Ticket) -> Status:
        now = time.monotonic()
        waiting = [each for each in self._queue if now - each.served > TURN_SECONDS]
        place = waiting.index(ticket) + 1 if ticket in waiting else None
        if not self.pool.cores:
            return Status("queued", ticket.done, place, None, self.pool.trouble)
        # Those ahead delay it by no more than its own length, and so do those behind if it needs many turns.
        own, needs = ticket.seconds_left(), ticket.needs
        rivals = self._queue if own > TURN_SECONDS else self._queue[: self._queue.index(ticket)]
        others = {work: runs for each in rivals for work, runs in each.parts if work not in needs}
        delay = sum(min(work.seconds_left(runs), own) for work, runs in others.items())
        seconds = own / ticket.width(self.pool.cores) + delay / max(self.pool.cores, 1)
        return Status("queued" if place else "running", ticket.done, place, round(seconds, 1))

    def _end(self, ticket: Ticket, status: Status) -> None:
        if ticket.ended:
            return
        ticket.ended = replace(status, done=ticket.done)
        self._queue.remove(ticket)
        for work, _ in ticket.parts:
            work.tickets.discard(ticket)
            self._forget_if_idle(work)
        ticket.parts = []
        ticket.news.set()
        ticket.over.set()

    def _forget_if_idle(self, work: Work) -> None:
        if not work.tickets and work.taken == work.ahead and self._works.get(work.experiment.key) is work:
            del self._works[work.experiment.key]

    def _keep_time(self) -> None:
        before = time.monotonic()
        while not self._closed.wait(TICK_SECONDS):
            now = time.monotonic()
            with self._lock:
                self._tick(now, min(now - before, TURN_SECONDS))
            before = now

    def _tick(self, now: float, elapsed: float) -> None:
        cores, patience = self.pool.cores, self.limits.patience_seconds
        if cores:
            self._had_cores = now
        for ticket, batches in Counter(t for each in self._busy for t in each.watchers()).items():
            ticket.charge(elapsed * min(1, batches / ticket.width(cores)), now)
        for ticket in list(self._queue):
            if now - ticket.seen > patience:
                self._end(ticket, admission.UNWATCHED)
            elif ticket.used > 60 * self.limits.max_minutes:
                self._end(ticket, admission.overtime(self.limits))
            elif now - max(self._had_cores, ticket.waiting_since) > patience:
                self._end(ticket, admission.error(self.pool.trouble))
        self._dispatch()

    def _dispatch(self) -> None:
        now, cores = time.monotonic(), self.pool.cores
        self._queue.sort(key=lambda ticket: -ticket.urgency(now))
        while cores and not self._closed.is_set() and len(self._busy) <= cores:
            longest = math.inf
            if len(self._busy) == cores:
                # While slow runs hold every core, a spare worker lets much quicker ones past.
                holding = min(each.seconds(now) for each in self._busy)
                if holding < 4 * self.pool.batch_seconds:
                    return
                longest = min(holding / 4, QUICK_SECONDS)
            assignment = self._next(longest, cores)
            if assignment is None:
                return
            assignment.work.taken.update(assignment.indices)
            self._busy.add(assignment)
            for ticket in assignment.watchers():
                ticket.served = now
            threading.Thread(target=self._compute, args=(assignment,), daemon=True).start()

    def _next(self, longest: float, cores: int) -> Assignment | None:
        for ticket in self._queue:
            # The experiment furthest behind goes next, so that all the curves of a sweep sharpen together.
            needs = sorted(ticket.needs.items(), key=lambda need: need[0].done + len(need[0].taken))
            for work, runs in needs:
                if work.run_seconds <= longest and (untaken := work.untaken(runs)):
                    size = min(self.pool.batch_seconds, longest) / work.run_seconds
                    if len(self._works) > 2 * cores:
                        size *= 2  # no core will be idle, so fewer batches matter more than an even finish
                    else:  # the first batch is short, for an early picture
                        size = min(size if untaken[0] else size / 4, math.ceil((runs - work.done) / cores))
                    indices = untaken[: max(1, int(size))]
                    return Assignment(work, indices, len(indices) * work.run_seconds)
        return None

    def _compute(self, assignment: Assignment) -> None:
        work, indices, key = assignment.work, assignment.indices, assignment.work.experiment.key
        failure, stored, runs = None, False, {}
        try:
            try:
                runs = self._train(assignment)
            finally:
                with self._lock:  # the worker need not wait for the disk
                    self._busy.remove(assignment)
                    self._dispatch()
            self.store.save_packed(key, runs)
            stored = True
        except Interrupted:
            with self._lock:
                work.interruptions.update(indices if assignment.watchers() else ())
                if max(work.interruptions[index] for index in indices) >= TRIES:
                    failure = admission.KEEPS_DYING
        except Failed as error:
            failure = admission.error(str(error))
        except Exception as error:
            log.exception("A batch of runs failed.")
            failure = admission.error(f"The server failed with {type(error).__name__}. Its log has more.")
        with self._lock:
            self.runs_computed += len(runs)
            if failure:
                for ticket in assignment.watchers():
                    self._end(ticket, failure)
            if stored:
                work.stored(indices)
            else:
                work.taken -= set(indices) - work.ahead
            self._announce(work)
            self._dispatch()

    def _train(self, assignment: Assignment) -> dict[int, bytes]:
        work, experiment = assignment.work, assignment.work.experiment
        missing = self.store.missing(experiment.key, assignment.indices)
        # An earlier request may have left later runs behind. Loading one tells whether it is sound.
        indices = [k for k in assignment.indices if k in missing or not self.store.load(experiment.key, k)]
        if not indices:
            return {}
        with work.binning:
            data = work.data = work.data or binned(experiment.dataset, experiment.settings.bins)
        began = time.monotonic()

        def wanted() -> bool:
            with self._lock:
                return bool(assignment.watchers()) or assignment.seconds(time.monotonic()) < GRACE_SECONDS

        packed = self.pool.train(Batch(data, experiment.settings, indices), wanted)
        # Batches that are cut short measure mostly their overhead, so they count for less.
        seconds = time.monotonic() - began
        weight = min(seconds / self.pool.batch_seconds, 1) / 2 + 0.1
        work.run_seconds += weight * (seconds / len(indices) - work.run_seconds)
        return dict(zip(indices, packed, strict=True))

    def _announce(self, work: Work) -> None:
        for ticket in work.tickets:
            ticket.news.set()
            if not ticket.needs:
                ticket.over.set()
        if not any(each.work is work for each in self._busy):
            work.data = None  # a waiting request holds no copy of its data
        self._forget_if_idle(work)
