"""What is measured after each round."""

from typing import NamedTuple

import numpy as np

from lmc_dash.compiler import exp, for_kernel, kernel
from lmc_dash.settings import SCALES
from lmc_dash.theory.binning import row_identities
from lmc_dash.theory.entropy import information
from lmc_dash.theory.records import MEASURES

PROBABILITY, RANGE, WINDOW = map(SCALES.index, ("probability", "range", "window"))
IFX, IFY, MARGIN, TRAIN_ERROR, TEST_ERROR = range(len(MEASURES))

# A score on an edge belongs to the upper bin, even if rounding left it this share of a bin short.
# A forest's votes, and the first tree's scores, often lie exactly on edges.
EDGE = 1e-9


class Tuples(NamedTuple):
    """Working space for counting the rows that share all K of their score bins."""

    bins: np.ndarray  # rows x K
    slots: np.ndarray  # a hash table of tuples' numbers, a power of two long; -1 is empty
    examples: np.ndarray  # a row that has each tuple
    joint: np.ndarray  # tuple x class: training rows


class Buffers(NamedTuple):
    """Working space for one round of K scores a row."""

    flat: np.ndarray  # the training rows' scores, row after row
    flat_bins: np.ndarray  # a view of Tuples.bins, in the same order
    greatest: np.ndarray  # each labelled row's greatest score
    predicted: np.ndarray  # and whose it is


def levels(scores: np.ndarray, scale: int, score_bins: int) -> np.ndarray:
    """Each row's level: its score's bin or, for K x rows, a number for its tuple of bins.

    `scale` indexes settings.SCALES.
    """
    found = np.empty(scores.shape, np.uint32)
    _find_levels(for_kernel(scores, np.float64).ravel(), int(scale), int(score_bins), found.ravel())
    return found.astype(np.int64) if scores.ndim == 1 else row_identities(found.T)


def predictions(scores: np.ndarray) -> np.ndarray:
    """Rounds x rows: the class of greatest score. Of equals, the first."""
    if scores.ndim == 2:
        return (scores > 0).view(np.uint8)
    found = np.empty(scores[:, 0].shape, np.uint8)
    _predict_rounds(for_kernel(scores, np.float64), np.empty(scores.shape[2]), found)
    return found


def measure(
    scores: np.ndarray, y_train: np.ndarray, y_test: np.ndarray, score_bins: int, all_counts: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """Measures (scale x measure x round, information in bits) and counts (scale x round x level x 2).

    `scores` is rounds x rows, or rounds x K x rows: the training rows, then the test rows, then any others.
    Two classes are counted apart. Of K, a row is counted twice: by its greatest other score, and by its own.
    Without `all_counts` only the last round's are given, which spares small tables much of their time.
    """
    trained, labelled = len(y_train), len(y_train) + len(y_test)
    if scores.shape[-1] < labelled:
        raise ValueError("There are fewer scores than labels.")
    values = np.empty((len(SCALES), len(MEASURES), len(scores)))
    counts = np.empty((len(SCALES), len(scores) if all_counts else 1, score_bins, 2), np.int64)
    if scores.ndim == 2:
        labels = [for_kernel(y, np.bool_) for y in (y_train, y_test)]
        _measure(for_kernel(scores, np.float64), *labels, np.empty(trained, np.uint32), values, counts)
        return values, counts
    labels = [for_kernel(y, np.uint8) for y in (y_train, y_test)]
    found = np.empty((trained, scores.shape[1]), np.uint32)
    tuples = Tuples(
        found,
        np.empty(2 << trained.bit_length(), np.int32),
        np.empty(trained, np.int32),
        np.empty(found.shape, np.int64),
    )
    buffers = Buffers(np.zeros(found.size), found.ravel(), np.empty(labelled), np.empty(labelled, np.uint8))
    _measure_classes(for_kernel(scores, np.float64), *labels, buffers, tuples, values, counts)
    return values, counts


@kernel
def _find_levels(scores: np.ndarray, scale: int, score_bins: int, found: np.ndarray) -> None:
    if scale == PROBABILITY:
        for row in range(len(scores)):
            found[row] = _level(1 / (1 + exp(-2 * scores[row])), score_bins)
    elif scale == RANGE:
        # The bits of positive floats sort as the floats do, and their maximum vectorises.
        widest = np.float64(1e-300).view(np.int64)
        for row in range(len(scores)):
            widest = max(widest, np.float64(abs(scores[row])).view(np.int64))
        stretch = 0.5 / np.int64(widest).view(np.float64)
        for row in range(len(scores)):
            found[row] = _level(0.5 + stretch * scores[row], score_bins)
    else:
        for row in range(len(scores)):
            found[row] = _level(scores[row], score_bins)


@kernel
def _level(position: float, score_bins: int) -> np.int32:
    """The bin of a position from 0 to 1. Anything beyond, even NaN, falls in an outermost bin."""
    place = position * score_bins + EDGE
    return np.int32(min(place, score_bins - 1.0) if place > 0 else 0.0)


@kernel
def _error(scores: np.ndarray, y: np.ndarray) -> float:
    wrong = 0
    for row in range(len(y)):
        wrong += (scores[row] > 0) != y[row]
    return wrong / max(len(y), 1)


@kernel
def _sure(scores: np.ndarray, y: np.ndarray, margin: float) -> tuple[int, int, int]:
    """How many rows score beyond the margin, how many above it, and how many of those are positive."""
    beyond = above = positive = 0
    for row in range(len(y)):
        beyond += abs(scores[row]) > margin
        above += scores[row] > margin
        positive += (scores[row] > margin) & y[row]
    return beyond, above, positive


@kernel
def _saturation(score_bins: int) -> float:
    """A score of greater size is in an outermost bin, on both bounded scales."""
    return max(np.log(score_bins) / 2, 1.0)


@kernel
def _emptied(table: np.ndarray) -> np.ndarray:
    for level in range(len(table)):
        table[level, 0] = table[level, 1] = 0
    return table


@kernel
def _margin(joint: np.ndarray, rows: int) -> float:
    top, total = len(joint) - 1, 0
    for level in range(len(joint)):
        total += (joint[level, 1] - joint[level, 0]) * (2 * level - top)
    return total / (top * rows)


@kernel
def _measure(
    scores: np.ndarray,
    y_train: np.ndarray,
    y_test: np.ndarray,
    found: np.ndarray,
    values: np.ndarray,
    counts: np.ndarray,
) -> None:
    trained, positives = len(y_train), 0
    for label in y_train:
        positives += label
    for t in range(len(scores)):
        train_error, test_error = _error(scores[t], y_train), _error(scores[t][trained:], y_test)
        # Most rounds of most experiments come after every row has reached an end of a bounded scale.
        beyond, above, right = _sure(scores[t], y_train, _saturation(counts.shape[2]))
        for scale in range(len(SCALES)):
            joint = _emptied(counts[scale, min(t, counts.shape[1] - 1)])
            if beyond == trained and scale != RANGE:
                joint[0, 0], joint[0, 1] = trained - above - positives + right, positives - right
                joint[-1, 0], joint[-1, 1] = above - right, right
            else:
                _find_levels(scores[t][:trained], scale, len(joint), found)
                for row in range(trained):
                    joint[found[row], np.uint32(y_train[row])] += 1
            values[scale, IFX, t], values[scale, IFY, t] = information(joint)
            values[scale, MARGIN, t] = _margin(joint, trained)
            values[scale, TRAIN_ERROR, t], values[scale, TEST_ERROR, t] = train_error, test_error


@kernel
def _predict(scores: np.ndarray, greatest: np.ndarray, predicted: np.ndarray) -> None:
    for row in range(len(greatest)):
        greatest[row], predicted[row] = scores[0, row], 0
    for label in range(1, len(scores)):
        for row in range(len(greatest)):
            predicted[row] = label if scores[label, row] > greatest[row] else predicted[row]
            greatest[row] = max(greatest[row], scores[label, row])


@kernel
def _predict_rounds(scores: np.ndarray, greatest: np.ndarray, predicted: np.ndarray) -> None:
    for t in range(len(scores)):
        _predict(scores[t], greatest, predicted[t])


@kernel
def _wrong_share(predicted: np.ndarray, y: np.ndarray) -> float:
    wrong = 0
    for row in range(len(y)):
        wrong += predicted[row] != y[row]
    return wrong / max(len(y), 1)


@kernel
def _count_tuples(tuples: Tuples, y: np.ndarray) -> int:
    """Fills the first rows of the joint table, and says how many."""
    bins, slots, examples, joint = tuples
    mask, distinct = np.uint64(len(slots) - 1), 0
    for place in range(len(slots)):
        slots[place] = -1
    for row in range(len(y)):
        key = np.uint64(0)
        for k in range(bins.shape[1]):
            key = key * np.uint64(1021) + np.uint64(bins[row, k])
        slot = (key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & mask
        while slots[slot] >= 0 and _differ(bins, row, examples[slots[slot]]):
            slot = (slot + np.uint64(1)) & mask
        if slots[slot] < 0:
            slots[slot], examples[distinct] = distinct, row
            for k in range(bins.shape[1]):
                joint[distinct, k] = 0
            distinct += 1
        joint[slots[slot], y[row]] += 1
    return distinct


@kernel
def _differ(bins: np.ndarray, row: int, other: int) -> bool:
    differences = 0
    for k in range(bins.shape[1]):
        differences += bins[row, k] != bins[other, k]
    return differences > 0


@kernel
def _lay_flat(scores: np.ndarray, margin: float, flat: np.ndarray) -> bool:
    """Copies K x rows over the last round's. Says whether every score has stayed beyond the margin."""
    classes, stayed = len(scores), 0
    for label in range(classes):
        for row in range(len(flat) // classes):
            place = np.uint64(row * classes + label)
            before, now = flat[place], scores[label, row]
            stayed += (min(before, now) > margin) | (max(before, now) < -margin)
            flat[place] = now
    return stayed == len(flat)


@kernel
def _class_margin(tuples: Tuples, distinct: int, histogram: np.ndarray) -> float:
    """The mean lead of a row's own bin over its greatest other. Both are counted in the histogram."""
    lead = total = 0
    for number in range(distinct):
        bins = tuples.bins[tuples.examples[number]]
        for label in range(len(bins)):
            rows = tuples.joint[number, label]
            if rows:
                other = 0
                for k in range(len(bins)):
                    other = max(other, bins[k] if k != label else 0)
                histogram[other, 0] += rows
                histogram[bins[label], 1] += rows
                lead += rows * (np.int64(bins[label]) - other)
                total += rows
    return lead / ((len(histogram) - 1) * total)


@kernel
def _measure_classes(
    scores: np.ndarray,
    y_train: np.ndarray,
    y_test: np.ndarray,
    buffers: Buffers,
    tuples: Tuples,
    values: np.ndarray,
    counts: np.ndarray,
) -> None:
    score_bins, last_slot = counts.shape[2], counts.shape[1] - 1
    for t in range(len(scores)):
        _predict(scores[t], buffers.greatest, buffers.predicted)
        train_error = _wrong_share(buffers.predicted, y_train)
        test_error = _wrong_share(buffers.predicted[len(y_train) :], y_test)
        saturated = _lay_flat(scores[t], _saturation(score_bins), buffers.flat)
        for scale in range(len(SCALES)):
            values[scale, TRAIN_ERROR, t], values[scale, TEST_ERROR, t] = train_error, test_error
            histogram = counts[scale, min(t, last_slot)]
            if saturated and scale != RANGE:  # no bin has changed, as in most rounds of most experiments
                before = counts[scale, min(t - 1, last_slot)]
                for level in range(score_bins):
                    histogram[level, 0], histogram[level, 1] = before[level, 0], before[level, 1]
                for index in (IFX, IFY, MARGIN):
                    values[scale, index, t] = values[scale, index, t - 1]
            else:
                _find_levels(buffers.flat, scale, score_bins, buffers.flat_bins)
                distinct = _count_tuples(tuples, y_train)
                values[scale, IFX, t], values[scale, IFY, t] = information(tuples.joint[:distinct])
                values[scale, MARGIN, t] = _class_margin(tuples, distinct, _emptied(histogram))
