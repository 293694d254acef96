"""The scheduler's decisions, with a trainer whose rounds take as long as the test says."""

import gc
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import psutil
import pytest

from lmc_dash.errors import InputError
from lmc_dash.experiment import training
from lmc_dash.experiment.store import Store
from lmc_dash.jobs import Scheduler, requests
from lmc_dash.jobs import scheduler as scheduling
from lmc_dash.jobs.limits import MB, Limits
from lmc_dash.jobs.progress import NO_MEMORY
from lmc_dash.jobs.trainers import Report, Trainer, WorkerDied, train_batch
from lmc_dash.jobs.turns import KEEPS_DYING
from tests.made_up import experiment, made_up_run
from tests.serving import eventually


class PacedTrainer(Trainer):
    batch_seconds = 0.04

    def __init__(self):
        super().__init__(cores=2)
        self.stuck = set()  # the seeds whose round does not end
        self.pace = {}  # by seed, the seconds that a round takes; the others are instant
        self.faults = []  # what the next runs raise
        self.started = []  # the seed of each batch in progress, be it computing or waiting for its turn
        self.trained = []
        self.rounds = []  # the seed of each round

    def train(self, which, indices):
        self.started.append(which.settings.seed)
        try:
            yield from train_batch(which, which.settings, indices)
        finally:
            self.started.remove(which.settings.seed)

    def steps(self, which, settings, index, _):
        while (seed := settings.seed) in self.stuck:
            time.sleep(0.005)
        if self.faults:
            raise self.faults.pop()
        for rounds in [1] * settings.rounds if seed in self.pace else [settings.rounds]:
            time.sleep(self.pace.get(seed, 0))
            self.rounds.append(seed)
            yield rounds
        self.trained.append((seed, index))
        yield made_up_run(which, index)


class Caller:
    """A call of `ensure_runs`, in a thread."""

    def __init__(self, threads, scheduler, experiments, options):
        self.states, self.stop = [], threading.Event()
        options = {"stop": self.stop, "confirmed": True} | options
        self._call = threads.submit(scheduler.ensure_runs, experiments, self.states.append, **options)
        eventually(
            lambda: self._call.done() or any(each.stop is self.stop for each in scheduler._turns.requests)
        )

    @property
    def now(self):
        return eventually(lambda: self.states)[-1]

    @property
    def end(self):
        return self._call.result(30)


@pytest.fixture
def trainer(monkeypatch):
    made_up_run(experiment(), 0)
    monkeypatch.setattr(training, "train_in_steps", (paced := PacedTrainer()).steps)
    return paced


@pytest.fixture
def start(trainer):
    """Makes a scheduler with some limits, and gives a function that asks it for experiments."""
    callers = []

    def make(store=None, **limits):
        def ask(*experiments, **options):
            callers.append(Caller(threads, ask.scheduler, experiments, options))
            return callers[-1]

        ask.scheduler = Scheduler(store or Store(), trainer, Limits(**limits))
        return ask

    with ThreadPoolExecutor(100) as threads:
        yield make
        trainer.stuck.clear()
        for caller in callers:
            caller.stop.set()
    eventually(lambda: not trainer.started)


def runs_of(seed, runs):
    return [(seed, index) for index in range(runs)]


def needing(megabytes, **settings):
    """An experiment whose runs are thought to take that much memory."""
    made = experiment(**settings)
    vars(made)["working_bytes"] = megabytes * MB
    return made


def test_identical_requests_share_one_computation_and_one_stop_stops_nobody_else(start, trainer):
    ask, trainer.stuck = start(), {0}
    first, *others = [ask(experiment()) for _ in range(8)]
    first.stop.set()
    assert first.end.state == "stopped"
    trainer.stuck.clear()
    assert {(each.end.state, each.end.done) for each in others} == {("done", (20,))}
    assert sorted(trainer.trained) == runs_of(0, 20)


def test_only_missing_runs_are_computed(start, trainer):
    ask, longer = start(), experiment(runs=30)
    ask.scheduler.store.save(longer, {25: made_up_run(longer, 25)})
    assert ask(experiment()).end.done == (20,)
    cached = ask(experiment(scale="range", runs=10, rounds=50))
    assert [cached.end] == cached.states
    assert ask(longer, experiment(runs=22)).end.done == (30, 22)
    assert sorted(trainer.trained) == [run for run in runs_of(0, 30) if run != (0, 25)]


def test_one_request_uses_every_core_and_no_more(start, trainer):
    ask, trainer.stuck = start(), {0}
    caller = ask(experiment())
    eventually(lambda: len(caller.states) > 20)
    assert trainer.started == [0, 0]


def test_the_curves_of_a_sweep_sharpen_together_and_a_grid_fills_in_order(start, trainer):
    trainer.cores, trainer.batch_seconds = 1, 0
    assert start()(*[experiment(seed=seed, runs=4) for seed in range(200)]).end.done == (4,) * 200
    assert trainer.trained[:24] == [(seed, index) for index in range(2) for seed in range(12)]
    assert max(seed for seed, _ in trainer.trained[:200]) < 70


def test_waiting_requests_know_their_place_and_a_full_queue_says_so(start, trainer):
    trainer.batch_seconds = 60  # so that no turn is overdue
    ask, trainer.stuck = start(queue=4), {0}
    callers = [ask(experiment(seed=seed)) for seed in range(4)]
    assert [(each.now.state, each.now.place) for each in callers] == [
        ("running", None),
        *[("queued", place) for place in (1, 2, 3)],
    ]
    assert ask(experiment(seed=9)).end.message == scheduling.FULL
    callers[1].stop.set()
    eventually(lambda: callers[2].now.place == 1)


def test_rounds_that_hold_every_core_lock_nobody_out(start, trainer):
    ask, trainer.stuck = start(), set(range(6))
    heavy = ask(*[experiment(seed=seed) for seed in range(6)], user="same")
    assert ask(experiment(seed=99), user="same").end.state == "done"
    assert not heavy.now.final


def test_a_long_run_waits_while_a_newcomer_has_the_core_and_then_goes_on(start, trainer):
    trainer.cores, trainer.batch_seconds, trainer.pace = 1, 10, {0: 0.002, 1: 0.002}
    ask = start()
    long = ask(experiment(runs=1, rounds=1000))
    eventually(lambda: len(trainer.rounds) > 600)
    assert ask(experiment(seed=1, runs=1, rounds=20)).end.state == long.end.state == "done"
    first = trainer.rounds.index(1)
    assert trainer.rounds[first : first + 20] == [1] * 20
    assert trainer.rounds.count(0) == 1000


def test_users_get_equal_shares_however_many_requests_they_make(start, trainer, monkeypatch):
    monkeypatch.setattr(requests, "FRESH_SECONDS", 0)
    trainer.cores, trainer.pace = 1, dict.fromkeys(range(5), 0.002)
    ask = start()
    for seed in range(5):
        ask(experiment(seed=seed, rounds=5000), user="greedy" if seed else "modest")
    eventually(lambda: len(trainer.rounds) > 1000)
    assert 0.35 < trainer.rounds[:1000].count(0) / 1000 < 0.65


def test_a_request_is_charged_for_all_of_its_short_batches(start, trainer, monkeypatch):
    monkeypatch.setattr(scheduling, "REPORT_SECONDS", 60)  # each report would bring the charge up to date
    trainer.cores, trainer.batch_seconds, trainer.pace, trainer.stuck = 1, 0, {0: 0.02}, {0}
    ask = start()
    caller = ask(experiment(runs=20, rounds=1))
    (request,) = ask.scheduler._turns.requests
    trainer.stuck.clear()
    assert caller.end.state == "done"
    assert request.used >= 20 * 0.02


def test_short_requests_finish_one_by_one_in_their_order(start, trainer, monkeypatch):
    monkeypatch.setattr(requests, "FRESH_SECONDS", 60)
    trainer.cores, trainer.batch_seconds, trainer.pace = 1, 10, dict.fromkeys(range(3), 0.002)
    ask = start()
    assert {each.end.state for each in [ask(experiment(seed=seed, runs=1)) for seed in range(3)]} == {"done"}
    assert trainer.rounds == sorted(trainer.rounds)


def test_memory_is_shared_out_before_runs_begin(start, trainer):
    ask, trainer.stuck = start(max_memory_mb=1000), {0}
    ask(needing(400), user="first")
    second = ask(needing(900, seed=1))
    assert ask(needing(100, seed=2)).end.state == "done"
    third = ask(needing(400, seed=3))  # which would fit, and so keep the second waiting
    eventually(lambda: len(third.states) > 2)
    assert (trainer.started, second.now.state, third.now.state) == ([0], "queued", "queued")
    trainer.stuck.clear()
    assert second.end.state == third.end.state == "done"


def test_a_run_that_outgrows_the_memory_is_stopped(start, trainer, monkeypatch):
    class Swelling:
        sizes = count(step=400 * MB)
        rss = property(lambda self: next(self.sizes))
        memory_info = lambda self: self  # noqa: E731

    monkeypatch.setattr(psutil, "Process", Swelling)
    trainer.pace = {0: 0.01}
    assert start(max_memory_mb=1000)(experiment(rounds=5000)).end.message == NO_MEMORY


def test_an_ended_request_keeps_none_of_its_data(start, trainer):
    ask, trainer.pace = start(), {0: 0.01}
    which, stop = experiment(upload="upload-a"), threading.Event()
    data = weakref.ref(which.dataset)
    assert ask.scheduler.ensure_runs([which], lambda _: stop.set(), stop=stop).state == "stopped"
    del which
    gc.disable()  # a large table should not have to wait for a collection
    try:
        eventually(lambda: data() is None, 5)
    finally:
        gc.enable()


def test_the_time_left_comes_from_the_rounds_that_have_passed(start, trainer):
    trainer.pace = {0: 0.004, 1: 0.001}
    reports = []
    both = [experiment(seed=seed, runs=4, rounds=150) for seed in (0, 1)]
    start().scheduler.ensure_runs(both, lambda state: reports.append((time.monotonic(), state)))
    fractions = [state.fraction for _, state in reports]
    assert fractions == sorted(fractions) and fractions[-1] == 1
    assert any(state.fraction > 0 and state.done == (0, 0) for _, state in reports)
    at, state = next(report for report in reports if report[1].fraction > 0.3)
    assert 1 / 1.5 < state.seconds_left / (reports[-1][0] - at) < 1.5


def test_the_time_left_counts_the_set_up_only_of_runs_that_have_yet_to_begin():
    work = requests.Work(experiment(rounds=100))
    for index in range(2):
        work.batches.add(batch := requests.Batch(work, [index], None))
        batch.advance(Report([(5.1, 1, True), (0.9, 9, False)], rounds=10))  # 5 s, then 0.1 s a round
    assert work.pace.seconds_for(*work.left(2)) == pytest.approx(18)
    assert work.pace.seconds_for(*work.left(3)) == pytest.approx(18 + 15)


def test_a_long_request_is_asked_about_once_and_keeps_its_runs(start, trainer):
    ask, trainer.pace = start(confirm_seconds=0.3), {0: 0.01}
    long = experiment(runs=400, rounds=5)  # 10 s on two cores
    asked = ask(long, confirmed=False).end
    assert asked.state == "confirm" and "This would take about" in asked.message
    assert asked.seconds_left > 9 and 0 < asked.done[0] <= len(ask.scheduler.store.first_runs(long))
    confirmed = ask(long, confirmed=True)
    eventually(lambda: confirmed.now.done[0] > asked.done[0] + 30)
    assert confirmed.now.state == "running"


def test_confirming_does_not_lift_the_time_limit(start, trainer):
    trainer.pace = {0: 0.01}
    refused = start(confirm_seconds=0.1, max_minutes=0.5)(experiment(runs=500)).end
    assert refused.state == "error" and "limit is 30 seconds" in refused.message


def test_the_time_limit_holds_for_a_round_that_never_ends(start, trainer):
    trainer.stuck = {0}
    assert "limit is" in start(max_minutes=0.005)(experiment()).end.message


def test_what_could_never_fit_is_refused_before_it_starts(start, trainer, monkeypatch):
    monkeypatch.setenv("LMC_CACHE_MB", "100")
    ask = start(max_memory_mb=5)
    assert "cache holds 100 MB" in ask(experiment(runs=500, rounds=5000)).end.message
    assert "limit is 5 MB" in ask(experiment("musk")).end.message
    assert not trainer.rounds


def test_removing_an_upload_stops_its_jobs_and_removes_its_results(start, trainer):
    ask, trainer.pace = start(), {0: 0.001}
    mine = experiment(upload="upload-mine", runs=500, rounds=20)
    caller, other = ask(mine), ask(experiment(upload="upload-other", rounds=20))
    eventually(lambda: caller.now.done[0])
    ask.scheduler.forget("upload-mine")
    assert (caller.end.message, other.end.state) == (scheduling.REMOVED, "done")
    eventually(lambda: not ask.scheduler.load()["computing"])
    assert not Store().load(mine, range(500)) and not ask.scheduler.store.load(mine, range(500))


@pytest.mark.parametrize(
    ("fault", "words"),
    [(InputError("it broke"), "it broke"), (KeyError, "KeyError"), (MemoryError, "memory")],
)
def test_a_failure_is_told_and_not_cached(start, trainer, fault, words):
    ask, trainer.faults = start(), [fault]
    failed = ask(experiment(runs=1)).end
    assert failed.state == "error" and words in failed.message
    assert ask(experiment(runs=1)).end.state == "done"


def test_a_run_is_begun_again_until_three_workers_have_died_on_it(start, trainer):
    ask, trainer.faults = start(), [WorkerDied] * 2
    assert ask(experiment(runs=1)).end.state == "done"
    trainer.faults = [WorkerDied] * 5
    assert ask(experiment(runs=1, seed=1)).end.message == KEEPS_DYING
    assert ask(experiment(runs=1, seed=1)).end.state == "done"


def test_a_request_with_a_deadline_stops_there_and_keeps_its_runs(start, trainer):
    ask, trainer.pace = start(), {0: 0.01}
    end = ask(long := experiment(runs=500, rounds=5), seconds=1).end
    assert end.state == "stopped" and 0 < end.done[0] <= len(ask.scheduler.store.first_runs(long)) < 500


def test_runs_lost_in_mid_job_are_computed_again(start, trainer, private_home):
    ask = start(Store(memory_bytes=0))
    assert ask(experiment(runs=5)).end.state == "done"
    trainer.stuck = {0}
    caller = ask(experiment())
    (private_home / "results" / "cache.db").unlink()
    trainer.stuck.clear()
    assert caller.end.state == "done"
    assert len(Store().first_runs(experiment())) == 20


def test_runs_that_cannot_be_kept_end_in_an_error_not_a_loop(start, trainer, private_home):
    private_home.write_text("no disk")
    assert start(Store(memory_bytes=0))(experiment()).end.message == scheduling.CANNOT_KEEP
    assert len(trainer.trained) == 40


def test_with_no_cores_a_request_waits_and_then_says_why(start, trainer):
    trainer.cores, trainer.trouble = 0, "nobody is here"
    caller = start(patience_seconds=1)(experiment())
    assert (caller.now.state, caller.now.message) == ("queued", trainer.trouble)
    assert (caller.end.state, caller.end.message) == ("error", trainer.trouble)


@pytest.mark.parametrize("text", ["many", "0", "-1", "2.5", "nan"])
def test_a_bad_limit_is_named(monkeypatch, text):
    monkeypatch.setenv("LMC_QUEUE", text)
    with pytest.raises(InputError, match="LMC_QUEUE must be a whole number above 0"):
        Limits.from_environment()
