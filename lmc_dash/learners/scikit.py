"""scikit-learn's ensembles as learners."""

from collections.abc import Iterator

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier

from lmc_dash.settings import Settings


def boost(
    codes: np.ndarray, y: np.ndarray, settings: Settings, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """The paper's own class."""
    model = GradientBoostingClassifier(
        loss="log_loss" if settings.loss == "log" else "exponential",
        n_estimators=settings.rounds,
        max_depth=settings.depth,
        learning_rate=settings.learning_rate,
        subsample=settings.subsample,
        random_state=rng.integers(2**32),
    ).fit(codes[: len(y)], y)
    to_half_log_odds = 0.5 if settings.loss == "log" else 1.0
    for scores in model.staged_decision_function(codes):
        yield scores.reshape(1, -1) * to_half_log_odds
