"""One run at the paper's settings, by other libraries. Each function returns the CPU seconds it took."""

from time import process_time

import lightgbm
import numpy as np
import xgboost
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from lmc_dash.settings import DEFAULTS


def scikit_learn(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> float:
    """Training, then every measure of every round, on the three scales."""
    start = process_time()
    model = GradientBoostingClassifier(
        loss="exponential", learning_rate=1, n_estimators=DEFAULTS.rounds, max_depth=DEFAULTS.depth
    ).fit(X, y)
    bins, measures = DEFAULTS.levels, []
    centres = np.linspace(-1, 1, bins)
    for F, F_test in zip(*map(model.staged_decision_function, (X, X_test)), strict=True):
        F = F.ravel()
        errors = np.mean((F > 0) != y), np.mean((F_test.ravel() > 0) != y_test)
        for s in np.tanh(F), F / np.abs(F).max(), np.clip(2 * F - 1, -1, 1):
            level = np.minimum(((s + 1) * bins / 2).astype(int), bins - 1)
            joint = np.bincount(2 * level + y, minlength=2 * bins).reshape(-1, 2) / len(y)
            ifx = _entropy(joint.sum(axis=1))
            ify = ifx + _entropy(joint.sum(axis=0)) - _entropy(joint)
            measures.append((ifx, ify, (joint[:, 1] - joint[:, 0]) @ centres, *errors))
    return process_time() - start


def _entropy(shares: np.ndarray) -> float:
    shares = shares[shares > 0]
    return -shares @ np.log2(shares)


def random_forest(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, _y_test: np.ndarray) -> float:
    """Training, and each tree's vote on each row. Nothing is measured."""
    start = process_time()
    RandomForestClassifier(DEFAULTS.rounds).fit(X, y).predict_proba(np.concatenate([X, X_test]))
    return process_time() - start


def light_gbm(X: np.ndarray, y: np.ndarray, *_test: np.ndarray) -> float:
    """Training alone, from a table that is already in its own format."""
    options = {
        "max_depth": DEFAULTS.depth,
        "num_leaves": 2**DEFAULTS.depth,
        "learning_rate": 1,
        "min_data_in_leaf": 1,
        "min_data_in_bin": 1,
        # Its default forbids a leaf of one light row, and with 0 it fails on rounding errors.
        "min_sum_hessian_in_leaf": 1e-13 * len(y),
        "num_threads": 1,
        "verbose": -1,
    }
    table = lightgbm.Dataset(X, y, init_score=np.full(len(y), _prior(y)), params=options).construct()
    signs = np.where(y, 1.0, -1.0)
    start = process_time()
    options["objective"] = lambda scores, _: _exponential(scores, signs)
    lightgbm.train(options, table, DEFAULTS.rounds, keep_training_booster=True)
    return process_time() - start


def xg_boost(X: np.ndarray, y: np.ndarray, *_test: np.ndarray) -> float:
    """Training alone, from a table that is already in its own format."""
    options = {
        "tree_method": "hist",
        "max_depth": DEFAULTS.depth,
        "eta": 1,
        "lambda": 0,
        "min_child_weight": 0,
        "base_score": _prior(y),
        "nthread": 1,
    }
    table = xgboost.QuantileDMatrix(X, y, nthread=1)
    signs = np.where(y, 1.0, -1.0)
    start = process_time()
    xgboost.train(options, table, DEFAULTS.rounds, obj=lambda scores, _: _exponential(scores, signs))
    return process_time() - start


def _prior(y: np.ndarray) -> float:
    return float(np.log(y.mean() / (1 - y.mean())) / 2)


def _exponential(scores: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    weights = np.exp(-signs * scores)
    return -signs * weights, weights
