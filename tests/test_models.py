"""Users' own models as learners. Each library's score is checked against its own probabilities."""

import pickle
import warnings
from dataclasses import replace

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from scipy.special import expit, logit, softmax
from sklearn.base import BaseEstimator, clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from lmc_dash import InputError, Settings
from lmc_dash.learners.models import from_estimator
from lmc_dash.learners.scores import half_log_odds
from tests.learning import problem, staged, task_of

CLASSES = pytest.mark.parametrize("classes", [2, 4])


class Homemade(BaseEstimator):
    """Has nothing but staged probabilities."""

    def __init__(self, n_estimators=3):
        self.n_estimators = n_estimators

    def fit(self, X, y):
        self.inner_ = GradientBoostingClassifier(n_estimators=self.n_estimators, random_state=0).fit(X, y)
        return self

    def staged_predict_proba(self, X):
        return self.inner_.staged_predict_proba(X)

    def predict_proba(self, X):
        return self.inner_.predict_proba(X)


def probabilities(scores):
    """Rows x classes, from one round's half log-odds."""
    return expit(2 * np.stack([-scores, scores]) if scores.ndim == 1 else 2 * scores).T


def scaled(model):
    return make_pipeline(StandardScaler(), model)


@CLASSES
@pytest.mark.parametrize(
    ("model", "count"),
    [
        (GradientBoostingClassifier(subsample=0.7, random_state=0), "n_estimators"),
        (HistGradientBoostingClassifier(random_state=0), "max_iter"),
        (XGBClassifier(subsample=0.7, random_state=0, n_jobs=1), "n_estimators"),
        (XGBClassifier(booster="dart", rate_drop=0.5, random_state=0, n_jobs=1), "n_estimators"),
        (LGBMClassifier(random_state=0, n_jobs=1, verbose=-1), "n_estimators"),
        (LGBMClassifier(boosting_type="dart", skip_drop=0, random_state=0, n_jobs=1), "n_estimators"),
        (LGBMClassifier(boosting_type="rf", colsample_bytree=0.5, random_state=0, n_jobs=1), "n_estimators"),
        (LGBMClassifier(sigmoid=1.5, random_state=0, n_jobs=1), "n_estimators"),
        (RandomForestClassifier(random_state=0), "n_estimators"),
        (BaggingClassifier(random_state=0), "n_estimators"),
        (scaled(LogisticRegression()), "logisticregression__max_iter"),
        (make_pipeline(scaled(XGBClassifier(random_state=0))), "pipeline__xgbclassifier__n_estimators"),
        (Homemade(), "n_estimators"),
    ],
    ids=lambda value: type(value).__name__,
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_each_round_is_the_librarys_own_model_of_that_size(model, count, classes):
    X, y = problem(300, noise=1, classes=classes)
    scores = staged(X, y, model=from_estimator(model), rounds=5)
    for rounds in (2, 5):
        theirs = clone(model).set_params(**{count: rounds}).fit(X[:300].astype("f4"), y.astype(int))
        votes = isinstance(model, RandomForestClassifier | BaggingClassifier)
        expected = theirs.predict_proba(X.astype("f4"))
        expected = expected.clip(1e-4, 1 - 1e-4) if votes else expected
        np.testing.assert_allclose(probabilities(scores[rounds - 1]), expected, rtol=0, atol=1e-6)


def test_the_exponential_loss_is_not_halved():
    X, y = problem(200)
    model = GradientBoostingClassifier(loss="exponential", n_estimators=4, random_state=0)
    scores = staged(X, y, model=from_estimator(model), rounds=4)[-1]
    np.testing.assert_allclose(probabilities(scores), model.fit(X[:200], y).predict_proba(X))


@CLASSES
@pytest.mark.parametrize(
    "model",
    [MLPClassifier((8,), random_state=0), SGDClassifier("log_loss", alpha=0.1, random_state=0)],
    ids=str,
)
def test_an_epoch_is_one_partial_fit(model, classes):
    X, y = problem(300, classes=classes)
    learner = from_estimator(scaled(model))
    scores = staged(X, y, model=learner, rounds=4)
    X = StandardScaler().fit(X[:300].astype("f4")).transform(X.astype("f4"))
    theirs = clone(model).set_params(random_state=np.random.RandomState(0))
    for ours in scores:
        theirs.partial_fit(X[:300], y, classes=range(classes))
        np.testing.assert_allclose(probabilities(ours), theirs.predict_proba(X), atol=1e-6)
    assert learner.words.round == "epoch"


@CLASSES
def test_adaboosts_division_is_undone(classes):
    X, y = problem(300, classes=classes)
    model = AdaBoostClassifier(DecisionTreeClassifier(max_depth=2), n_estimators=12, random_state=0)
    scores = staged(X, y, model=from_estimator(model), rounds=12)
    model.fit(X[:300], y)
    totals = np.cumsum(model.estimator_weights_)
    for ours, divided, total in zip(scores, model.staged_predict_proba(X), totals, strict=True):
        undivided = softmax(np.log(divided) * total * (classes - 1) ** 2 / classes, axis=1)
        np.testing.assert_allclose(probabilities(ours), undivided, atol=1e-9)
    if classes == 2:
        alphas = np.log((1 - model.estimator_errors_) / model.estimator_errors_) / 2
        np.testing.assert_allclose(scores[-1], alphas @ [2 * tree.predict(X) - 1 for tree in model])


@pytest.mark.parametrize(
    ("model", "own_count"),
    [
        (GradientBoostingClassifier(n_estimators=200, n_iter_no_change=2, random_state=0), "n_estimators_"),
        (HistGradientBoostingClassifier(max_iter=200, early_stopping=True, random_state=0), "n_iter_"),
        (LGBMClassifier(n_estimators=200, min_split_gain=3, n_jobs=1, verbose=-1), "n_estimators_"),
        (
            MLPClassifier((4,), max_iter=200, early_stopping=True, n_iter_no_change=2, random_state=0),
            "n_iter_",
        ),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_model_that_stops_early_stays_put(model, own_count):
    X, y = problem(300, noise=1)
    learner = from_estimator(model)
    fit = learner.fit(task_of(X, y), Settings(rounds=learner.rounds or 200))
    scores = np.concatenate(list(fit))
    assert fit.stopped_at == getattr(model.fit(X[:300].astype("f4"), y), own_count) < len(scores) == 200
    assert (scores[fit.stopped_at :] == scores[fit.stopped_at - 1]).all()
    np.testing.assert_allclose(probabilities(scores[-1]), model.predict_proba(X.astype("f4")), atol=1e-6)


@CLASSES
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [XGBClassifier, LGBMClassifier])
def test_a_booster_that_is_to_stop_early_watches_a_tenth_of_the_training_rows(kind, classes):
    X, y = problem(300, noise=1, classes=classes)
    fit = from_estimator(kind(early_stopping_rounds=3, random_state=0)).fit(task_of(X, y), Settings())
    scores = np.concatenate(list(fit))
    X, y = X.astype("f4"), y.astype(int)
    fitted, watched = train_test_split(np.arange(300), test_size=30, stratify=y, random_state=0)
    model = kind(n_estimators=fit.stopped_at, random_state=0, n_jobs=1).fit(X[fitted], y[fitted])
    np.testing.assert_allclose(probabilities(scores[-1]), model.predict_proba(X), atol=1e-6)
    losses = [-np.log(probabilities(each)[watched, y[watched]]).mean() for each in scores]
    assert fit.stopped_at == np.argmin(losses) + 1 + 3 < 100


@pytest.mark.parametrize(
    "build",
    [
        lambda picked: make_pipeline(make_column_transformer((StandardScaler(), picked)), XGBClassifier()),
        lambda picked: HistGradientBoostingClassifier(categorical_features=np.array(picked)),
    ],
)
def test_a_model_may_pick_columns_by_name(build):
    X, y = problem(200, 3, codes=9)
    task = replace(task_of(X, y), columns=("age", "size [m]", "island"))
    by_name = np.concatenate(list(from_estimator(build(["island"])).fit(task, Settings(rounds=3))))
    np.testing.assert_array_equal(by_name, staged(X, y, model=from_estimator(build([2])), rounds=3))
    assert list(from_estimator(XGBClassifier()).fit(task, Settings(rounds=1)))  # it would refuse these names


def test_a_model_gives_no_more_rounds_than_are_asked_for():
    model = from_estimator(LGBMClassifier(num_iterations=9))
    assert len(staged(*problem(200), model=model, rounds=4)) == 4


def test_the_users_object_is_left_alone_and_each_run_has_its_own_seed():
    X, y = problem(100)
    model = scaled(RandomForestClassifier(n_jobs=-1))
    before, filters = pickle.dumps(model), list(warnings.filters)
    learner = pickle.loads(pickle.dumps(from_estimator(model)))
    first, again, other = (staged(X, y, seed, model=learner, rounds=3) for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert pickle.dumps(model) == before and warnings.filters == filters


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (SVC(), "SVC has no stages"),
        (scaled(DecisionTreeClassifier()), "DecisionTreeClassifier has no stages"),
        (GradientBoostingRegressor(), "predicts numbers"),
        (XGBClassifier, "must be a scikit-learn-style classifier"),
        ("xgboost", "must be a scikit-learn-style classifier"),
    ],
)
def test_what_cannot_be_followed_is_explained(model, message):
    with pytest.raises(InputError, match=message):
        from_estimator(model)


def test_a_models_own_error_reaches_its_user():
    model = make_pipeline(make_column_transformer((StandardScaler(), ["age"])), XGBClassifier())
    with pytest.raises(ValueError, match="was given the binned codes"):
        staged(*problem(50), model=from_estimator(model))


def test_a_key_is_given_only_when_it_is_certain():
    def key(model):
        return from_estimator(model).key

    def boosted(depth):
        return scaled(AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth)))

    assert key(boosted(2)) == key(boosted(2)) != key(boosted(3))
    assert None is not key(XGBClassifier(gamma=1)) != key(XGBClassifier())
    assert None is not key(LGBMClassifier(max_bin=9)) != key(LGBMClassifier())
    assert key(make_pipeline(FunctionTransformer(np.log1p), XGBClassifier()))
    for function in (lambda X: X, Homemade().predict_proba):
        assert key(make_pipeline(FunctionTransformer(function), XGBClassifier())) is None
    assert key(Homemade()) is key(BaggingClassifier(Homemade())) is None


def test_a_count_of_rounds_is_the_models_own_only_if_its_user_chose_it():
    models = (
        XGBClassifier(),
        XGBClassifier(n_estimators=7),
        AdaBoostClassifier(),
        scaled(MLPClassifier(max_iter=9)),
    )
    assert [from_estimator(model).rounds for model in models] == [None, 7, None, 9]


def test_every_kind_of_score_becomes_half_log_odds():
    logits = np.random.default_rng(0).normal(size=(20, 3))
    shares = softmax(logits, axis=1)
    expected = logit(shares).T / 2
    given = {"probability": shares, "logits": logits, "log_odds": 2 * expected.T, "half_log_odds": expected.T}
    for kind, scores in given.items():
        np.testing.assert_allclose(half_log_odds(scores, kind), expected)
    for scores in (shares[:, 0], np.stack([1 - shares[:, 0], shares[:, 0]], axis=1)):
        np.testing.assert_allclose(half_log_odds(scores, "probability"), expected[0])


def test_sure_scores_stay_finite_and_in_order():
    scores = half_log_odds([0, 1e-12, 0.5, 1 - 1e-12, 1], "probability")
    assert np.isfinite(scores).all() and (np.diff(scores) > 0).all()
    np.testing.assert_allclose(scores, -scores[::-1], atol=1e-4)
    np.testing.assert_allclose(half_log_odds([[2000, 0, -50]], "logits"), [[1000], [-1000], [-1025]])
