"""The codes, laid out for the booster.

A feature whose training rows take k codes has k - 1 cuts, and a histogram has one slot for each cut. A slot
collects the code next to its cut on the side away from the feature's commonest code. So the commonest code
has no slot and costs no time, which is all that sparse data needs. The slots come in two runs a feature, one
from each end towards the commonest code, and a running sum along a run gives each cut's outer side.
"""

from typing import NamedTuple

import numpy as np

from lmc_dash.compiler import kernel
from lmc_dash.learners.trees import columns_of

IDLE_SLOTS = 4  # after a histogram's last; they take the padding of a row's last word


class Layout(NamedTuple):
    columns: np.ndarray  # features x rows: the codes, training rows first
    feature: np.ndarray  # each slot's feature
    cut: np.ndarray  # the highest code on the left of each slot's cut
    first_slot: np.ndarray  # run r has the slots from first_slot[r] up to first_slot[r + 1]
    # The slots that the training rows add to: their entries. Reading them is what large data waits for, so
    # four share a word of 64 bits, or two where there are too many slots for that.
    words: np.ndarray
    entry_bits: int
    first_word: np.ndarray  # training row r has the words from first_word[r] up to first_word[r + 1]


def lay_out(codes: np.ndarray, trained: int) -> Layout:
    columns = columns_of(codes)
    first_code = np.zeros(len(columns) + 1, np.int64)
    np.cumsum(columns.max(axis=1) + np.int64(1), out=first_code[1:])
    slot_of_code, feature, cut = np.zeros((3, first_code[-1]), np.int32)
    first_slot, first_word = np.zeros(2 * len(columns) + 1, np.uint64), np.zeros(trained + 1, np.uint64)
    layout = Layout(columns, feature, cut, first_slot, np.empty(0, np.uint64), 0, first_word)
    slots, runs, entries = _assign_slots(layout, first_code, slot_of_code)
    bits = 16 if slots + IDLE_SLOTS <= 2**16 else 32
    words = np.empty(entries * bits // 64 + trained, np.uint64)
    layout = Layout(columns, feature[:slots], cut[:slots], first_slot[: runs + 1], words, bits, first_word)
    _list_entries(layout, first_code, slot_of_code)
    return layout


@kernel
def _assign_slots(layout: Layout, first_code: np.ndarray, slot_of_code: np.ndarray) -> tuple[int, int, int]:
    """Returns the numbers of slots, of runs and of entries."""
    slot = runs = entries = 0
    for feature in range(len(layout.columns)):
        # Each code's count, until its slot replaces it.
        cells = slot_of_code[first_code[feature] : first_code[feature + 1]]
        for row in range(len(layout.first_word) - 1):
            cells[np.uint32(layout.columns[feature, row])] += 1
        commonest = 0
        for code in range(len(cells)):
            if cells[code] > cells[commonest]:
                commonest = code
        for end, step in ((0, 1), (len(cells) - 1, -1)):
            for code in range(end, commonest, step):
                if cells[code]:
                    layout.feature[slot], layout.cut[slot] = feature, min(code, code + step)
                    entries += cells[code]
                    cells[code] = slot
                    slot += 1
            runs += int(slot > np.int64(layout.first_slot[runs]))
            layout.first_slot[runs] = slot
        cells[commonest] = -1
    return slot, runs, entries


@kernel
def _list_entries(layout: Layout, first_code: np.ndarray, slot_of_code: np.ndarray) -> None:
    bits, word, filled, at = np.uint64(layout.entry_bits), np.uint64(0), np.uint64(0), 0
    for row in range(len(layout.first_word) - 1):
        for feature in range(len(layout.columns)):
            slot = slot_of_code[np.uint64(first_code[feature] + layout.columns[feature, row])]
            if slot >= 0:
                word, filled = word | np.uint64(slot) << filled, filled + bits
            if filled == 64:
                layout.words[at], word, filled, at = word, np.uint64(0), np.uint64(0), at + 1
        if filled:
            for idle in range(filled, 64, bits):
                word |= np.uint64(len(layout.cut) + idle // 16) << np.uint64(idle)
            layout.words[at], word, filled, at = word, np.uint64(0), np.uint64(0), at + 1
        layout.first_word[row + 1] = at
