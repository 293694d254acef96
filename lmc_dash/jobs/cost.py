"""What a run will cost, judged from the size of its data and its settings."""

from typing import NamedTuple

from lmc_dash.experiment.definition import Experiment
from lmc_dash.settings import SCALES
from lmc_dash.theory.records import MEASURES


class Cost(NamedTuple):
    """Of one run."""

    seconds: float  # on one core
    memory: float  # bytes at the peak
    stored: int  # bytes of its result


def estimate(experiment: Experiment) -> Cost:
    settings = experiment.settings
    rows, features = experiment.dataset.X.shape
    cells = rows * (1 - settings.test_size) * settings.subsample * features
    per_cell = {"boosting": 0.5e-9, "sklearn": 25e-9, "forest": 5e-9}[settings.learner]
    seconds = settings.rounds * (cells * settings.depth * per_cell + 1e-5)
    return Cost(seconds, 16 * rows * features, 8 * len(SCALES) * len(MEASURES) * settings.rounds)


def in_words(seconds: float) -> str:
    """A length of time, no more exactly than an estimate deserves."""
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} seconds" if seconds >= 1.5 else "a second"
