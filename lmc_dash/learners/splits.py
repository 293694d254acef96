"""The search for a node's least-squares splits."""

from typing import NamedTuple

import numpy as np

from lmc_dash.compiler import kernel, prefetch
from lmc_dash.learners.layout import LANES, Layout

NO_GAIN = -1
CHUNK = 128  # slots; only a chunk that holds the greatest gain is searched for it


class Search(NamedTuple):
    """Room to work in."""

    gains: np.ndarray
    peaks: np.ndarray  # the greatest gain of each chunk
    best: np.ndarray  # the slots of the best splits


def search_for(layout: Layout) -> Search:
    slots = len(layout.cut)
    return Search(*(np.empty(size, np.int64) for size in (slots, -(-slots // CHUNK), len(layout.columns))))


@kernel
def add_rows(histogram: np.ndarray, layout: Layout, tallies: np.ndarray, rows: np.ndarray, sign: int) -> None:
    if len(layout.entries):
        _add_entries(histogram, layout.first_entry, layout.entries, tallies, rows, sign)
    else:
        _add_entries(histogram, layout.first_entry, layout.short_entries, tallies, rows, sign)


@kernel
def _add_entries(
    histogram: np.ndarray,
    first_entry: np.ndarray,
    entries: np.ndarray,
    tallies: np.ndarray,
    rows: np.ndarray,
    sign: int,
) -> None:
    for place in range(len(rows)):
        row = rows[place]
        # A node's rows are scattered, so the processor cannot guess which it will read next.
        soon = first_entry[rows[np.uint64(min(place + 8, len(rows) - 1))]]
        prefetch(entries, soon)
        prefetch(entries, soon + np.uint64(32))
        tally = sign * tallies[row]
        entry, stop = first_entry[row], first_entry[row + np.uint32(1)]
        while entry < stop:
            for lane in range(LANES):
                histogram[entries[entry + np.uint64(lane)]] += tally
            entry += np.uint64(LANES)


@kernel
def best_splits(histogram: np.ndarray, layout: Layout, total: int, count_bits: int, search: Search) -> int:
    """Lists the slots of greatest gain in `search.best`, and counts them: 0 if no cut parts the rows.

    Features tie, but cuts within a feature do not: the lowest wins.
    """
    _accumulate(histogram, layout.first_slot, search.gains)
    most = NO_GAIN
    for chunk in range(len(search.peaks)):
        search.peaks[chunk] = _rate(search.gains[chunk * CHUNK : (chunk + 1) * CHUNK], total, count_bits)
        most = max(most, search.peaks[chunk])
    if most == NO_GAIN:
        return 0
    best, found = search.best, 0
    for chunk in range(len(search.peaks)):
        if search.peaks[chunk] < most:
            continue
        for slot in range(chunk * CHUNK, min((chunk + 1) * CHUNK, len(search.gains))):
            if search.gains[np.uint64(slot)] == most:
                if not found or layout.feature[slot] != layout.feature[best[found - 1]]:
                    best[found] = slot
                    found += 1
                elif layout.cut[slot] < layout.cut[best[found - 1]]:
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
        bits = int(np.float64(contrast * contrast / (ones * others)).view(np.int64))
        sides[cut] = gain = bits if ones * others > 0 else NO_GAIN
        most = max(most, gain)
    return most
