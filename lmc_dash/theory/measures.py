"""What is measured after each round."""

import numpy as np

from lmc_dash.compiler import exp, for_kernel, kernel
from lmc_dash.settings import SCALES
from lmc_dash.theory.entropy import information
from lmc_dash.theory.records import MEASURES

PROBABILITY, RANGE, WINDOW = map(SCALES.index, ("probability", "range", "window"))

# A score on an edge belongs to the upper bin, even if rounding left it this share of a bin short.
# A forest's votes, and the first tree's scores, often lie exactly on edges.
EDGE = 1e-9


def levels(scores: np.ndarray, scale: int, score_bins: int) -> np.ndarray:
    """Each score's bin. `scale` indexes settings.SCALES."""
    found = np.empty(len(scores), np.uint32)
    _find_levels(for_kernel(scores, np.float64), int(scale), int(score_bins), found)
    return found.astype(np.int64)


def measure(
    scores: np.ndarray, y_train: np.ndarray, y_test: np.ndarray, score_bins: int
) -> tuple[np.ndarray, np.ndarray]:
    """Measures (scale x measure x round, information in bits) and counts (scale x round x level x class).

    `scores` is rounds x rows: the training rows, then the test rows, then any others.
    """
    if scores.shape[1] < len(y_train) + len(y_test):
        raise ValueError("There are fewer scores than labels.")
    values = np.empty((len(SCALES), len(MEASURES), len(scores)))
    counts = np.zeros((len(SCALES), len(scores), score_bins, 2), np.int64)
    labels = [for_kernel(y, np.bool_) for y in (y_train, y_test)]
    found = np.empty(len(y_train), np.uint32)
    _measure(for_kernel(scores, np.float64), *labels, found, values, counts)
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
def _all_beyond(scores: np.ndarray, y: np.ndarray, margin: float) -> bool:
    beyond = 0
    for row in range(len(y)):
        beyond += (scores[row] if y[row] else -scores[row]) > margin
    return beyond == len(y)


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
        # Most rounds of most experiments come after every row has reached its own end of a bounded scale.
        arrived = _all_beyond(scores[t], y_train, max(np.log(counts.shape[2]) / 2, 1.0))
        for scale in range(len(SCALES)):
            joint = counts[scale, t]
            if arrived and scale != RANGE:
                joint[0, 0], joint[-1, 1] = trained - positives, positives
            else:
                _find_levels(scores[t][:trained], scale, len(joint), found)
                for row in range(trained):
                    joint[found[row], np.uint32(y_train[row])] += 1
            values[scale, 0, t], values[scale, 1, t] = information(joint)
            values[scale, 2, t] = _margin(joint, trained)
            values[scale, 3, t], values[scale, 4, t] = train_error, test_error
