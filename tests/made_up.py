"""Small experiments, and runs of them that take no training."""

from dataclasses import replace
from functools import cache

import numpy as np

from lmc_dash.data import catalogue
from lmc_dash.experiment.definition import Experiment
from lmc_dash.jobs import get_runs
from lmc_dash.settings import Settings


def experiment(dataset="heart", upload="", **settings):
    data = catalogue.load(dataset)
    return Experiment(replace(data, upload=upload) if upload else data, Settings(**{"runs": 20} | settings))


@cache
def _pattern():
    return get_runs([experiment(runs=2, rounds=1)], cache=False)[0][1]


def made_up_run(which, index):
    """Its numbers tell the seed and the run, and its first rounds do not depend on the rest."""
    rng, shape = np.random.default_rng([which.settings.seed, index]), _pattern().curves.shape[:2]
    return replace(_pattern(), curves=rng.random((which.settings.rounds, *shape)).transpose(1, 2, 0))
