"""The booster, from outside: against scikit-learn, and where scikit-learn cannot follow."""

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier

from lmc_dash.learners import memo
from tests.learning import problem, staged

LOSSES = pytest.mark.parametrize("loss", ["exponential", "log"])


def has_tie(tree, X, gradients):
    """Whether some node of a scikit-learn tree had a second split as good as its best, but for rounding."""
    for rows in tree.decision_path(X).toarray().T.astype(bool)[tree.tree_.feature >= 0]:
        order, lefts = np.argsort(X[rows], axis=0), np.arange(1, rows.sum())[:, None]
        sums = np.cumsum((gradients[rows] - gradients[rows].mean())[order], axis=0)[:-1]
        gains = (sums**2 / lefts / lefts[::-1])[np.diff(np.sort(X[rows], axis=0), axis=0) > 0]
        if (gains >= gains.max() - 1e-12 * np.mean(gradients[rows] ** 2)).sum() > 1:
            return True
    return False


@LOSSES
@pytest.mark.parametrize(
    ("features", "codes", "depth", "rate"),
    [(5, 200, 1, 1), (5, 200, 2, 1), (4, 30, 3, 0.3), (2, 8, 5, 0.3), (2, 200_000, 2, 0.1)],
)
@pytest.mark.parametrize("name", ["boosting", "sklearn"])
def test_scores_equal_scikit_learns_until_splits_tie(name, loss, features, codes, depth, rate):
    compared = 0
    for seed in range(4):
        X, y = problem(1000, features, codes, noise=0.8, seed=seed)
        model = GradientBoostingClassifier(
            loss={"log": "log_loss"}.get(loss, loss),
            n_estimators=8,
            max_depth=depth,
            learning_rate=rate,
            random_state=0,
        ).fit(X[: len(y)], y)
        ours = staged(X, y, learner=name, loss=loss, depth=depth, learning_rate=rate, rounds=8)
        signs, before = np.where(y, 1, -1), np.log(y.mean() / (1 - y.mean())) / 2
        for scores, theirs, (tree,) in zip(
            ours, model.staged_decision_function(X), model.estimators_, strict=True
        ):
            gradients = signs / (1 + np.exp(2 * signs * before) if loss == "log" else np.exp(signs * before))
            if has_tie(tree, X[: len(y)], gradients):
                break
            np.testing.assert_allclose(
                scores, theirs.ravel() / (2 if loss == "log" else 1), rtol=0, atol=1e-9
            )
            before, compared = scores[: len(y)], compared + 1
    assert compared >= 8


def test_a_column_may_have_more_than_65535_codes():
    codes = np.random.default_rng(0).permutation(70_000).reshape(-1, 1)
    y = codes[:, 0] > 68_000
    assert (np.diff(staged(codes, y, depth=1, rounds=1)[0][np.argsort(codes[:, 0])]) != 0).argmax() == 68_000


def test_a_threshold_lies_midway_between_the_codes_in_the_node():
    scores = staged([[10], [20], [14], [15], [16], [0], [99]], [False, True], rounds=1)
    assert scores.tolist() == [[-1, 1, -1, -1, 1, -1, 1]]


def test_tied_features_are_equally_likely_and_drawn_afresh_each_round():
    # Three features part the training rows alike, one of them mirrored. Each test row tells on one of them.
    X = [[0, 0, 9], [1, 2, 8], [5, 9, 0], [5, 0, 9], [0, 9, 9], [0, 0, 0]]
    steps = np.diff(staged(X, [False, False, True], rounds=3001), axis=0)[:, 3:]
    np.testing.assert_allclose((steps > 0).mean(axis=0), 1 / 3, atol=0.03)


def test_a_split_of_no_gain_is_taken_so_that_xor_is_learnt():
    y = [False, True, True, False]
    assert ((staged([[0, 0], [0, 1], [1, 0], [1, 1]], y, depth=2, rounds=1) > 0) == y).all()


@LOSSES
def test_constant_features_leave_the_prior(loss):
    scores = staged(np.full((5, 2), 7), [True, False, False, False], loss=loss, rounds=3)
    np.testing.assert_allclose(scores, np.log(1 / 3) / 2)


@LOSSES
@pytest.mark.parametrize("subsample", [1, 0.5, 1e-9])
@pytest.mark.parametrize(("codes", "noise"), [(200, 0), (4, 1)], ids=["separable", "noisy"])
def test_5000_rounds_stay_finite(loss, subsample, codes, noise):
    X, y = problem(120, 3, codes, noise)
    assert np.isfinite(staged(X, y, loss=loss, subsample=subsample, rounds=5000)).all()


@LOSSES
def test_margins_still_grow_in_the_last_rounds(loss):
    X, y = problem(200)
    least = (staged(X, y, loss=loss, depth=4, rounds=5000)[:, : len(y)] * np.where(y, 1, -1)).min(axis=1)
    assert least[-1] > least[-100] + 1 > 400  # exp(-2 * 400) is 0 in float64


@LOSSES
def test_twins_with_both_labels_settle_at_their_log_odds(loss):
    X, y = [[0]] * 4 + [[1], [2]], [True, True, True, False, True, False]
    last = staged(X, y, loss=loss, rounds=5000)[-1]
    assert last[0] == pytest.approx(np.log(3) / 2)
    assert last[4] > 2000 and last[5] < -2000


def test_a_subsample_of_one_row_moves_every_score_its_way():
    X, y = problem(50)
    steps = np.diff(staged(X, y, subsample=1e-9, rounds=2000), axis=0)
    np.testing.assert_allclose(np.abs(steps), 1)
    assert (steps[:, 0] > 0).mean() == pytest.approx(y.mean(), abs=0.04)


def test_subsampling_learns_as_scikit_learns_does():
    X, y = problem(600)
    settings = {"subsample": 0.4, "learning_rate": 0.3, "depth": 3, "rounds": 15}
    ours, theirs = (
        np.mean([staged(X, y, seed, learner=name, **settings)[-1] for seed in range(12)], axis=0)
        for name in ("boosting", "sklearn")
    )
    assert np.abs(ours - theirs).mean() < 0.1 * np.abs(theirs).mean()


@pytest.mark.parametrize("room", [0, 20])
def test_the_memo_changes_no_score(room, monkeypatch):
    X, y = problem(150, features=12)
    remembered = staged(X, y, depth=10, rounds=60)
    np.testing.assert_allclose(np.abs(np.diff(remembered, axis=0)), 1)  # so the memo was in use
    monkeypatch.setattr(memo, "ROOM", room)
    np.testing.assert_array_equal(staged(X, y, depth=10, rounds=60), remembered)
