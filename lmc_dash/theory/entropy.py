"""Plug-in entropies, in bits. Every information measure is composed from `surprise`."""

import numpy as np

from lmc_dash.compiler import for_kernel, kernel


def entropy(counts: np.ndarray) -> float:
    """The entropy of the distribution that a table of counts describes."""
    return _entropy(for_kernel(counts, np.int64).ravel())


def mutual_information(joint: np.ndarray) -> float:
    """I(A;B) from the table of joint counts."""
    return information(for_kernel(joint, np.int64))[1]


@kernel
def surprise(count: int, total: int) -> float:
    """One outcome's term of an entropy."""
    return count / total * np.log2(total / count) if 0 < count < total else 0.0


@kernel
def _entropy(counts: np.ndarray) -> float:
    total = 0
    for count in counts:
        total += count
    bits = 0.0
    for count in counts:
        bits += surprise(count, total)
    return bits


@kernel
def information(joint: np.ndarray) -> tuple[float, float]:
    """H(A) and I(A;B) = H(B) - H(B|A), from joint counts with a row for each value of A."""
    total = 0
    for count in joint.flat:
        total += count
    h_a = h_b = h_b_given_a = 0.0
    for b in range(joint.shape[1]):
        size = 0
        for a in range(len(joint)):
            size += joint[a, b]
        h_b += surprise(size, total)
    for a in range(len(joint)):
        size = 0
        for b in range(joint.shape[1]):
            size += joint[a, b]
        if size:
            h_a += surprise(size, total)
            for b in range(joint.shape[1]):
                h_b_given_a += size / total * surprise(joint[a, b], size)
    return h_a, max(0.0, h_b - h_b_given_a)
