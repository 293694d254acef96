"""Real runs, as the command line and Python get them."""

import _thread
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest

from lmc_dash.experiment.definition import Experiment, binned
from lmc_dash.experiment.store import Store
from lmc_dash.experiment.training import train_run
from lmc_dash.jobs import get_runs
from lmc_dash.learners import LEARNERS
from tests.made_up import experiment
from tests.serving import eventually


def test_the_numbers_are_those_of_plain_training_whatever_the_threads_and_the_cache():
    short = experiment(runs=6, rounds=7)
    plain = [train_run(binned(short.dataset, 100), short.settings, index).curves for index in range(6)]
    get_runs([experiment(runs=3, rounds=30)])
    for options in ({"jobs": 1, "cache": False}, {"jobs": 4}, {}):
        assert np.array_equal([run.curves for run in get_runs([short], **options)[0]], plain)


def test_a_result_larger_than_the_cache_is_still_returned(monkeypatch):
    monkeypatch.setenv("LMC_CACHE_MB", "0")
    assert list(map(len, get_runs([experiment(), experiment(seed=1, runs=3)]))) == [20, 3]


def test_a_cached_experiment_loads_no_compiler():
    get_runs([experiment(runs=2)])
    code = "from tests.made_up import *; get_runs([experiment(runs=2)]); import sys; print(*sys.modules)"
    assert "numba" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_a_model_with_no_key_is_never_cached_and_its_errors_are_its_own(private_home):
    def broken(task, rounds):
        raise ZeroDivisionError

    small, unnamed = experiment(runs=2), replace(LEARNERS["boosting"], fingerprint=None)
    assert len(get_runs([Experiment(small.dataset, small.settings, learner=unnamed)])[0]) == 2
    assert not (private_home / "results").exists()
    with pytest.raises(ZeroDivisionError):
        get_runs(
            [Experiment(small.dataset, small.settings, learner=replace(unnamed, obeys=(), train=broken))]
        )


@pytest.mark.parametrize("learner", [name for name, each in LEARNERS.items() if each.installed])
def test_an_interrupt_stops_every_learner_in_mid_run(learner):
    def interrupt(state):
        if state.fraction and not states:
            states.append(state)
            _thread.interrupt_main()

    states, before = [], set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        get_runs([experiment("musk", learner=learner, rounds=5000, label_noise=0.2)], progress=interrupt)
    eventually(lambda: set(threading.enumerate()) <= before, 5)
    assert not Store().first_runs(experiment("musk", learner=learner, rounds=5000, label_noise=0.2))
