"""What every learner in the table promises."""

import pickle
import re
import threading
import time

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from lmc_dash import Settings, learners
from lmc_dash.folders import PACKAGE
from lmc_dash.learners import LEARNERS, task
from lmc_dash.settings import SPECS
from tests.learning import problem, staged, task_of

EVERY_LEARNER = pytest.mark.parametrize("name", SPECS["learner"].choices)


def model_threads():
    return [thread for thread in threading.enumerate() if thread.name == "lmc-dash model"]


@EVERY_LEARNER
@pytest.mark.parametrize("classes", [2, 3, 10])
def test_it_learns_and_its_scores_point_to_the_class(name, classes):
    X, y = problem(600, 2, noise=0, classes=classes)
    scores = staged(X, y, learner=name, rounds=40 if name == "network" else 6, learning_rate=0.3)
    assert scores.shape[1:] == ((len(X),) if classes == 2 else (classes, len(X)))
    assert scores.dtype == np.float64
    predicted = scores[-1] > 0 if classes == 2 else scores[-1].argmax(axis=0)
    assert (predicted[: len(y)] == y).mean() > 0.7


@EVERY_LEARNER
@pytest.mark.parametrize("classes", [2, 3])
def test_scores_depend_on_neither_blocks_nor_test_rows_nor_later_rounds(name, classes, monkeypatch):
    X, y = problem(150, classes=classes)
    settings = {"learner": name, "subsample": 0.7, "depth": 2}
    whole = staged(X, y, rounds=9, **settings)
    monkeypatch.setattr(task, "BLOCK_ROUNDS", 4)
    np.testing.assert_array_equal(staged(X, y, rounds=6, **settings), whole[:6])
    # A network's matrix products round a little differently for another number of rows.
    atol = 1e-5 if name == "network" else 0
    np.testing.assert_allclose(staged(X[:160], y, rounds=9, **settings), whole[..., :160], rtol=0, atol=atol)


@EVERY_LEARNER
def test_each_setting_that_it_obeys_changes_its_scores(name):
    X, y = problem(200, noise=1)
    usual = staged(X, y, learner=name, rounds=3)
    for setting in LEARNERS[name].obeys:
        other = next(value for value in SPECS[setting].sweep if value != getattr(Settings(), setting))
        assert not np.array_equal(staged(X, y, learner=name, rounds=3, **{setting: other}), usual), setting


@EVERY_LEARNER
@pytest.mark.parametrize(
    ("X", "y"),
    [(np.zeros((6, 2), int), [0, 1, 0, 1]), ([[0], [1], [0]], [0, 1]), ([[0], [1], [2], [5]], [0, 1, 2])],
    ids=["constant", "two rows", "three rows"],
)
def test_tables_with_nothing_to_learn_give_every_round(name, X, y):
    for more in ({}, {"subsample": 0.01}, {"categorical": [0]}):
        scores = staged(X, y, learner=name, rounds=4, **more)
        assert len(scores) == 4 and np.isfinite(scores).all()


@EVERY_LEARNER
@pytest.mark.parametrize("classes", [2, 3])
def test_it_trains_only_as_far_as_it_is_read(name, classes):
    pools = [pool["num_threads"] for pool in threadpool_info()]
    X, y = problem(3000, 10, noise=1, classes=classes)
    staged(X, y, learner=name, rounds=1)  # pays for compiling
    start = time.process_time()
    fit = LEARNERS[name].fit(task_of(X, y), Settings(rounds=5000))
    for block in fit:
        assert len(block) < 20
        break
    for thread in model_threads():
        thread.join(30)
    assert not model_threads()
    assert time.process_time() - start < 5  # all 5,000 rounds would take scikit-learn a minute
    assert [pool["num_threads"] for pool in threadpool_info()][: len(pools)] == pools


@EVERY_LEARNER
def test_its_record_can_be_sent_to_a_worker(name):
    assert pickle.loads(pickle.dumps(LEARNERS[name])).key == LEARNERS[name].key
    assert len({learner.key for learner in LEARNERS.values()}) == len(LEARNERS)


@pytest.mark.parametrize("name", ["boosting", "sklearn"])
def test_boosting_sets_each_class_against_the_rest(name):
    X, y = problem(400, noise=1, classes=3)
    scores = staged(X, y, learner=name, rounds=3, depth=1)
    for label in range(3):
        np.testing.assert_allclose(scores[:, label], staged(X, y == label, rounds=3, depth=1), atol=1e-9)


def test_a_model_that_stops_early_stays_put_and_says_when():
    X, y = problem(100, noise=0)
    fit = LEARNERS["adaboost"].fit(task_of(X, y), Settings(depth=12, rounds=300))
    scores = np.concatenate(list(fit))
    assert (len(scores), fit.stopped_at) == (300, 1)
    assert (scores == scores[0]).all() and ((scores[0, :100] > 0) == y).all()
    fit = LEARNERS["adaboost"].fit(task_of(X, y), Settings(depth=1, rounds=5))
    assert len(list(fit)) == 5 and fit.stopped_at is None


def test_the_network_knows_that_categories_have_no_order():
    codes = np.random.default_rng(0).integers(40, size=(900, 1))
    y = codes[:600, 0] % 2
    errors = [
        np.mean((staged(codes, y, learner="network", rounds=10, categorical=known)[-1, :600] > 0) != y)
        for known in ([0], [])
    ]
    assert errors[0] == 0 and errors[1] > 0.3


@pytest.mark.parametrize("rows", [4, 1000, 10**7])
@pytest.mark.parametrize("features", [1, 5000])
def test_blocks_do_not_grow_with_rows_or_rounds(rows, features):
    sizes = task_of(np.broadcast_to(0, (rows, features)), [0, 1]).block_sizes(5000)
    assert sum(sizes) == 5000
    assert max(sizes) * rows <= max(rows, task.BLOCK_SCORES)
    assert max(sizes) == 1 or max(sizes) * rows * features <= task.BLOCK_CELLS


def test_the_documented_record_is_a_learner():
    page = (PACKAGE.parent / "docs" / "booster.md").read_text("utf-8")
    example, names = re.search("```python\n(.*?)```", page, re.DOTALL)[1], dict(vars(learners))
    exec(example.replace("\nLearner(", "\nrecord = Learner("), names)
    X, y = problem(200, noise=0)
    assert ((staged(X, y, model=names["record"], rounds=10)[-1, :200] > 0) == y).mean() > 0.8
