"""What is measured after each round."""

import numpy as np
from numba import njit

from lmc_dash.theory.entropy import entropy, mutual_information


@njit(cache=True, nogil=True)
def levels(scores: np.ndarray, scale: int, score_bins: int) -> np.ndarray:
    """Each score's bin. `scale` indexes settings.SCALES."""
    if scale == 0:
        squeezed = np.tanh(scores)
    elif scale == 1:
        squeezed = scores / max(np.abs(scores).max(), 1e-300)
    else:
        squeezed = np.clip(2 * scores - 1, -1, 1)
    return np.minimum(((squeezed + 1) * score_bins / 2).astype(np.int64), score_bins - 1)


@njit(cache=True, nogil=True)
def measure(
    scores: np.ndarray, y_train: np.ndarray, y_test: np.ndarray, score_bins: int
) -> tuple[np.ndarray, np.ndarray]:
    """Measures (scale x measure x round, information in bits) and counts (scale x round x level x class)."""
    rounds, trained, tested = len(scores), len(y_train), len(y_test)
    values = np.zeros((3, 5, rounds))
    counts = np.zeros((3, rounds, score_bins, 2), np.int64)
    centres = 2 * np.arange(score_bins) / (score_bins - 1) - 1
    for t in range(rounds):
        for scale in range(3):
            joint = counts[scale, t]
            for row, level in enumerate(levels(scores[t, :trained], scale, score_bins)):
                joint[level, int(y_train[row])] += 1
            values[scale, 0, t] = entropy(joint.sum(axis=1))
            values[scale, 1, t] = mutual_information(joint)
            values[scale, 2, t] = ((joint[:, 1] - joint[:, 0]) * centres).sum() / trained
        values[:, 3, t] = ((scores[t, :trained] > 0) != y_train).mean()
        values[:, 4, t] = ((scores[t, trained : trained + tested] > 0) != y_test).sum() / max(tested, 1)
    return values, counts
