"""Gradient boosting as scikit-learn defines it, compiled, and with gradients that never vanish."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lmc_dash.compiler import kernel
from lmc_dash.learners.gradients import Gradients, gradients_for
from lmc_dash.learners.table import Table, lay_out
from lmc_dash.learners.task import Task
from lmc_dash.learners.tree import Tree, grow, tree_for


def boost(task: Task, rounds: int, **settings: Any) -> Iterator[np.ndarray]:
    table = lay_out(task.codes, len(task.y))
    sizes = task.block_sizes(rounds)
    boosters = [_boost(table, each, sizes, **settings) for each in task.against_the_rest()]
    for blocks in zip(*boosters, strict=True):
        yield blocks[0] if task.classes == 2 else np.stack(blocks, axis=1)


def _boost(
    table: Table, task: Task, sizes: list[int], depth: int, loss: str, learning_rate: float, subsample: float
) -> Iterator[np.ndarray]:
    y, rows = task.y, len(task.codes)
    fitted, positives = max(1, int(subsample * len(y))), np.count_nonzero(y)
    tree, gradients = tree_for(table, fitted, depth), gradients_for(y, loss)
    scores = np.full(rows, np.log(positives / (len(y) - positives)) / 2)
    for_sample, for_ties = len(y) if fitted < len(y) else 0, min(2**depth, fitted)
    for rounds in sizes:
        block, draws = np.empty((rounds, rows)), task.rng.random((rounds, for_sample + for_ties))
        _add_trees(tree, table, gradients, draws, for_sample, learning_rate, scores, block)
        yield block


@kernel
def _add_trees(
    tree: Tree,
    table: Table,
    gradients: Gradients,
    draws: np.ndarray,
    for_sample: int,
    shrinkage: float,
    scores: np.ndarray,
    block: np.ndarray,
) -> None:
    for t in range(len(block)):
        sample(draws[t, :for_sample], tree.fitted, tree.carried)
        grow(tree, table, gradients, draws[t, for_sample:], shrinkage, scores)
        for row in range(len(scores)):
            block[t, row] = scores[row]


@kernel
def sample(draws: np.ndarray, fitted: np.ndarray, carried: np.ndarray) -> None:
    """Fills `fitted` with a random choice of the rows that have a draw, and `carried` with all other rows.

    With no draws it takes the first rows. This is Knuth's selection sampling, which keeps rows in order.
    """
    taken = 0
    for row in range(len(draws)):
        if draws[row] * (len(draws) - row) < len(fitted) - taken:
            fitted[taken] = row
            taken += 1
        else:
            carried[row - taken] = row
    for place in range(len(fitted) - taken):
        fitted[place] = place
    rest = carried[len(draws) - taken :]
    first = max(len(draws), len(fitted))
    for place in range(len(rest)):
        rest[place] = first + place
