"""A tree's top as a table for the browser, with the region of each node."""

from collections.abc import Callable

import numpy as np

from lmc_dash.learners.trees import LEAF, Tree

# Nodes are listed depth first, so a node's yes child is the next, and its descendants run up to `end`.
NODE_COLUMNS = ("question", "end", "rows", "leaves", "step", "left", "right", "bottom", "top")
NO_QUESTION = -1  # at a leaf, and where the table leaves out the rest of a branch
DEEPEST = 60


def node_table(
    tree: Tree, most: int, spans: tuple[int, int] | None, question: Callable[[int], int]
) -> tuple[list[list[float]], np.ndarray]:
    """As many whole levels as fit in `most` nodes, and the line that stands for each of the tree's nodes.

    With the `spans` of two features' codes, a node's region is given in shares of the axes.
    """
    owners = _owners(tree, most)
    leaves = np.bincount(owners[tree.feature == LEAF], minlength=len(owners))
    table: list[list[float]] = []
    lines = np.zeros(len(owners), np.int64)

    def add(node: int, region: list[float]) -> float:
        lines[node], count = len(table), int(leaves[node])
        line = [NO_QUESTION, 0, tree.rows[node], 0, tree.step[node], *region]
        table.append(line)
        if not count:
            line[0], yes, no = question(node), region.copy(), region.copy()
            if spans:
                feature = tree.feature[node]
                yes[2 * feature + 1] = no[2 * feature] = (tree.threshold[node] + 1) / spans[feature]
            count = int(add(tree.left[node], yes) + add(tree.right[node], no))
        line[1], line[3] = len(table), count
        return count

    add(0, [0, 1, 0, 1])
    return table, lines[owners]


def _owners(tree: Tree, most: int) -> np.ndarray:
    """For each node, itself if it is listed, and else its last ancestor that is."""
    owners = np.arange(len(tree.feature))
    if len(owners) <= min(most, 2 * DEEPEST):
        return owners
    level, listed, depth = np.zeros(1, np.int64), 1, 0
    while len(parents := level[tree.feature[level] != LEAF]):
        level = np.concatenate([tree.left[parents], tree.right[parents]])
        listed, depth = listed + len(level), depth + 1
        if listed > most or depth > DEEPEST:
            owners[level] = np.tile(owners[parents], 2)
    return owners
