"""Our forest, against scikit-learn's and a plain search."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier

from lmc_dash.learners.forest import NO_SPLIT, best_cut, grower_for
from lmc_dash.theory.measures import levels
from tests.learning import problem, staged


@pytest.mark.parametrize("seed", range(12))
def test_the_best_cut_is_that_of_an_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    classes, codes = rng.integers(2, 6), (1, 3, 70, 900)[seed % 4]
    column, y = rng.integers(codes, size=60, dtype=np.uint16), rng.integers(classes, size=60)
    rows = np.sort(rng.choice(60, 25, replace=False)).astype(np.uint32)
    grower = grower_for(column[None], y, classes)
    grower.weights[:] = rng.integers(1, 4, 60)

    def weights(some):
        return np.bincount(y[some], grower.weights[some], classes)

    def purity(cut):
        sides = weights(rows[column[rows] <= cut]), weights(rows[column[rows] > cut])
        return sum((side**2).sum() / side.sum() for side in sides)

    grower.counts[0], grower.tree.rows[0] = weights(rows), weights(rows).sum()
    expected = max(((purity(cut), -int(cut)) for cut in np.unique(column[rows])[:-1]), default=(NO_SPLIT, 0))
    for _ in range(2):  # it must leave its room as it found it
        assert best_cut(grower, column, 0, rows) == (expected[0], -expected[1])


@pytest.mark.parametrize(
    ("features", "codes", "zeros", "classes"),
    [(9, 100, 0, 2), (5, 3, 0, 2), (30, 50, 0.93, 2), (6, 40, 0, 4)],
)
def test_votes_agree_with_scikit_learns_within_sampling_error(features, codes, zeros, classes):
    trees = 600
    X, y = problem(200, features, codes, noise=0.5, classes=classes)
    X *= np.random.default_rng(1).random(X.shape) >= zeros
    ours = expit(2 * staged(X, y, learner="forest", rounds=trees)[-1]).T
    theirs = RandomForestClassifier(trees, random_state=0).fit(X[:200], y).predict_proba(X)
    theirs = theirs[:, 1] if classes == 2 else theirs
    # Each is a mean of votes between 0 and 1, whose variance is at most p (1 - p).
    share = (ours + theirs) / 2
    errors = (ours - theirs) / np.sqrt(2 * share * (1 - share) / trees)
    assert np.mean(errors**2) < 1.25 and np.abs(errors).max() < 4.5


def test_each_count_of_votes_has_its_own_level():
    X, y = problem(400, noise=1)
    scores = staged(X, y, learner="forest", rounds=100)[-1]
    votes = np.rint(100 / (1 + np.exp(-2 * scores)))
    assert len(set(votes)) > 70
    np.testing.assert_array_equal(levels(scores, 0, 100), np.minimum(votes, 99))
