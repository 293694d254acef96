"""What a run will cost, judged from the size of its data and its settings."""

import math
import weakref
from typing import NamedTuple

import numpy as np

from lmc_dash.data.dataset import Dataset
from lmc_dash.experiment.definition import Experiment
from lmc_dash.settings import SCALES
from lmc_dash.theory.records import MEASURES

SAMPLED_ROWS = 300

# Seconds for one unit of each of `_units`, fitted to timed runs. Once a run has ended, its time is used.
RATES = {
    "boosting": (1.1e-3, 5.2e-9, 0, 6.2e-9, 6.6e-10, 1.5e-10, 9.7e-11),
    "sklearn": (4.0e-3, 0, 2.5e-4, 6.3e-8, 8.9e-9, 1.2e-8, 7.2e-9),
    "forest": (0, 1.4e-8, 7.7e-4, 0, 2.0e-8, 5.3e-9, 0),
}


class Cost(NamedTuple):
    """Of one run."""

    seconds: float  # on one core
    memory: float  # bytes at the peak
    stored: int  # bytes of its result


def estimate(experiment: Experiment) -> Cost:
    settings = experiment.settings
    seconds = float(np.dot(RATES[settings.learner], _units(experiment)))
    return Cost(seconds, _memory(experiment), 8 * len(SCALES) * len(MEASURES) * settings.rounds)


def in_words(seconds: float) -> str:
    """A length of time, no more exactly than an estimate deserves."""
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} seconds" if seconds >= 1.5 else "a second"


def _units(experiment: Experiment) -> tuple[float, ...]:
    """How often a run does each of the things that take its time."""
    settings = experiment.settings
    rows, features = experiment.dataset.X.shape
    fitted = _fitted_rows(experiment)
    values, uncommon = _variety(experiment.dataset)
    cuts = float(np.minimum(values, min(settings.bins, fitted)).sum())
    if settings.learner == "forest":
        depth, cells, nodes = math.log2(fitted), fitted * math.sqrt(features), 0.0
    else:
        depth = min(settings.depth, math.log2(fitted))
        cells = fitted * (uncommon if settings.learner == "boosting" else features)
        nodes = min(2**settings.depth - 1, 2 * math.sqrt(fitted) + fitted / 50)
    each_round = (1, rows, rows * depth, cells * depth, nodes * cuts)
    return (1, rows * features, *(settings.rounds * count for count in each_round))


def _memory(experiment: Experiment) -> float:
    settings = experiment.settings
    rows, features = experiment.dataset.X.shape
    fitted = _fitted_rows(experiment)
    tables = 12 * rows * features + 100 * rows + 25e6
    if settings.learner == "boosting":
        cuts = float(np.minimum(_variety(experiment.dataset)[0], min(settings.bins, fitted)).sum())
        return tables + 4 * cuts * (settings.depth + 6)
    if settings.learner == "sklearn":  # it keeps every tree
        return tables + settings.rounds * (2000 + 75 * min(2**settings.depth, fitted))
    return tables + 100 * fitted


def _fitted_rows(experiment: Experiment) -> float:
    settings = experiment.settings
    share = 1 if settings.learner == "forest" else settings.subsample
    return max(2, len(experiment.dataset.y) * (1 - settings.test_size) * share)


_varieties: weakref.WeakKeyDictionary[Dataset, tuple[np.ndarray, float]] = weakref.WeakKeyDictionary()


def _variety(dataset: Dataset) -> tuple[np.ndarray, float]:
    """From a sample: how many values each column takes, and how many cells of a row are not the usual one."""
    if dataset not in _varieties:
        sample = np.sort(np.nan_to_num(dataset.X[:: len(dataset.X) // SAMPLED_ROWS + 1]), axis=0)
        values = 1.0 + (sample[1:] != sample[:-1]).sum(axis=0)
        values[values > len(sample) / 2] = len(dataset.X)  # more rows would bring more values
        _varieties[dataset] = values, float((sample != sample[len(sample) // 2]).mean(axis=0).sum())
    return _varieties[dataset]
