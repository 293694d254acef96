"""Tables of shapes that the bundled data lacks. Their labels follow a noisy rule with interactions."""

import numpy as np

Pair = tuple[np.ndarray, np.ndarray]


def _labelled(X: np.ndarray, signals: np.ndarray, rng: np.random.Generator) -> Pair:
    signals = (signals - signals.mean(axis=0)) / signals.std(axis=0)
    rule = signals @ rng.normal(size=signals.shape[1]) + 2 * signals[:, 0] * signals[:, 1]
    return X, rule + 0.3 * rule.std() * rng.normal(size=len(X)) > np.median(rule)


def dense(rows: int, features: int) -> Pair:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, features))
    return _labelled(X, X[:, :10], rng)


def sparse(rows: int, features: int) -> Pair:
    """97% zeros."""
    rng = np.random.default_rng(1)
    X = rng.exponential(size=(rows, features)) * (rng.random((rows, features)) < 0.03)
    return _labelled(X, X[:, :60], rng)


def categorical(rows: int, features: int) -> Pair:
    """2 to 12 unordered categories a column, each with an effect of its own."""
    rng = np.random.default_rng(2)
    X = rng.integers(rng.integers(2, 13, features), size=(rows, features))
    return _labelled(X.astype(float), rng.normal(size=(12, 10))[X[:, :10], np.arange(10)], rng)


# The next three are kept unseen: no kernel is profiled or tuned on them.


def counts(rows: int, features: int) -> Pair:
    """Heavy-tailed counts, and a positive class of one row in twenty."""
    rng = np.random.default_rng(3)
    X = rng.poisson(rng.lognormal(rng.uniform(-1, 3, features), 1, (rows, features))).astype(float)
    risk = np.log1p(X[:, :6]) @ rng.normal(size=6) + rng.normal(size=rows)
    return X, risk > np.quantile(risk, 0.95)


def correlated(rows: int, features: int) -> Pair:
    """Many noisy readings of eight hidden causes."""
    rng = np.random.default_rng(4)
    causes = rng.normal(size=(rows, 8))
    X = causes @ rng.normal(size=(8, features)) + rng.normal(size=(rows, features))
    return _labelled(X, causes, rng)


def mixed(rows: int, features: int) -> Pair:
    """Numbers, switches and ratings in turn, as in a survey, with a tenth of the cells missing."""
    rng = np.random.default_rng(5)
    X = rng.gamma(2, size=(rows, features))
    X[:, 1::3], X[:, 2::3] = X[:, 1::3] > 2, np.minimum(np.ceil(X[:, 2::3]), 5)
    X, y = _labelled(X, X[:, :9], rng)
    return np.where(rng.random(X.shape) < 0.1, np.nan, X), y
