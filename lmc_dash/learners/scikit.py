"""scikit-learn's ensembles as learners."""

from collections.abc import Iterator

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from lmc_dash.learners import block_sizes
from lmc_dash.settings import Settings

# A unanimous vote has infinite log-odds. This is nearer to it than any other vote of 5,000 trees,
# and inside the outermost of 1,000 score bins.
SUREST_VOTE = 1 - 1e-4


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


def forest(
    codes: np.ndarray, y: np.ndarray, settings: Settings, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """A random forest of fully grown trees, scored by its mean vote. A tree is dropped once it has voted."""
    X = np.ascontiguousarray(codes, np.float32)
    # One generator for every block, so the trees are those of a single large forest.
    seeds = np.random.RandomState(rng.integers(2**32))
    votes, trees = np.zeros(len(X)), 0
    for rounds in block_sizes(settings.rounds, len(X)):
        block = np.empty((rounds, len(X)))
        model = RandomForestClassifier(rounds, random_state=seeds).fit(X[: len(y)], y)
        for scores, tree in zip(block, model.estimators_, strict=True):
            votes += tree.predict_proba(X, check_input=False)[:, 1]
            trees += 1
            lead = (2 * votes - trees) / trees
            # Leaves that hold both labels vote in fractions, whose rounding must not decide a tie.
            lead[np.abs(lead) < 1e-12] = 0
            np.arctanh(lead.clip(1 - 2 * SUREST_VOTE, 2 * SUREST_VOTE - 1), out=scores)
        yield block
