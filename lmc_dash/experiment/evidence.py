"""Whether a measure ranks experiments as their test error does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

FEWEST_EXPERIMENTS = 3  # any two are in perfect order, one way or the other

Row = Mapping[str, Any]  # of the comparison's table


@dataclass(frozen=True)
class Evidence:
    """The experiments of one data set at one level of label noise."""

    dataset: str
    label_noise: float
    places: list[int]  # in the table
    correlation: float | None  # Spearman's; None with too few experiments, or where nothing varies


def evidence(rows: Sequence[Row | None], predictor: str) -> list[Evidence]:
    """Data sets and noise levels stay apart: pooled, a measure would seem to predict by telling them apart."""
    groups: dict[tuple[str, str, float], dict[int, tuple[float, float]]] = {}
    for place, row in enumerate(rows):
        if row and row[predictor] is not None and row["final_test_error"] is not None:
            group = groups.setdefault((row["fingerprint"], row["dataset"], row.get("label_noise") or 0.0), {})
            group[place] = row[predictor], row["final_test_error"]
    return [
        Evidence(dataset, noise, list(points), rank_correlation(*np.array(list(points.values())).T))
        for (_, dataset, noise), points in groups.items()
    ]


def rank_correlation(first: np.ndarray, second: np.ndarray) -> float | None:
    ranks = [_ranks(first), _ranks(second)]
    if len(first) < FEWEST_EXPERIMENTS or not all(np.ptp(each) for each in ranks):
        return None
    return float(np.corrcoef(ranks)[0, 1])


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ties share their mean rank. Many experiments end on the star, and rounding must not order them."""
    _, places, counts = np.unique(values.round(10), return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[places]
