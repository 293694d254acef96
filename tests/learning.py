"""Small problems for the learners, and their scores."""

import numpy as np

from lmc_dash.learners import LEARNERS
from lmc_dash.learners.task import Task
from lmc_dash.settings import Settings


def task_of(codes, y, seed=0, categorical=()):
    codes, y = np.asarray(codes), np.asarray(y, np.uint8)
    is_category = np.isin(np.arange(codes.shape[1]), categorical)
    return Task(codes, y, int(y.max()) + 1, is_category, np.random.default_rng(seed))


def staged(codes, y, seed=0, categorical=(), model=None, **settings):
    settings = Settings(**settings)
    learner = model or LEARNERS[settings.learner]
    return np.concatenate(list(learner.fit(task_of(codes, y, seed, categorical), settings)))


def problem(trained, features=5, codes=200, noise=0.3, seed=0, classes=2):
    """Half as many test rows follow the training rows."""
    rng = np.random.default_rng(seed)
    X = rng.integers(codes, size=(trained * 3 // 2, features))
    signal = np.sin(5 * X[:, 0] / codes) + X[:, -1] / codes - 0.7 + noise * rng.normal(size=len(X))
    if classes == 2:
        return X, (signal > 0)[:trained]
    return X, np.digitize(signal, np.quantile(signal, np.arange(1, classes) / classes))[:trained]
