"""The scheduler's decisions, with a pool whose batches end when the test says so."""

import threading
import time

import numpy as np
import pytest

from lmc_dash.data import catalogue
from lmc_dash.errors import InputError
from lmc_dash.experiment import codec
from lmc_dash.experiment import store as store_module
from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.records import Run
from lmc_dash.experiment.store import Store
from lmc_dash.jobs import tickets
from lmc_dash.jobs.cost import estimate
from lmc_dash.jobs.limits import Limits
from lmc_dash.jobs.pool import Failed, Interrupted
from lmc_dash.jobs.scheduler import Scheduler
from lmc_dash.settings import Settings
from lmc_dash.theory.records import Geometry
from tests.serving import eventually


class HeldPool:
    batch_seconds, cores, trouble = 0.08, 2, "nobody is here"

    def __init__(self):
        self.held = set()  # the seeds whose batches do not end
        self.faults = []  # what the next batches raise
        self.active = []
        self.most_active = 0
        self.trained = []
        self.lock = threading.Lock()

    def train(self, batch, wanted):
        seed = batch.settings.seed
        with self.lock:
            self.active.append(seed)
            self.most_active = max(self.most_active, len(self.active))
            fault = self.faults.pop() if self.faults else None
        try:
            time.sleep(0.002)
            while seed in self.held:
                time.sleep(0.005)
                if not wanted():
                    raise Interrupted
            if fault:
                raise fault
            self.trained.extend((seed, index) for index in batch.indices)
            return [codec.pack(Run(np.full(3, k), Geometry(*[0.0] * 8), None)) for k in batch.indices]
        finally:
            self.active.remove(seed)

    def close(self):
        self.held.clear()


@pytest.fixture
def pool():
    return HeldPool()


@pytest.fixture
def start(pool):
    made = []

    def make(**limits):
        made.append(Scheduler(Store(), pool, Limits(**limits)))
        return made[-1]

    yield make
    for scheduler in made:
        scheduler.close()


def small(seed=0, runs=20, **settings):
    return Experiment(catalogue.load("heart"), Settings(seed=seed, runs=runs, **settings))


def huge(seed=0, runs=20):
    return Experiment(
        catalogue.load("credit"), Settings(seed=seed, runs=runs, learner="sklearn", rounds=5000)
    )


def outcome(scheduler, ticket):
    eventually(lambda: scheduler.status(ticket).final)
    return scheduler.status(ticket)


def runs_of(seed, count):
    return [(seed, index) for index in range(count)]


def test_identical_requests_share_one_computation_and_one_stop_stops_nobody_else(start, pool):
    scheduler, pool.held = start(), {0}
    first, *others = [scheduler.submit([small()]) for _ in range(60)]
    scheduler.withdraw(first)
    assert {scheduler.status(ticket).state for ticket in others} == {"running"}
    pool.held.clear()
    assert {outcome(scheduler, ticket).done for ticket in others} == {(20,)}
    assert sorted(pool.trained) == runs_of(0, 20)


def test_only_missing_runs_are_computed(start, pool):
    scheduler = start()
    scheduler.store.save(small().key, 25, Run(np.full(3, 25), Geometry(*[0.0] * 8), None))
    outcome(scheduler, scheduler.submit([small()]))
    assert scheduler.submit([small(scale="range", runs=10)]).ended.state == "done"
    assert outcome(scheduler, scheduler.submit([small(runs=30), small(runs=22)])).done == (30, 22)
    assert sorted(pool.trained) == [run for run in runs_of(0, 30) if run != (0, 25)]
    assert [run.curves[0] for run in scheduler.store.first_runs(small().key, 99)] == list(range(30))


def test_work_is_bounded_by_the_cores_and_one_request_uses_them_all(start, pool):
    scheduler = start()
    for ticket in [scheduler.submit([small(seed)]) for seed in range(30)]:
        assert outcome(scheduler, ticket).state == "done"
    assert pool.most_active == 2
    pool.held = {99}
    scheduler.submit([huge(99)], confirmed=True)
    eventually(lambda: pool.active == [99, 99])


def test_waiting_requests_know_their_place_and_a_full_queue_says_so(start, pool):
    scheduler, pool.held = start(queue=4), {0}
    admitted = [scheduler.submit([huge(seed)], confirmed=True) for seed in range(4)]
    assert [(each.state, each.place) for each in map(scheduler.status, admitted)] == [
        ("running", None),
        ("queued", 1),
        ("queued", 2),
        ("queued", 3),
    ]
    assert "queue is full" in scheduler.submit([small(9)]).ended.message
    scheduler.withdraw(admitted[1])
    assert scheduler.status(admitted[2]).place == 1
    assert outcome(scheduler, scheduler.submit([small(9)])).state == "done"


def test_runs_that_hold_every_core_starve_no_small_request(start, pool):
    scheduler, pool.held = start(), set(range(10))
    long_ones = [scheduler.submit([huge(seed)], confirmed=True) for seed in range(10)]
    assert outcome(scheduler, scheduler.submit([small(99)])).state == "done"
    assert pool.active == [0, 0]
    assert not any(scheduler.status(ticket).final for ticket in long_ones)


def test_long_requests_take_turns_and_waiting_lifts_them_past_short_ones():
    def ticket(seconds, since):
        return tickets.Ticket([(tickets.Work(small(), seconds, 0), 1)], waiting_since=since)

    first, second = ticket(600, since=0), ticket(900, since=0.5)
    assert first.urgency(now=0.9) > second.urgency(now=0.9)
    first.charge(tickets.TURN_SECONDS, now=1)
    assert first.urgency(now=1) < second.urgency(now=1)
    assert second.urgency(now=10) < ticket(0.5, since=10).urgency(now=10)
    assert second.urgency(now=100) > ticket(0.5, since=100).urgency(now=100)


def test_work_that_nobody_watches_stops(start, pool):
    scheduler, pool.held = start(patience_seconds=0.3), {0}
    ticket = scheduler.submit([huge()], confirmed=True)
    eventually(lambda: pool.active)
    eventually(lambda: ticket.ended and not pool.active)
    assert not pool.trained


def test_a_long_request_is_asked_about_before_anything_starts(start, pool):
    scheduler = start(confirm_seconds=1)
    asked = scheduler.submit([huge()]).ended
    assert (asked.state, asked.done) == ("confirm", (0,))
    assert asked.seconds == pytest.approx(10 * estimate(huge()).seconds, abs=0.1)
    assert "This would take about" in asked.message
    assert scheduler.load()["requests"] == pool.most_active == 0
    assert outcome(scheduler, scheduler.submit([huge()], confirmed=True)).state == "done"


@pytest.mark.parametrize(
    ("limit", "words"), [({"max_minutes": 0.5}, "limit is 30 seconds"), ({"max_memory_mb": 20}, "is 20 MB")]
)
def test_confirming_does_not_lift_a_limit(start, pool, limit, words):
    refused = start(**limit).submit([huge()], confirmed=True).ended
    assert refused.state == "error" and words in refused.message
    assert pool.most_active == 0


def test_results_larger_than_the_cache_are_refused(start, monkeypatch):
    monkeypatch.setenv("LMC_CACHE_MB", "100")
    assert "cache holds 100 MB" in start().submit([small(runs=500, rounds=5000)], True).ended.message


def test_the_time_limit_holds_when_the_estimate_was_wrong(start, pool):
    scheduler, pool.held = start(max_minutes=0.005), {0}
    assert "reached the server's limit" in outcome(scheduler, scheduler.submit([small()])).message


def test_an_interrupted_batch_is_tried_again(start, pool):
    scheduler, pool.faults = start(), [Interrupted, Interrupted]
    assert outcome(scheduler, scheduler.submit([small()])).state == "done"
    assert sorted(pool.trained) == runs_of(0, 20)


@pytest.mark.parametrize(
    ("faults", "words"),
    [([Interrupted] * 3, "keeps being killed"), ([Failed("it broke")], "it broke"), ([KeyError], "KeyError")],
)
def test_a_failure_is_told_and_not_cached(start, pool, faults, words):
    scheduler, pool.faults = start(), list(faults)
    failed = outcome(scheduler, scheduler.submit([small(runs=1)]))
    assert failed.state == "error" and words in failed.message
    assert outcome(scheduler, scheduler.submit([small(runs=1)])).state == "done"


def test_runs_evicted_in_mid_job_are_computed_again(start, pool, private_home, monkeypatch):
    monkeypatch.setattr(store_module, "MEMORY_BYTES", 0)
    scheduler = start()
    outcome(scheduler, scheduler.submit([small(runs=5)]))
    pool.held = {0}
    ticket = scheduler.submit([small()])
    (private_home / "results" / "cache.db").unlink()
    pool.held.clear()
    assert outcome(scheduler, ticket).state == "done"
    assert len(list(scheduler.store.first_runs(small().key, 20))) == 20


def test_runs_that_cannot_be_kept_end_in_an_error_not_a_loop(start, pool, private_home, monkeypatch):
    monkeypatch.setattr(store_module, "MEMORY_BYTES", 0)
    private_home.write_text("no disk")
    scheduler = start()
    assert "cannot keep" in outcome(scheduler, scheduler.submit([small()])).message
    assert len(pool.trained) == 40


def test_with_no_cores_a_request_waits_and_then_says_why(start, pool):
    pool.cores = 0
    scheduler = start(patience_seconds=0.5)
    ticket = scheduler.submit([small()])
    assert (scheduler.status(ticket).state, scheduler.status(ticket).message) == ("queued", pool.trouble)
    assert (outcome(scheduler, ticket).state, ticket.ended.message) == ("error", pool.trouble)


def test_the_estimate_follows_the_settings():
    usual = estimate(small(rounds=1000))
    for lighter in ({"rounds": 100}, {"depth": 1}, {"test_size": 0.9}, {"bins": 2}):
        assert estimate(small(**{"rounds": 1000} | lighter)).seconds < usual.seconds
    for learner in ("sklearn", "forest"):
        assert estimate(small(rounds=1000, learner=learner)).seconds > 10 * usual.seconds


@pytest.mark.parametrize("text", ["many", "0", "-1", "2.5", "nan"])
def test_a_bad_limit_is_named(monkeypatch, text):
    monkeypatch.setenv("LMC_QUEUE", text)
    with pytest.raises(InputError, match="LMC_QUEUE must be a whole number above 0"):
        Limits.from_environment()
