"""A run again, with its trees: what each round added, and which rows it aimed at."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from lmc_dash.learners.task import Fit, Record, Task
from lmc_dash.learners.trees import LEAF, Tree


@dataclass(frozen=True, eq=False)
class GrownTree:
    tree: Tree  # in a forest, a leaf's `step` is its vote: the share of its rows in the class
    # The training rows that it learnt from, with repeats in a forest. XGBoost and LightGBM do not tell which
    # a subsample holds: it is None then, and `tree.rows` counts all training rows.
    fitted: np.ndarray | None
    weights: np.ndarray  # each training row's share of the gradients' sizes, or of a forest's draws
    log10_total: float | None  # of those sizes, which soon fall below the least float; None in a forest


@dataclass(frozen=True, eq=False)
class Round:
    before: np.ndarray  # half log-odds, of `Task.score_shape`
    after: np.ndarray
    # One for each of a row's scores, and None where the model added no tree. Empty if it shows no trees.
    trees: tuple[GrownTree | None, ...]


def replay(task: Task, fit: Callable[[Task], Fit]) -> Iterator[Round]:
    labels = [task.y == 1] if task.classes == 2 else [task.y == k for k in range(task.classes)]
    records: list[list[Record]] = [[] for _ in labels]
    before, has_trees = None, False
    for after in (scores for block in fit(replace(task, records=records)) for scores in block):
        latest = [each.pop() if each else None for each in records]
        has_trees |= any(latest)
        if before is None:
            initial = np.array([record.initial if record else 0.0 for record in latest])
            before = np.repeat(initial, len(task.codes)).reshape(task.score_shape)
        trees = [
            _grown(record, task.codes[: len(y)], y, scores[: len(y)]) if record else None
            for record, y, scores in zip(latest, labels, np.atleast_2d(before), strict=True)
        ]
        yield Round(before, after, tuple(trees) if has_trees else ())
        before = after


def _grown(record: Record, codes: np.ndarray, y: np.ndarray, before: np.ndarray) -> GrownTree:
    tree, fitted = record.tree, record.fitted
    tree.rows[:] = np.bincount(
        tree.leaves(codes)[slice(None) if fitted is None else fitted], None, len(tree.rows)
    )
    for node in np.flatnonzero(tree.feature != LEAF)[::-1]:
        tree.rows[node], tree.step[node] = tree.rows[tree.left[node]] + tree.rows[tree.right[node]], 0
    if record.loss is None:
        assert fitted is not None
        return GrownTree(tree, fitted, np.bincount(fitted, minlength=len(y)) / len(fitted), None)
    margins = np.where(y, before, -before)
    # The sizes are exp(-margin) under exponential loss, and 1 / (1 + exp(2 * margin)) under log loss.
    log_sizes = -margins if record.loss == "exponential" else -np.logaddexp(0, 2 * margins)
    sizes = np.exp(log_sizes - log_sizes.max())
    log_total = log_sizes.max() + np.log(sizes.sum())
    return GrownTree(tree, fitted, sizes / sizes.sum(), float(log_total / np.log(10)))
