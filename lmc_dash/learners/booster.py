"""Gradient boosting as scikit-learn defines it, compiled, and with gradients that never vanish."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lmc_dash.compiler import kernel
from lmc_dash.learners.gradients import Gradients, gradients_for
from lmc_dash.learners.grower import Grower, grow, grower_for
from lmc_dash.learners.layout import Layout, lay_out
from lmc_dash.learners.task import Task
from lmc_dash.learners.trees import Router, route, router_for


def boost(task: Task, rounds: int, **settings: Any) -> Iterator[np.ndarray]:
    layout = lay_out(task.codes, len(task.y))
    sizes = task.block_sizes(rounds)
    boosters = [_boost(layout, each, sizes, **settings) for each in task.against_the_rest()]
    for blocks in zip(*boosters, strict=True):
        yield blocks[0] if task.classes == 2 else np.stack(blocks, axis=1)


def _boost(
    layout: Layout,
    task: Task,
    sizes: list[int],
    depth: int,
    loss: str,
    learning_rate: float,
    subsample: float,
) -> Iterator[np.ndarray]:
    rows, trained = len(task.codes), len(task.y)
    fitted = max(1, int(subsample * trained))
    grower, gradients = grower_for(layout, fitted, depth), gradients_for(task.y, loss)
    router, scores = router_for(rows, len(grower.tree.step)), np.full(rows, task.prior)
    for_sample, for_ties = trained if fitted < trained else 0, min(2**depth, fitted)
    for rounds in sizes:
        block, draws = np.empty((rounds, rows)), task.rng.random((rounds, for_sample + for_ties))
        nodes = _add_trees(grower, router, layout, gradients, draws, for_sample, learning_rate, scores, block)
        if task.records:
            task.record(grower.tree.first(nodes), np.sort(grower.rows), loss)
        yield block


@kernel
def _add_trees(
    grower: Grower,
    router: Router,
    layout: Layout,
    gradients: Gradients,
    draws: np.ndarray,
    for_sample: int,
    rate: float,
    scores: np.ndarray,
    block: np.ndarray,
) -> np.int64:
    """Fills `block` with the scores after each further tree, and counts the last tree's nodes."""
    nodes = np.int64(0)
    for t in range(len(block)):
        sample(draws[t, :for_sample], grower.rows)
        nodes = grow(grower, layout, gradients, scores, draws[t, for_sample:], rate)
        route(grower.tree, nodes, layout.columns, router)
        for row in range(len(scores)):
            block[t, row] = scores[row] = scores[row] + grower.tree.step[router.leaves[row]]
    return nodes


@kernel
def sample(draws: np.ndarray, chosen: np.ndarray) -> None:
    """Fills `chosen` with a random choice of the rows that have a draw, or with no draws, the first rows.

    This is Knuth's selection sampling, which keeps rows in order.
    """
    taken = 0
    for row in range(len(draws)):
        if draws[row] * (len(draws) - row) < len(chosen) - taken:
            chosen[taken] = row
            taken += 1
    for place in range(len(chosen) - taken):
        chosen[place] = place
