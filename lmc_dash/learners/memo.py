"""The splits found so far, for as long as the gradients stay the same.

Under exponential loss, a tree that gets every training row right shrinks all gradients alike. The next tree
then has the same best splits, and differs only in how it breaks their ties. So it need not search again.
"""

from typing import NamedTuple

import numpy as np

from lmc_dash.compiler import kernel

UNKNOWN = -1
ROOT = 0
ROOM = 2**15  # a full memo learns nothing more: that costs time, and changes no result


class Memo(NamedTuple):
    """A trie. Choice c leads to the nodes 2c + 1 and 2c + 2."""

    size: np.ndarray  # one number: how many choices there are
    slots: np.ndarray  # each choice's split
    first: np.ndarray  # each node's first choice, or UNKNOWN
    ties: np.ndarray  # each node's number of choices


def empty_memo() -> Memo:
    nodes = 2 * ROOM + 1
    memo = Memo(np.zeros(1, np.int64), np.empty(ROOM, np.int64), *np.empty((2, nodes), np.int32))
    forget(memo)
    return memo


@kernel
def forget(memo: Memo) -> None:
    memo.size[0], memo.first[ROOT] = 0, UNKNOWN


@kernel
def knows(memo: Memo, node: int) -> bool:
    return node != UNKNOWN and memo.first[node] != UNKNOWN


@kernel
def recall(memo: Memo, node: int, slots: np.ndarray) -> int:
    for tie in range(memo.ties[node]):
        slots[tie] = memo.slots[memo.first[node] + tie]
    return memo.ties[node]


@kernel
def remember(memo: Memo, node: int, slots: np.ndarray) -> None:
    first = memo.size[0]
    if node != UNKNOWN and first + len(slots) <= len(memo.slots):
        memo.first[node], memo.ties[node], memo.size[0] = first, len(slots), first + len(slots)
        for choice in range(first, first + len(slots)):
            memo.slots[choice] = slots[choice - first]
            memo.first[2 * choice + 1] = memo.first[2 * choice + 2] = UNKNOWN


@kernel
def children(memo: Memo, node: int, tie: int) -> tuple[int, int]:
    if not knows(memo, node):
        return UNKNOWN, UNKNOWN
    choice = memo.first[node] + tie
    return 2 * choice + 1, 2 * choice + 2
