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

# Rows' entries are read this many at a time. Idle slots, after a histogram's last, take the padding.
LANES = 4


class Layout(NamedTuple):
    columns: np.ndarray  # features x rows: the codes, training rows first
    feature: np.ndarray  # each slot's feature
    cut: np.ndarray  # the highest code on the left of each slot's cut
    first_slot: np.ndarray  # run r has the slots from first_slot[r] up to first_slot[r + 1]
    first_entry: np.ndarray  # training row r has the entries from first_entry[r] up to first_entry[r + 1]
    # The slots that the training rows add to. Reading them is what large data waits for, so they are short
    # where they can be. Only one of the two is filled: a choice of types would compile everything twice.
    entries: np.ndarray
    short_entries: np.ndarray


def lay_out(codes: np.ndarray, trained: int) -> Layout:
    columns = columns_of(codes)
    spans = columns.max(axis=1).astype(np.int64) + 1
    first_code = np.concatenate([[0], np.cumsum(spans)])
    most_slots = np.minimum(spans, trained).sum()
    layout = Layout(
        columns,
        feature=np.empty(most_slots, np.int32),
        cut=np.empty(most_slots, np.int32),
        first_slot=np.zeros(2 * len(columns) + 1, np.uint64),
        first_entry=np.zeros(trained + 1, np.uint64),
        entries=np.empty(trained * (len(columns) + LANES), np.uint32),
        short_entries=np.empty(0, np.uint16),
    )
    slot_of_code = np.zeros(first_code[-1], np.int32)
    slots = _assign_slots(layout, first_code, slot_of_code)
    runs = np.unique(layout.first_slot)  # without the empty ones
    layout = layout._replace(feature=layout.feature[:slots], cut=layout.cut[:slots], first_slot=runs)
    _list_entries(layout, first_code, slot_of_code)
    if slots + LANES > 2**16:
        return layout
    short_entries = layout.entries[: layout.first_entry[-1]].astype(np.uint16)
    return layout._replace(entries=np.empty(0, np.uint32), short_entries=short_entries)


@kernel
def _assign_slots(layout: Layout, first_code: np.ndarray, slot_of_code: np.ndarray) -> int:
    slot = 0
    for feature in range(len(layout.columns)):
        # Each code's count, until its slot replaces it.
        cells = slot_of_code[first_code[feature] : first_code[feature + 1]]
        for row in range(len(layout.first_entry) - 1):
            cells[np.uint32(layout.columns[feature, row])] += 1
        commonest = 0
        for code in range(len(cells)):
            if cells[code] > cells[commonest]:
                commonest = code
        for run, (end, step) in enumerate(((0, 1), (len(cells) - 1, -1))):
            for code in range(end, commonest, step):
                if cells[code]:
                    layout.feature[slot], layout.cut[slot] = feature, min(code, code + step)
                    cells[code] = slot
                    slot += 1
            layout.first_slot[2 * feature + run + 1] = slot
        cells[commonest] = -1
    return slot


@kernel
def _list_entries(layout: Layout, first_code: np.ndarray, slot_of_code: np.ndarray) -> None:
    entry = 0
    for row in range(len(layout.first_entry) - 1):
        for feature in range(len(layout.columns)):
            slot = slot_of_code[np.uint64(first_code[feature] + layout.columns[feature, row])]
            layout.entries[np.uint64(entry)] = slot
            entry += slot >= 0
        while entry % LANES:
            layout.entries[entry] = len(layout.cut) + entry % LANES
            entry += 1
        layout.first_entry[row + 1] = entry
