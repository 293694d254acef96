"""Grows one regression tree on the gradients, depth first."""

from typing import Any, NamedTuple

import numpy as np

from lmc_dash.compiler import kernel
from lmc_dash.learners.gradients import LIGHT, Gradients, add_up, agree, newton_step, weigh
from lmc_dash.learners.layout import IDLE_SLOTS, Layout
from lmc_dash.learners.memo import ROOT, Memo, children, empty_memo, forget, knows, recall, remember
from lmc_dash.learners.splits import Search, add_rows, best_splits, search_for
from lmc_dash.learners.trees import LEAF, Tree, add_split, empty_tree, partition

NODE = np.dtype(
    [
        ("start", np.int64),  # its part of Grower.rows
        ("stop", np.int64),
        ("levels_left", np.int64),
        ("in_tree", np.int64),  # its number there
        ("in_memo", np.int64),
        ("tally", np.int64),
        ("abs_sum", np.int64),  # of its fixed-point gradients
        ("agreed", np.bool_),  # its rows all want the same step
        ("counted", np.bool_),  # its histogram is ready
    ],
    align=True,
)


class Grower(NamedTuple):
    tree: Tree  # the latest
    rows: np.ndarray  # the rows that it learns from, with those of each node together
    spare: np.ndarray
    stack: np.ndarray  # the nodes that wait to be grown
    histograms: np.ndarray  # one for each place on the stack
    search: Search
    memo: Memo


def grower_for(layout: Layout, rows: int, depth: int) -> Grower:
    return Grower(
        empty_tree(2 * min(2**depth, rows)),
        np.empty(rows, np.uint32),
        np.empty(rows, np.uint32),
        np.zeros(depth + 1, NODE),
        np.empty((depth + 1, len(layout.cut) + IDLE_SLOTS), np.int64),
        search_for(layout),
        empty_memo(),
    )


@kernel
def grow(
    grower: Grower, layout: Layout, gradients: Gradients, scores: np.ndarray, draws: np.ndarray, rate: float
) -> np.int64:
    """Fits `grower.tree` to the gradients of `scores`, and counts its nodes. Each split uses a draw."""
    tree, root = grower.tree, grower.stack[0]
    root.start, root.stop, root.levels_left = 0, len(grower.rows), len(grower.stack) - 1
    root.in_tree, root.in_memo, root.abs_sum, root.agreed = 0, ROOT, 0, False
    if knows(grower.memo, root.in_memo):
        root.tally, root.abs_sum = add_up(gradients, grower.rows)
        root.counted = False
    # Whether this tree will leave the gradients as they are, so that the memo stays true.
    steady = not gradients.log_loss and len(grower.rows) == len(gradients.signs)
    top = splits = np.int64(0)  # a literal would compile each callee twice
    while top >= 0:
        node = grower.stack[top]
        rows = grower.rows[node.start : node.stop]
        if node.abs_sum < LIGHT and not node.agreed:
            node.tally, node.abs_sum = weigh(gradients, scores, rows)
            node.counted = False
            steady &= splits == 0  # or its rows now have a scale of their own
        slots = grower.search.best[: _choices(grower, top, layout, gradients)]
        if len(slots):
            small, tie = grower.stack[top + 1], int(draws[splits] * len(slots))
            _divide(grower, node, small, layout, slots[tie], 2 * splits + 1)
            node.in_memo, small.in_memo = children(grower.memo, node.in_memo, tie)
            _inherit(grower, top, layout, gradients)
            top += 1
            splits += 1
        else:
            tree.feature[node.in_tree] = LEAF
            tree.step[node.in_tree] = rate * newton_step(gradients, rows, node.agreed)
            steady &= node.agreed
            top -= 1
    if not steady:
        forget(grower.memo)
    return 2 * splits + 1


@kernel
def _choices(grower: Grower, top: int, layout: Layout, gradients: Gradients) -> int:
    """Lists the top node's best splits as `best_splits` does. A leaf has none."""
    node, histogram = grower.stack[top], grower.histograms[top]
    if node.agreed or not node.levels_left:
        return 0
    if knows(grower.memo, node.in_memo):
        return recall(grower.memo, node.in_memo, grower.search.best)
    if not node.counted:
        _count(histogram, layout, gradients.tallies, grower.rows[node.start : node.stop])
        node.counted = True
    ties = best_splits(histogram, layout, node.tally, gradients.count_bits, grower.search)
    remember(grower.memo, node.in_memo, grower.search.best[:ties])
    return ties


@kernel
def _divide(grower: Grower, node: Any, small: Any, layout: Layout, slot: int, nodes: int) -> None:
    """Splits `node` at a slot's cut. Its smaller child goes to `small`, and the larger takes its place."""
    rows, feature = grower.rows[node.start : node.stop], np.int64(layout.feature[slot])
    lefts, threshold = partition(rows, layout.columns[feature], np.int64(layout.cut[slot]), grower.spare)
    add_split(grower.tree, node.in_tree, nodes, feature, threshold)
    small.start, small.stop = node.start, node.stop
    left, right = (small, node) if 2 * lefts <= len(rows) else (node, small)
    left.stop = right.start = node.start + lefts
    left.in_tree, right.in_tree = nodes, nodes + 1
    small.levels_left = node.levels_left = node.levels_left - 1


@kernel
def _inherit(grower: Grower, top: int, layout: Layout, gradients: Gradients) -> None:
    """Counts the smaller child of a split. The larger one is what that leaves of their parent."""
    large, small = grower.stack[top], grower.stack[top + 1]
    rows = grower.rows[small.start : small.stop]
    small.tally, small.abs_sum = add_up(gradients, rows)
    large.tally, large.abs_sum = large.tally - small.tally, large.abs_sum - small.abs_sum
    small.agreed, large.agreed = (
        agree(gradients, rows),
        agree(gradients, grower.rows[large.start : large.stop]),
    )
    large.counted = large.counted and _needs_histogram(large)
    small.counted = large.counted and _needs_histogram(small)
    histogram, part = grower.histograms[top], grower.histograms[top + 1]
    if small.counted:
        _count(part, layout, gradients.tallies, rows)
        for slot in range(len(histogram)):
            histogram[slot] -= part[slot]
    elif large.counted:
        add_rows(histogram, layout, gradients.tallies, rows, np.int64(-1))


@kernel
def _needs_histogram(node: Any) -> bool:
    return node.levels_left > 0 and not node.agreed and node.abs_sum >= LIGHT


@kernel
def _count(histogram: np.ndarray, layout: Layout, tallies: np.ndarray, rows: np.ndarray) -> None:
    for slot in range(len(histogram)):
        histogram[slot] = 0
    add_rows(histogram, layout, tallies, rows, np.int64(1))
