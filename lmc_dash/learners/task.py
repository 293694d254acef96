"""What a learner is given, and what it gives back."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from lmc_dash.learners.trees import Tree

# A block is held to this many scores, so that it stays in the cache until it has been measured,
BLOCK_SCORES = 2**15
# and to this many visits of a cell, a few milliseconds' work, so that a run can be stopped.
BLOCK_CELLS = 2**23
BLOCK_ROUNDS = 128


class Record(NamedTuple):
    """What a learner tells of a tree, in a replay."""

    tree: Tree
    fitted: np.ndarray | None  # the rows that it learnt from; None if the library keeps that to itself
    loss: str | None  # whose gradients it was fitted to; None for a forest's
    initial: float  # the score before the first tree


@dataclass(frozen=True, eq=False)
class Task:
    """A table of codes. A learner trains on its first rows, and scores them all."""

    codes: np.ndarray  # rows x features
    y: np.ndarray  # the class numbers of the first rows; every class occurs
    classes: int
    categorical: np.ndarray  # bool, one a feature
    rng: np.random.Generator
    columns: tuple[str, ...] = ()  # the features' names, for a user's model that picks some by name
    # In a replay, a list for each of a row's scores. A learner with trees adds each there before it yields.
    records: list[list[Record]] | None = None

    @property
    def prior(self) -> float:
        """Of two classes, the half log-odds of the positive one among the training rows."""
        positives = np.count_nonzero(self.y)
        return float(np.log(positives / (len(self.y) - positives)) / 2)

    @property
    def score_shape(self) -> tuple[int, ...]:
        """Of one round's scores. Two classes need one score a row, and K classes K."""
        return (len(self.codes),) if self.classes == 2 else (self.classes, len(self.codes))

    def against_the_rest(self) -> list["Task"]:
        """A two-class task for each of a row's scores."""
        if self.classes == 2:
            return [self]
        return [
            replace(self, y=self.y == k, classes=2, rng=rng, records=self.records and [self.records[k]])
            for k, rng in enumerate(self.rng.spawn(self.classes))
        ]

    def record(self, tree: Tree, fitted: np.ndarray | None, loss: str, initial: float | None = None) -> None:
        """Notes a two-class booster's latest tree. Its scores start from the prior, unless told otherwise."""
        assert self.records
        self.records[0].append(Record(tree, fitted, loss, self.prior if initial is None else initial))

    def block_sizes(self, rounds: int) -> list[int]:
        """How many rounds go in each block."""
        scores = math.prod(self.score_shape)
        fitting = min(BLOCK_SCORES // scores, BLOCK_CELLS // (scores * self.codes.shape[1]), BLOCK_ROUNDS)
        size = 1 if self.records else max(fitting, 1)
        return [min(size, rounds - done) for done in range(0, rounds, size)]


@dataclass(eq=False)
class Fit:
    """Half log-odds, in blocks of a few consecutive rounds: rounds x `Task.score_shape`.

    It trains only as far as it is read, and the first n rounds do not depend on how many follow.
    """

    task: Task
    rounds: int
    parts: list[Iterator[np.ndarray]]  # one for all the scores, or one for each class, a round at a time
    stopped_at: int | None = None  # once read: the last round of a model that stopped early, and stayed put

    def __iter__(self) -> Iterator[np.ndarray]:
        done, last = 0, np.zeros(self.task.score_shape)
        # Taken out of this record, which a traceback may keep, so that they end as soon as the reading does.
        for blocks in zip_longest(*[self.parts.pop(0) for _ in range(len(self.parts))]):
            if len(blocks) == 1:
                (block,) = blocks
            else:
                block = np.stack([last[[k]] if part is None else part for k, part in enumerate(blocks)], 1)
            done, last = done + len(block), block[-1]
            yield block
        if done < self.rounds:
            self.stopped_at = done
            for size in self.task.block_sizes(self.rounds - done):
                yield np.repeat(last[None], size, axis=0)
