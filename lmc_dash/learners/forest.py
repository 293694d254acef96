"""A random forest as scikit-learn defines it, compiled. A tree is dropped once it has voted.

Each tree is grown in full on a bootstrap sample, by Gini impurity, trying the square root of the features at
each node.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lmc_dash.compiler import ONE, for_kernel, kernel, lowest_bit
from lmc_dash.learners.scores import LEAST_VOTE, half_log_odds
from lmc_dash.learners.task import Record, Task
from lmc_dash.learners.trees import (
    LEAF,
    Router,
    Tree,
    add_split,
    columns_of,
    empty_tree,
    partition,
    route,
    router_for,
)

NO_SPLIT = -1.0


class Grower(NamedTuple):
    """A forest's latest tree, and room to grow it in."""

    tree: Tree
    counts: np.ndarray  # nodes x classes: the weight of each class
    spans: np.ndarray  # nodes x 2: each node's part of `rows`
    stack: np.ndarray  # the nodes that wait to be grown
    labels: np.ndarray
    weights: np.ndarray  # how often each training row was drawn
    rows: np.ndarray  # those that were, with each node's together
    spare: np.ndarray
    features: np.ndarray  # shuffled further at each node
    histogram: np.ndarray  # codes x classes; all 0 between searches
    occupied: np.ndarray  # a flag for each code that the histogram holds, in groups of 64
    left: np.ndarray  # the weight of each class on the left of a cut


def grower_for(columns: np.ndarray, y: np.ndarray, classes: int) -> Grower:
    nodes, codes = 2 * len(y), int(columns.max()) + 1
    return Grower(
        empty_tree(nodes),
        np.empty((nodes, classes), np.int32),
        np.empty((nodes, 2), np.int32),
        np.empty(len(y), np.int64),
        for_kernel(y, np.uint8),
        np.empty(len(y), np.int32),
        np.empty(len(y), np.uint32),
        np.empty(len(y), np.uint32),
        np.arange(len(columns)),
        np.zeros((codes, classes), np.int32),
        np.zeros((codes // 64 + 1, 64), np.uint8),
        np.empty(classes, np.int64),
    )


def vote(task: Task, rounds: int) -> Iterator[np.ndarray]:
    """Scores a row by the half log-odds of its mean vote."""
    columns = columns_of(task.codes)
    grower = grower_for(columns, task.y, task.classes)
    router = router_for(len(task.codes), len(grower.spans))
    # Of two classes, only the positive one's votes are counted.
    votes, trees = np.zeros((1 if task.classes == 2 else task.classes, len(task.codes))), 0
    for size in task.block_sizes(rounds):
        shares = np.empty((size, *votes.shape))
        nodes = _add_trees(grower, router, columns, task.rng, trees, votes, shares)
        trees += size
        for score, records in enumerate(task.records or (), start=-len(votes)):
            counts, fitted = grower.counts[:nodes], np.repeat(np.arange(len(task.y)), grower.weights)
            tree = grower.tree.first(nodes)._replace(step=counts[:, score] / counts.sum(axis=1))
            records.append(Record(tree, fitted, loss=None, initial=0.0))
        yield half_log_odds(shares.ravel(), "probability", LEAST_VOTE).reshape(size, *task.score_shape)


@kernel
def _add_trees(
    grower: Grower,
    router: Router,
    columns: np.ndarray,
    rng: np.random.Generator,
    trees: int,
    votes: np.ndarray,
    shares: np.ndarray,
) -> np.int64:
    """Fills `shares` with the mean votes after each further tree, and counts the last tree's nodes."""
    nodes, step = np.int64(0), grower.tree.step
    for t in range(len(shares)):
        nodes = _grow(grower, columns, _bootstrap(grower, rng), rng)
        route(grower.tree, nodes, columns, router)
        for score in range(len(votes)):
            for node in range(nodes):
                step[node] = grower.counts[node, score - len(votes)] / grower.tree.rows[node]
            for row in range(votes.shape[1]):
                votes[score, row] += step[router.leaves[row]]
                shares[t, score, row] = votes[score, row] / (trees + t + 1)
    return nodes


@kernel
def _bootstrap(grower: Grower, rng: np.random.Generator) -> int:
    """Draws as many rows as there are, with replacement. Lists the different ones, and counts them."""
    weights, drawn = grower.weights, 0
    for row in range(len(weights)):
        weights[row] = 0
    for _ in range(len(weights)):
        weights[int(rng.random() * len(weights))] += 1
    for row in range(len(weights)):
        grower.rows[drawn] = row
        drawn += weights[row] > 0
    return drawn


@kernel
def _grow(grower: Grower, columns: np.ndarray, drawn: int, rng: np.random.Generator) -> np.int64:
    spans, stack = grower.spans, grower.stack
    spans[0, 0], spans[0, 1], stack[0] = 0, drawn, 0
    nodes = waiting = np.int64(1)
    while waiting:
        waiting -= 1
        node = stack[waiting]
        start, stop = spans[node, 0], spans[node, 1]
        rows, feature, cut = grower.rows[start:stop], LEAF, 0
        if _count_classes(grower, node, rows) > 1:
            feature, cut = _best_split(grower, columns, node, rows, rng)
        if feature == LEAF:
            grower.tree.feature[node] = LEAF
            continue
        lefts, threshold = partition(rows, columns[feature], cut, grower.spare)
        add_split(grower.tree, node, nodes, feature, threshold)
        spans[nodes, 0], spans[nodes + 1, 1] = start, stop
        spans[nodes, 1] = spans[nodes + 1, 0] = start + lefts
        stack[waiting], stack[waiting + 1] = nodes, nodes + 1
        nodes, waiting = nodes + 2, waiting + 2
    return nodes


@kernel
def _count_classes(grower: Grower, node: int, rows: np.ndarray) -> int:
    """Weighs a node and each of its classes, and says how many classes it holds."""
    counts = grower.counts[node]
    for label in range(len(counts)):
        counts[label] = 0
    for row in rows:
        counts[grower.labels[row]] += grower.weights[row]
    total = present = 0
    for count in counts:
        total, present = total + count, present + (count > 0)
    grower.tree.rows[node] = total
    return present


@kernel
def _best_split(
    grower: Grower, columns: np.ndarray, node: int, rows: np.ndarray, rng: np.random.Generator
) -> tuple[np.int64, np.int64]:
    """The best feature and cut of a random few. While all of those are constant, it tries more."""
    features, best, most = grower.features, (np.int64(LEAF), np.int64(0)), NO_SPLIT
    for tried in range(len(features)):
        if tried >= int(math.sqrt(len(features))) and most > NO_SPLIT:
            break
        pick = tried + int(rng.random() * (len(features) - tried))
        features[tried], features[pick] = features[pick], features[tried]
        purity, cut = best_cut(grower, columns[features[tried]], node, rows)
        if purity > most:
            best, most = (features[tried], cut), purity
    return best


@kernel
def best_cut(grower: Grower, column: np.ndarray, node: int, rows: np.ndarray) -> tuple[float, int]:
    """The greatest purity that a cut of this feature gives, or NO_SPLIT, and the lowest cut that gives it.

    Purity is the node's weight less the weighted Gini impurities of its two sides.
    """
    histogram, occupied, left, counts = grower.histogram, grower.occupied, grower.left, grower.counts[node]
    if column[rows[0]] == column[rows[-1]]:  # then most rows probably have that code
        rows = grower.spare[: _count_in_bulk(grower, column, counts, rows)]
        if not len(rows):
            return NO_SPLIT, 0
    for place in range(len(rows)):
        row = rows[place]
        code = np.uint64(column[row])
        histogram[code, grower.labels[row]] += grower.weights[row]
        occupied.flat[code] = 1
    for label in range(len(left)):
        left[label] = 0
    most, best, total = NO_SPLIT, 0, grower.tree.rows[node]
    # A small node has few of the codes, so only those are visited, and cleared on the way.
    for word in range(len(occupied)):
        bits = _take_bits(occupied[word])
        while bits:
            cut = 64 * word + int(np.int64(lowest_bit(bits)))
            bits &= bits - ONE
            lefts = left_squares = right_squares = 0
            for label in range(len(left)):
                count = left[label] + histogram[np.uint64(cut), label]
                left[label], histogram[np.uint64(cut), label] = count, 0
                lefts += count
                left_squares += count * count
                right_squares += (counts[label] - count) * (counts[label] - count)
            purity = left_squares / lefts + right_squares / (total - lefts) if lefts < total else NO_SPLIT
            if purity > most:
                most, best = purity, cut
    return most, best


@kernel
def _count_in_bulk(grower: Grower, column: np.ndarray, counts: np.ndarray, rows: np.ndarray) -> int:
    """Lists in `grower.spare` the rows whose code is not the first row's, and counts them.

    If there are any, it enters that code's weights, as what they leave of `counts`. Added row by row, each
    addition would wait for the one before.
    """
    code, others = np.uint64(column[rows[0]]), np.uint64(0)
    for place in range(len(rows)):
        grower.spare[others] = row = rows[place]
        others += np.uint64(column[row] != code)
    if others:
        grower.occupied.flat[code] = 1
        for label in range(len(counts)):
            grower.histogram[code, label] = counts[label]
        for row in grower.spare[:others]:
            grower.histogram[code, grower.labels[row]] -= grower.weights[row]
    return int(np.int64(others))


@kernel
def _take_bits(flags: np.ndarray) -> np.uint64:
    """Up to 64 flags as the bits of one word. It clears them."""
    bits = np.uint64(0)
    for place in range(len(flags)):
        bits |= np.uint64(flags[place]) << np.uint64(place)
        flags[place] = 0
    return bits
