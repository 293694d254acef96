"""Other programs' scores, as half log-odds."""

import numpy as np

KINDS = ("half_log_odds", "log_odds", "logits", "probability")

# Nearer to 0 or 1 than this, a probability in float64 says nothing more.
LEAST_PROBABILITY = 2.0**-53
# A unanimous vote has infinite log-odds. This share is nearer to it than any other vote of 5,000 trees,
# and inside the outermost of 1,000 score bins.
LEAST_VOTE = 1e-4


def half_log_odds(scores: np.ndarray, kind: str, least: float = LEAST_PROBABILITY) -> np.ndarray:
    """From one score a row, or rows x classes, to one score a row for two classes, or else classes x rows.

    `logits` are the inputs of a softmax, and `log_odds` those of each class against the rest.
    A probability is held between `least` and 1 - `least`.
    """
    scores = np.asarray(scores, np.float64).T
    if kind == "probability":
        rest = 1 - scores if scores.ndim == 1 else _sum_of_others(scores, np.add)
        scores = np.log(scores.clip(least, 1 - least) / rest.clip(least, 1 - least))
        scores[np.abs(scores) < 2e-12] = 0  # the rounding of a sum of votes must not decide a tie
    elif kind == "logits" and scores.ndim == 2:
        scores = scores - _sum_of_others(scores, np.logaddexp)
    if scores.ndim == 2 and len(scores) == 2:
        scores = scores[1]
    return np.ascontiguousarray(scores if kind == "half_log_odds" else scores / 2)


def _sum_of_others(terms: np.ndarray, add: np.ufunc) -> np.ndarray:
    """For each class, the sum over all others. The total less its own term would lose the small ones."""
    others = np.full(terms.shape, add.identity, np.float64)
    others[1:] = add.accumulate(terms[:-1])
    others[:-1] = add(others[:-1], add.accumulate(terms[:0:-1])[::-1])
    return others
