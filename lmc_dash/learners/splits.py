"""The search for a node's least-squares splits."""

from typing import NamedTuple

import numpy as np

from lmc_dash.compiler import kernel
from lmc_dash.learners.table import LANES, Table

NO_GAIN = -1
CHUNK = 128  # gains are searched for the best this many at a time, with vector instructions


class Search(NamedTuple):
    """Room to work in."""

    gains: np.ndarray
    best: np.ndarray  # the slots of the best splits


def search_for(table: Table) -> Search:
    return Search(np.empty(len(table.cut), np.int64), np.empty(len(table.columns), np.int64))


@kernel
def add_rows(histogram: np.ndarray, table: Table, tallies: np.ndarray, rows: np.ndarray, sign: int) -> None:
    for place in range(len(rows)):
        row = rows[place]
        tally = sign * tallies[row]
        entry, stop = table.first_entry[row], table.first_entry[row + np.uint32(1)]
        while entry < stop:
            for lane in range(LANES):
                histogram[table.entries[entry + np.uint64(lane)]] += tally
            entry += np.uint64(LANES)


@kernel
def best_splits(histogram: np.ndarray, table: Table, total: int, count_bits: int, search: Search) -> int:
    """Lists the slots of greatest gain in `search.best`, and returns their number: 0 if no cut parts the rows.

    Features tie, but cuts within a feature do not: the lowest wins.
    """
    _accumulate(histogram, table.first_slot, search.gains)
    most = _rate(search.gains, total, count_bits)
    if most == NO_GAIN:
        return 0
    best, found = search.best, 0
    for start in range(0, len(search.gains), CHUNK):
        gains = search.gains[start : start + CHUNK]
        if not _holds(gains, most):
            continue
        for place in range(len(gains)):
            if gains[place] == most:
                slot = start + place
                if not found or table.feature[slot] != table.feature[best[found - 1]]:
                    best[found] = slot
                    found += 1
                elif table.cut[slot] < table.cut[best[found - 1]]:
                    best[found - 1] = slot
    return found


@kernel
def _accumulate(histogram: np.ndarray, first_slot: np.ndarray, sides: np.ndarray) -> None:
    for run in range(len(first_slot) - 1):
        side, slot, stop = 0, first_slot[run], first_slot[run + 1]
        while slot < stop:
            side += histogram[slot]
            sides[slot] = side
            slot += np.uint64(1)


@kernel
def _rate(sides: np.ndarray, total: int, count_bits: int) -> int:
    """Replaces the tally of one side of each cut with the cut's gain, and returns the greatest.

    A gain is kept as the bits of its float. They sort the same way, and their maximum vectorises.
    """
    mask = (1 << count_bits) - 1
    most = NO_GAIN
    for cut in range(len(sides)):
        one, other = sides[cut], total - sides[cut]
        ones, others = np.float64(one & mask), np.float64(other & mask)
        contrast = np.float64(one & ~mask) * others - np.float64(other & ~mask) * ones
        bits = np.float64(contrast * contrast / (ones * others)).view(np.int64)
        sides[cut] = gain = bits if ones * others > 0 else NO_GAIN
        most = max(most, gain)
    return most


@kernel
def _holds(gains: np.ndarray, most: int) -> bool:
    found = 0
    for place in range(len(gains)):
        found |= gains[place] == most
    return found != 0
