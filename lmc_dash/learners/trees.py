"""A tree as plain arrays, and the way of rows through it. Every score of our own learners comes from here."""

from typing import NamedTuple

import numpy as np

from lmc_dash.compiler import for_kernel, kernel

LEAF = -1
# Up to this many nodes, it is quicker to put each question to every row than to move the rows about.
SMALL_TREE = 255
SWEPT_ROWS = 2**15  # at a time, so that they stay in the processor's cache


class Tree(NamedTuple):
    """One entry a node. The root is 0, and children come after their parent."""

    feature: np.ndarray  # LEAF at a leaf
    threshold: np.ndarray  # codes up to this one go left
    left: np.ndarray
    right: np.ndarray
    rows: np.ndarray  # how many of the rows that it was fitted on come here
    step: np.ndarray  # what a leaf adds to the score

    def leaves(self, codes: np.ndarray) -> np.ndarray:
        """The leaf that each row of `codes` ends in."""
        router = router_for(len(codes), len(self.feature))
        route(self, len(self.feature), columns_of(codes), router)
        return router.leaves

    def first(self, nodes: int) -> "Tree":
        """A copy of the part that is in use."""
        return Tree(*(array[:nodes].copy() for array in self))


def empty_tree(nodes: int) -> Tree:
    feature, threshold, left, right, rows = np.zeros((5, nodes), np.int32)
    return Tree(feature, threshold, left, right, rows, np.zeros(nodes))


def columns_of(codes: np.ndarray) -> np.ndarray:
    """Features x rows. Narrow codes stay in the cache; only an identifier needs wide ones, and a compile."""
    narrow = codes.dtype.itemsize <= 2 or codes.max() < 2**16
    return for_kernel(codes.T, np.uint16 if narrow else np.int32)


class Router(NamedTuple):
    """Room for `route` to work in."""

    leaves: np.ndarray  # its answer: each row's leaf
    places: np.ndarray  # in a small tree, the node that each of the swept rows has reached
    order: np.ndarray  # in a large tree, the rows, with those of each node together
    spare: np.ndarray
    spans: np.ndarray  # nodes x 2: each node's part of `order`


def router_for(rows: int, nodes: int) -> Router:
    leaves, order, spare = np.empty((3, rows), np.uint32)
    return Router(leaves, np.empty(SWEPT_ROWS, np.uint8), order, spare, np.empty((nodes, 2), np.int32))


@kernel
def add_split(tree: Tree, node: int, nodes: int, feature: int, threshold: int) -> None:
    """Gives `node` a question, and the next two nodes as its children."""
    tree.feature[node], tree.threshold[node] = feature, threshold
    tree.left[node], tree.right[node] = nodes, nodes + 1


@kernel
def route(tree: Tree, nodes: int, columns: np.ndarray, router: Router) -> None:
    """Finds every row's leaf."""
    if nodes > SMALL_TREE:
        _route_by_partition(tree, nodes, columns, router)
        return
    for start in range(0, columns.shape[1], SWEPT_ROWS):
        leaves = router.leaves[start : start + SWEPT_ROWS]
        places = router.places[: len(leaves)]
        for row in range(len(places)):
            places[row] = 0
        for node in range(nodes):
            if tree.feature[node] != LEAF:
                _sweep(places, columns[tree.feature[node]][start:], tree, node)
        for row in range(len(places)):
            leaves[row] = places[row]


@kernel
def _sweep(places: np.ndarray, column: np.ndarray, tree: Tree, node: int) -> None:
    """Moves the rows at `node` to its children. In narrow types, one instruction takes dozens of rows."""
    here, left, right = np.uint8(node), np.uint8(tree.left[node]), np.uint8(tree.right[node])
    threshold = column.dtype.type(tree.threshold[node])
    for row in range(len(places)):
        child = left if column[row] <= threshold else right
        places[row] = child if places[row] == here else places[row]


@kernel
def _route_by_partition(tree: Tree, nodes: int, columns: np.ndarray, router: Router) -> None:
    for row in range(len(router.order)):
        router.order[row] = row
    spans = router.spans
    spans[0, 0], spans[0, 1] = 0, len(router.order)
    for node in range(nodes):
        start, stop = spans[node, 0], spans[node, 1]
        rows, left, right = router.order[start:stop], tree.left[node], tree.right[node]
        if tree.feature[node] == LEAF:
            for row in rows:
                router.leaves[row] = node
        else:
            lefts, _ = partition(
                rows, columns[tree.feature[node]], np.int64(tree.threshold[node]), router.spare
            )
            spans[left, 0], spans[right, 1] = start, stop
            spans[left, 1] = spans[right, 0] = start + lefts


@kernel
def partition(rows: np.ndarray, column: np.ndarray, cut: int, spare: np.ndarray) -> tuple[int, int]:
    """Moves the rows with codes up to `cut` to the front, keeping their order.

    Returns their number, and a threshold: the highest code not past the middle of the gap between the sides.
    """
    lefts, below, above = 0, np.uint64(0), ~np.uint64(0)
    for place in range(len(rows)):
        row = rows[place]
        beyond = np.int64(column[row]) - (cut + 1)
        # Writing to both sides is cheaper than a branch that cannot be predicted.
        rows[np.uint64(lefts)] = spare[np.uint64(place - lefts)] = row
        lefts += int(beyond < 0)
        # Unsigned, the nearest code on the left is the greatest of all, and that on the right the least.
        below, above = max(below, np.uint64(beyond)), min(above, np.uint64(beyond))
    rights = rows[lefts:]
    for place in range(len(rights)):
        rights[place] = spare[place]
    return lefts, cut + 1 + int(np.int64(below) + np.int64(above)) // 2
