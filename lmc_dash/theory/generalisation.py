"""What predictions on test rows say of a model."""

import numpy as np


def baseline_error(y_train: np.ndarray, y_test: np.ndarray) -> float:
    """The test error of always answering the commonest training class."""
    return float(np.mean(y_test != np.bincount(y_train).argmax()))


def balanced_error(predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
    """One less the mean recall of the classes, for each round of rounds x rows."""
    sizes = np.bincount(y)
    return np.einsum("tr,r->t", predictions != y, 1 / sizes.take(y)) / np.count_nonzero(sizes)


def disagreement(votes: np.ndarray) -> np.ndarray:
    """The bits in which refitted models disagree on a row, from how many gave it each class (the first axis).

    It is the plug-in entropy of the votes with Miller and Madow's correction for a small sample.
    """
    runs = votes.sum(axis=0)
    bits = (np.count_nonzero(votes, axis=0) - 1) / (2 * runs * np.log(2))
    for count in votes:
        bits += count / runs * np.log2(runs / np.maximum(count, 1))
    return bits
