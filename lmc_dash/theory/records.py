"""The shapes of the theory's results. Reading them needs no compiler, so they stand apart from it."""

from typing import NamedTuple

MEASURES = ("ifx", "ify", "margin", "train_error", "test_error")
HELD_OUT_MEASURES = ("ifx", "ify", "chance_ify", "balanced_error")


class Geometry(NamedTuple):
    """Where a training set puts the fixed points of the plane. No model enters into it."""

    hx: float  # H(X), bits
    hy: float  # H(Y), bits
    lmc_x: float
    lmc_y: float
    lossless_x: float  # the best lossless model, F = P(Y|X); its height is lmc_y
    majority_x: float  # the margin maximiser, F = each X's majority label
    majority_y: float
    noisy: float  # 1 if H(Y|X) > 0, else 0; the mean over runs is the noisy share
