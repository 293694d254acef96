"""One regression tree, grown depth first. It is never stored: every row follows it down as it grows."""

from typing import Any, NamedTuple

import numpy as np

from lmc_dash.compiler import kernel
from lmc_dash.learners.gradients import LIGHT, Gradients, add_up, agree, newton_step, weigh
from lmc_dash.learners.memo import ROOT, Memo, children, empty_memo, forget, knows, recall, remember
from lmc_dash.learners.splits import Search, add_rows, best_splits, search_for
from lmc_dash.learners.table import LANES, Table

NODE = np.dtype(
    [
        ("start", np.int64),  # its part of Tree.fitted
        ("stop", np.int64),
        ("carried_start", np.int64),  # its part of Tree.carried
        ("carried_stop", np.int64),
        ("levels_left", np.int64),
        ("name", np.int64),  # in the memo
        ("tally", np.int64),
        ("mass", np.int64),
        ("agreed", np.bool_),  # its rows all want the same step
        ("counted", np.bool_),  # its histogram is ready
    ],
    align=True,
)


class Tree(NamedTuple):
    fitted: np.ndarray  # the rows that it learns from
    carried: np.ndarray  # the rows that it only scores
    spare: np.ndarray
    stack: np.ndarray  # the nodes that wait to be grown
    histograms: np.ndarray  # one for each place on the stack
    search: Search
    memo: Memo


def tree_for(table: Table, fitted: int, depth: int) -> Tree:
    rows = table.columns.shape[1]
    return Tree(
        np.empty(fitted, np.uint32),
        np.empty(rows - fitted, np.uint32),
        np.empty(rows, np.uint32),
        np.zeros(depth + 1, NODE),
        np.empty((depth + 1, len(table.cut) + LANES), np.int64),
        search_for(table),
        empty_memo(),
    )


@kernel
def grow(
    tree: Tree, table: Table, gradients: Gradients, draws: np.ndarray, shrinkage: float, scores: np.ndarray
) -> None:
    """Fits a tree to the gradients of `scores`, and adds it to them. Each split uses one of the `draws`."""
    root = tree.stack[0]
    root.start, root.stop, root.carried_start, root.carried_stop = 0, len(tree.fitted), 0, len(tree.carried)
    root.levels_left, root.name, root.mass, root.agreed = len(tree.stack) - 1, ROOT, 0, False
    if knows(tree.memo, root.name):
        root.tally, root.mass = add_up(gradients, tree.fitted)
        root.counted = False
    # Whether this tree will leave the gradients as they are, so that the memo stays true.
    steady = not gradients.log_loss and len(tree.fitted) == len(gradients.signs)
    top = splits = np.int64(0)  # a literal would compile each callee twice
    while top >= 0:
        node = tree.stack[top]
        rows = tree.fitted[node.start : node.stop]
        if node.mass < LIGHT and not node.agreed:
            node.tally, node.mass = weigh(gradients, scores, rows)
            node.counted = False
            steady &= splits == 0  # or its rows now have a scale of their own
        slots = tree.search.best[: _choices(tree, top, table, gradients)]
        if len(slots):
            small, tie = tree.stack[top + 1], int(draws[splits] * len(slots))
            feature, cut = table.feature[slots[tie]], np.int64(table.cut[slots[tie]])
            _divide(tree, node, small, table.columns[feature], cut)
            node.name, small.name = children(tree.memo, node.name, tie)
            _inherit(tree, top, table, gradients)
            top += 1
            splits += 1
        else:
            step = shrinkage * newton_step(gradients, rows, node.agreed)
            _add_step(scores, rows, step)
            _add_step(scores, tree.carried[node.carried_start : node.carried_stop], step)
            steady &= node.agreed
            top -= 1
    if not steady:
        forget(tree.memo)


@kernel
def _choices(tree: Tree, top: int, table: Table, gradients: Gradients) -> int:
    """Lists the top node's best splits as `best_splits` does. A leaf has none."""
    node, histogram = tree.stack[top], tree.histograms[top]
    if node.agreed or not node.levels_left:
        return 0
    if knows(tree.memo, node.name):
        return recall(tree.memo, node.name, tree.search.best)
    if not node.counted:
        _count(histogram, table, gradients.tallies, tree.fitted[node.start : node.stop])
        node.counted = True
    ties = best_splits(histogram, table, node.tally, gradients.count_bits, tree.search)
    remember(tree.memo, node.name, tree.search.best[:ties])
    return ties


@kernel
def _add_step(scores: np.ndarray, rows: np.ndarray, step: float) -> None:
    for place in range(len(rows)):
        scores[rows[place]] += step


@kernel
def partition(rows: np.ndarray, column: np.ndarray, cut: int, spare: np.ndarray) -> int:
    """Moves the rows with codes up to `cut` to the front, keeping their order, and returns their number."""
    lefts = 0
    for place in range(len(rows)):
        row = rows[place]
        goes_left = column[row] <= cut
        # Writing to both sides is cheaper than a branch that cannot be predicted.
        rows[np.uint64(lefts)] = spare[np.uint64(place - lefts)] = row
        lefts += goes_left
    rights = rows[lefts:]
    for place in range(len(rights)):
        rights[place] = spare[place]
    return lefts


@kernel
def midway(left: np.ndarray, right: np.ndarray, column: np.ndarray, cut: int) -> int:
    """The highest code that is not past the middle of the gap between the two sides."""
    below, above = -1, 2**31
    for row in left:
        below = max(below, column[row])
        if below == cut:
            break
    for row in right:
        above = min(above, column[row])
        if above == cut + 1:
            break
    return (below + above) // 2


@kernel
def _divide(tree: Tree, node: Any, small: Any, column: np.ndarray, cut: int) -> None:
    """Moves the smaller side of the cut from `node` to `small`."""
    rows, carried = tree.fitted[node.start : node.stop], tree.carried[node.carried_start : node.carried_stop]
    lefts = partition(rows, column, cut, tree.spare)
    carried_lefts = partition(carried, column, midway(rows[:lefts], rows[lefts:], column, cut), tree.spare)
    small.start, small.stop = node.start, node.stop
    small.carried_start, small.carried_stop = node.carried_start, node.carried_stop
    left, right = (small, node) if 2 * lefts <= len(rows) else (node, small)
    left.stop = right.start = node.start + lefts
    left.carried_stop = right.carried_start = node.carried_start + carried_lefts
    small.levels_left = node.levels_left = node.levels_left - 1


@kernel
def _inherit(tree: Tree, top: int, table: Table, gradients: Gradients) -> None:
    """Counts the smaller child of a split. The larger one is what that leaves of their parent."""
    large, small = tree.stack[top], tree.stack[top + 1]
    rows = tree.fitted[small.start : small.stop]
    small.tally, small.mass = add_up(gradients, rows)
    large.tally, large.mass = large.tally - small.tally, large.mass - small.mass
    small.agreed, large.agreed = (
        agree(gradients, rows),
        agree(gradients, tree.fitted[large.start : large.stop]),
    )
    large.counted = large.counted and _needs_histogram(large)
    small.counted = large.counted and _needs_histogram(small)
    histogram, part = tree.histograms[top], tree.histograms[top + 1]
    if small.counted:
        _count(part, table, gradients.tallies, rows)
        for slot in range(len(histogram)):
            histogram[slot] -= part[slot]
    elif large.counted:
        add_rows(histogram, table, gradients.tallies, rows, np.int64(-1))


@kernel
def _needs_histogram(node: Any) -> bool:
    return node.levels_left > 0 and not node.agreed and node.mass >= LIGHT


@kernel
def _count(histogram: np.ndarray, table: Table, tallies: np.ndarray, rows: np.ndarray) -> None:
    for slot in range(len(histogram)):
        histogram[slot] = 0
    add_rows(histogram, table, tallies, rows, np.int64(1))
