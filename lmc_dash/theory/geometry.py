"""The fixed points of the information plane for one training set."""

import numpy as np

from lmc_dash.theory.binning import class_counts
from lmc_dash.theory.entropy import entropy, mutual_information
from lmc_dash.theory.records import Geometry


def geometry(identities: np.ndarray, y: np.ndarray) -> Geometry:
    counts = class_counts(identities, y)
    sizes = counts.sum(axis=1)
    hx, hy, ixy = entropy(sizes), entropy(counts.sum(axis=0)), mutual_information(counts)
    if np.count_nonzero(counts) == np.count_nonzero(sizes):  # each X has one label
        return Geometry(hx, hy, hy / hx, 1.0, hy / hx, hy / hx, 1.0, 0.0)
    majority = class_counts(counts.argmax(axis=1)[identities], y)
    x_bits = np.array([ixy, entropy(_rows_by_posterior(counts[sizes > 0])), entropy(majority.sum(axis=1))])
    lmc_x, lossless_x, majority_x = (x_bits / (hx or 1)).tolist()
    return Geometry(hx, hy, lmc_x, ixy / hy, lossless_x, majority_x, mutual_information(majority) / hy, 1.0)


def _rows_by_posterior(counts: np.ndarray) -> np.ndarray:
    """How many rows have each distinct P(Y|X). Sorting by hand is ten times as fast as np.unique on rows."""
    sizes = counts.sum(axis=1)
    posterior = counts.T[1:] / sizes
    order = np.lexsort(posterior)
    starts = np.diff(posterior[:, order], prepend=-1).any(axis=0)
    return np.add.reduceat(sizes[order], np.flatnonzero(starts))
