"""The fixed points of the information plane for one training set."""

import numpy as np

from lmc_dash.theory.binning import class_counts
from lmc_dash.theory.entropy import entropy, mutual_information
from lmc_dash.theory.records import Geometry


def geometry(identities: np.ndarray, y: np.ndarray) -> Geometry:
    counts = class_counts(identities, y)
    sizes = counts.sum(axis=1)
    hx, hy, ixy = entropy(sizes), entropy(counts.sum(axis=0)), mutual_information(counts)
    noisy = bool(counts.min(axis=1).any())
    if not noisy:
        return Geometry(hx, hy, hy / hx, 1.0, hy / hx, hy / hx, 1.0, 0.0)
    posterior = counts[identities, 1] / sizes[identities]
    lossless = np.unique(posterior, return_counts=True)[1]
    majority = class_counts((posterior > 0.5).astype(np.int64), y)
    x_bits = np.array([ixy, entropy(lossless), entropy(majority.sum(axis=1))])
    lmc_x, lossless_x, majority_x = (x_bits / (hx or 1)).tolist()
    return Geometry(hx, hy, lmc_x, ixy / hy, lossless_x, majority_x, mutual_information(majority) / hy, 1.0)
