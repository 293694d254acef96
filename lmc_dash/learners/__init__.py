"""Learners. Each trains on the first rows of a table of codes and scores every row, round by round."""

from collections.abc import Callable, Iterator
from importlib import import_module

import numpy as np

from lmc_dash.settings import Settings

# (codes, labels of the first rows, settings, random numbers) -> blocks of half log-odds, rounds x rows.
# A block is a few consecutive rounds, so that memory does not grow with rows x rounds.
Learner = Callable[[np.ndarray, np.ndarray, Settings, np.random.Generator], Iterator[np.ndarray]]

# By name, since importing scikit-learn takes longer than most experiments do.
LEARNERS = {"boosting": "booster:boost", "sklearn": "scikit:boost", "forest": "scikit:forest"}

BLOCK_SCORES = 2**16
BLOCK_ROUNDS = 128


def learner(name: str) -> Learner:
    module, function = LEARNERS[name].split(":")
    return getattr(import_module(f"{__name__}.{module}"), function)


def block_sizes(rounds: int, rows: int) -> list[int]:
    """How many rounds go in each block."""
    size = min(max(BLOCK_SCORES // rows, 1), BLOCK_ROUNDS)
    return [min(size, rounds - done) for done in range(0, rounds, size)]
