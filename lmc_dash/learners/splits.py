"""The search for a node's least-squares split."""

from typing import NamedTuple

import numpy as np

from lmc_dash.compiler import kernel
from lmc_dash.learners.gradients import Gradients
from lmc_dash.learners.table import Table

NO_SPLIT = -1


class Search(NamedTuple):
    """Room to work in."""

    sides: np.ndarray  # for each candidate cut, the tally of one of its sides
    gains: np.ndarray
    tied: np.ndarray  # the best candidates, one a feature


def search_for(table: Table) -> Search:
    slots = len(table.cut)
    return Search(
        np.empty(slots, np.int64), np.empty(slots, np.int64), np.empty(len(table.columns), np.int64)
    )


@kernel
def add_rows(histogram: np.ndarray, table: Table, tallies: np.ndarray, rows: np.ndarray, sign: int) -> None:
    entries = table.entries
    for row in rows:
        tally = sign * tallies[row]
        for entry in range(table.first_entry[row], table.first_entry[row + np.uint32(1)]):
            histogram[entries[entry]] += tally


@kernel
def accumulate(histogram: np.ndarray, table: Table, sides: np.ndarray) -> None:
    """Tallies each cut's outer side, from both ends of each feature towards its commonest code."""
    for feature in range(len(table.turn)):
        start, turn, stop = table.first_slot[feature], table.turn[feature], table.first_slot[feature + 1]
        side = 0
        for slot in range(start, turn):
            side += histogram[np.uint64(slot)]
            sides[np.uint64(slot)] = side
        side = 0
        for slot in range(np.int64(stop) - 1, np.int64(turn) - 1, -1):
            side += histogram[np.uint64(slot)]
            sides[np.uint64(slot)] = side


@kernel
def rate(sides: np.ndarray, total: int, count_bits: int, gains: np.ndarray) -> int:
    """Sets each cut's gain, or a negative number if a side is empty, and returns the greatest.

    A gain is kept as the bits of its float. They sort the same way, and their maximum vectorises.
    """
    mask = (1 << count_bits) - 1
    best = NO_SPLIT
    for cut in range(len(sides)):
        one, other = sides[cut], total - sides[cut]
        ones, others = np.float64(one & mask), np.float64(other & mask)
        contrast = np.float64(one & ~mask) * others - np.float64(other & ~mask) * ones
        gain = np.float64(contrast * contrast / (ones * others)).view(np.int64)
        gains[cut] = gain if ones * others > 0 else NO_SPLIT
        best = max(best, gains[cut])
    return best


@kernel
def split_histogram(
    histogram: np.ndarray, table: Table, gradients: Gradients, total: int, draw: float, search: Search
) -> tuple[int, int]:
    """The best feature and the highest code that goes left. `draw`, in [0, 1), picks among tied features."""
    accumulate(histogram, table, search.sides)
    best = rate(search.sides, total, gradients.count_bits, search.gains)
    if best == NO_SPLIT:
        return NO_SPLIT, 0
    ties, last = 0, -1
    for slot in range(len(histogram)):
        if search.gains[slot] == best and table.feature[slot] != last:
            search.tied[ties], last = slot, table.feature[slot]
            ties += 1
    slot = search.tied[int(draw * ties)]
    return np.int64(table.feature[slot]), np.int64(table.cut[slot])
