"""A replay shows the trees that made the scores."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lmc_dash import Settings
from lmc_dash.learners import LEARNERS
from lmc_dash.learners.models import from_estimator
from lmc_dash.learners.trees import LEAF, SMALL_TREE, SWEPT_ROWS
from lmc_dash.settings import SPECS
from tests.learning import problem, staged, task_of

BOOSTERS = [name for name in SPECS["learner"].choices if LEARNERS[name].boosts]
# XGBoost adds up in float32, and other libraries in their own order.
ROUNDING = {"boosting": 0, "xgboost": 2e-6}


def replay(X, y, **settings):
    settings = Settings(**settings)
    return list(LEARNERS[settings.learner].replay(task_of(X, y), settings))


def plain_paths(tree, X):
    for row in X:
        path = [0]
        while tree.feature[node := path[-1]] != LEAF:
            path.append(
                tree.left[node] if row[tree.feature[node]] <= tree.threshold[node] else tree.right[node]
            )
        yield path


def plain_leaves(tree, X):
    return [path[-1] for path in plain_paths(tree, X)]


@pytest.mark.parametrize("name", BOOSTERS)
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "more", [{}, {"loss": "log"}, {"subsample": 0.6}, {"loss": "log", "subsample": 0.6}], ids=str
)
def test_the_tree_applied_to_the_rows_is_that_rounds_step(name, classes, more):
    X, y = problem(200, codes=30, noise=1, classes=classes)
    settings = {"learner": name, "rounds": 5, "depth": 3, "learning_rate": 0.7, **more}
    rounds = replay(X, y, **settings)
    np.testing.assert_array_equal([each.after for each in rounds], staged(X, y, **settings))
    for each in rounds:
        for grown, before, after in zip(each.trees, *np.atleast_2d(each.before, each.after), strict=True):
            steps = grown.tree.step[plain_leaves(grown.tree, X)]
            np.testing.assert_allclose(before + steps, after, rtol=0, atol=ROUNDING.get(name, 1e-12))
            fitted = X[:200] if grown.fitted is None else X[grown.fitted]
            visits = np.concatenate(list(plain_paths(grown.tree, fitted)))
            np.testing.assert_array_equal(
                grown.tree.rows, np.bincount(visits, minlength=len(grown.tree.rows))
            )


@pytest.mark.parametrize("name", ["boosting", "sklearn"])
@pytest.mark.parametrize("loss", ["exponential", "log"])
def test_a_leaf_is_the_newton_step_of_the_rows_and_weights_that_are_shown(name, loss):
    X, y = problem(200, noise=1)
    for each in replay(X, y, learner=name, rounds=6, depth=2, loss=loss, subsample=0.5, learning_rate=0.5):
        (grown,), signs = each.trees, np.where(y, 1, -1)
        margins = signs * each.before[:200]
        sizes = np.exp(-margins) if loss == "exponential" else expit(-2 * margins)
        np.testing.assert_allclose(grown.weights * 10**grown.log10_total, sizes)
        curvatures = sizes if loss == "exponential" else 2 * sizes * (1 - sizes)
        assert len(set(grown.fitted)) == 100
        leaves = grown.tree.leaves(X)[grown.fitted]
        for leaf in set(leaves):
            rows = grown.fitted[leaves == leaf]
            assert grown.tree.step[leaf] == pytest.approx(
                0.5 * (signs * sizes)[rows].sum() / curvatures[rows].sum()
            )


def test_adaboosts_step_is_the_alpha_of_its_weighted_error():
    X, y = problem(200, noise=1)
    for each in replay(X, y, learner="adaboost", rounds=8, depth=1):
        steps = (each.after - each.before)[:200]
        error = each.trees[0].weights[(steps > 0) != y].sum()
        np.testing.assert_allclose(np.abs(steps), np.log((1 - error) / error) / 2)


def test_the_total_weight_is_known_far_below_the_least_float():
    last = replay([[0], [1]], [0, 1], rounds=1001)[-1].trees[0]
    assert last.weights.tolist() == [0.5, 0.5]
    assert last.log10_total == pytest.approx(np.log10(2) - 1000 / np.log(10))


@pytest.mark.parametrize("classes", [2, 3])
def test_a_forests_score_is_the_mean_vote_of_its_trees(classes):
    X, y = problem(150, codes=4, noise=1, classes=classes)
    rounds = replay(X, y, learner="forest", rounds=6)
    np.testing.assert_array_equal([each.after for each in rounds], staged(X, y, learner="forest", rounds=6))
    votes = [[grown.tree.step[plain_leaves(grown.tree, X)] for grown in each.trees] for each in rounds]
    shares = np.mean(votes, axis=0).clip(1e-4, 1 - 1e-4)
    np.testing.assert_allclose(expit(2 * np.atleast_2d(rounds[-1].after)), shares)
    grown = rounds[0].trees[-1]
    leaves = grown.tree.leaves(X)[grown.fitted]
    assert len(grown.fitted) == grown.tree.rows[0] == 150 > len(set(grown.fitted))
    for leaf in set(leaves):
        assert grown.tree.step[leaf] == np.mean(y[grown.fitted][leaves == leaf] == classes - 1)


@pytest.mark.parametrize("depth", [6, 12])
def test_small_and_large_trees_route_rows_alike(depth):
    X, y = problem(SWEPT_ROWS, noise=2)
    tree = replay(X, y, rounds=1, depth=depth)[0].trees[0].tree
    assert (len(tree.feature) > SMALL_TREE) == (depth == 12)
    np.testing.assert_array_equal(tree.leaves(X), plain_leaves(tree, X))


def test_rounds_after_an_early_stop_have_no_tree():
    rounds = replay(*problem(60, noise=0), learner="adaboost", rounds=3, depth=12)
    assert rounds[0].trees[0] and [each.trees for each in rounds[1:]] == [(None,), (None,)]


def test_a_network_and_a_users_model_show_their_scores_alone():
    X, y = problem(60)
    model = from_estimator(make_pipeline(StandardScaler(), GradientBoostingClassifier()))
    for learner in (LEARNERS["network"], model):
        first, second = learner.replay(task_of(X, y), Settings(rounds=2))
        assert first.trees == second.trees == () and second.before is first.after
