"""The search for a node's least-squares splits."""

from typing import NamedTuple

import numpy as np

from lmc_dash.compiler import ONE, kernel, lowest_bit, prefetch
from lmc_dash.learners.layout import Layout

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
    # With a constant width, the loop over a word's entries is unrolled.
    if layout.entry_bits == 16:
        _add_words(histogram, layout, tallies, rows, sign, np.uint64(16))
    else:
        _add_words(histogram, layout, tallies, rows, sign, np.uint64(32))


@kernel
def _add_words(
    histogram: np.ndarray, layout: Layout, tallies: np.ndarray, rows: np.ndarray, sign: int, bits: int
) -> None:
    first_word, words, mask = layout.first_word, layout.words, (ONE << bits) - ONE
    for place in range(len(rows)):
        row = rows[place]
        # A node's rows are scattered, so the processor cannot guess which it will read next.
        soon = first_word[rows[np.uint64(min(place + 8, len(rows) - 1))]]
        prefetch(words, soon)
        prefetch(words, soon + np.uint64(8))
        tally = sign * tallies[row]
        at, stop = first_word[row], first_word[row + np.uint32(1)]
        while at < stop:
            word = words[at]
            for _ in range(np.uint64(64) // bits):
                histogram[word & mask] += tally
                word >>= bits
            at += ONE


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
    for start in range(0, len(search.gains), 64):
        if search.peaks[start // CHUNK] < most:
            continue
        ties = _equal_to(most, search.gains[start : start + 64], histogram[start:])
        while ties:
            slot = start + np.int64(lowest_bit(ties))
            ties &= ties - ONE
            if not found or layout.feature[slot] != layout.feature[best[found - 1]]:
                best[found] = slot
                found += 1
            elif layout.cut[slot] < layout.cut[best[found - 1]]:
                best[found - 1] = slot
    return found


@kernel
def _equal_to(most: int, gains: np.ndarray, histogram: np.ndarray) -> np.uint64:
    """A bit for each of up to 64 slots with that gain. An empty slot only repeats the cut before it."""
    bits = np.uint64(0)
    for slot in range(len(gains)):
        bits |= np.uint64((gains[slot] == most) & (histogram[slot] != 0)) << np.uint64(slot)
    return bits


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
