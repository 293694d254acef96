"""Whether a measure ranks experiments as their test error does."""

from dataclasses import dataclass

import numpy as np

from lmc_dash.experiment.comparison import Comparison, Row
from lmc_dash.experiment.outcome import Outcome

PREDICTORS = ("distance", "expressed")
FEWEST_EXPERIMENTS = 3  # any two are in perfect order, one way or the other


@dataclass(frozen=True)
class Evidence:
    """The experiments of one data set at one level of label noise."""

    dataset: str
    label_noise: float
    rows: dict[int, Row]  # by their places in the comparison
    correlation: float | None  # Spearman's; None with too few experiments, or where nothing varies


def evidence(comparison: Comparison, predictor: str) -> list[Evidence]:
    """Data sets and noise levels stay apart: pooled, telling them apart would pass for predicting."""
    groups: dict[tuple[str, str, float], dict[int, Row]] = {}
    for place, (outcome, row) in enumerate(zip(comparison.results, comparison.rows, strict=True)):
        if outcome and row and None not in (row[predictor], row["final_test_error"]):
            group = outcome.experiment.dataset.fingerprint, row["dataset"], row["label_noise"] or 0.0
            members = groups.setdefault(group, {})
            if not any(_same_experiment(outcome, comparison.results[other]) for other in members):
                members[place] = row
    found = []
    for (_, dataset, noise), rows in groups.items():
        points = np.array([(row[predictor], row["final_test_error"]) for row in rows.values()])
        found.append(Evidence(dataset, noise, rows, rank_correlation(*points.T)))
    return found


def _same_experiment(first: Outcome, second: Outcome | None) -> bool:
    """On one data set. A grid repeats a learner that ignores its other setting, which must count once."""
    own_model = first.traced or first.experiment.learner
    return not own_model and second is not None and first.settings == second.settings


def rank_correlation(first: np.ndarray, second: np.ndarray) -> float | None:
    ranks = [_ranks(first), _ranks(second)]
    if len(first) < FEWEST_EXPERIMENTS or not all(np.ptp(each) for each in ranks):
        return None
    return float(np.corrcoef(ranks)[0, 1])


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ties share their mean rank. Many experiments end on the star, and rounding must not order them."""
    _, places, counts = np.unique(values.round(10), return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[places]
