"""Plug-in entropies, in bits. Every information measure is composed from `entropy`."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def entropy(counts: np.ndarray) -> float:
    """The entropy of the distribution that a table of counts describes."""
    total = counts.sum()
    bits = 0.0
    for count in counts.flat:
        if count:
            bits -= count / total * np.log2(count / total)
    return bits


@njit(cache=True, nogil=True)
def mutual_information(joint: np.ndarray) -> float:
    """I(A;B) from the table of joint counts."""
    return max(0.0, entropy(joint.sum(axis=1)) + entropy(joint.sum(axis=0)) - entropy(joint))
