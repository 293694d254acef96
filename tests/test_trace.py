"""`trace`: the path of a model that was trained elsewhere."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import mutual_info_score

from lmc_dash import InputError, load, trace
from lmc_dash.figures.picture import picture


def test_trace_agrees_with_an_independent_calculation():
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 4, (300, 2)).astype(float), rng.random(300) < 0.4
    staged = [rng.normal(y * strength, 1) for strength in (0.5, 3)]  # not a function of X
    result = trace(X, y, iter(staged), bins=10).to_dict()
    rows = X @ [4, 1]
    for at, scores in enumerate(staged):
        level = np.minimum(np.floor(5 * (np.tanh(scores) + 1)), 9)
        assert result["mean"]["ifx"][at] == pytest.approx(
            mutual_info_score(level, rows) / mutual_info_score(rows, rows)
        )
        assert result["mean"]["ify"][at] == pytest.approx(
            mutual_info_score(level, y) / mutual_info_score(y, y)
        )
        assert result["mean"]["train_error"][at] == pytest.approx(np.mean((scores > 0) != y))
    assert result["mean"]["test_error"] is None
    assert any("H(level | X)" in note for note in result["notes"])


def test_a_traced_model_can_be_sure_and_can_be_saved(tmp_path):
    y = np.arange(40) % 2 == 0
    result = trace(np.random.default_rng(0).random((40, 2)), y, [np.zeros(40), np.where(y, np.inf, -np.inf)])
    assert result.to_dict()["lmc"]["round"] == 2
    assert not any("level" in note for note in result.to_dict()["notes"])
    for name in ("a.html", "a.csv", "a.json"):
        result.save(tmp_path / name)
    assert list(pd.read_csv(tmp_path / "a.csv")["ify"]) == [0, 1]


@pytest.mark.parametrize(
    ("staged", "cause"),
    [
        ([], "empty"),
        ([np.zeros(3)], "shape"),
        (np.zeros(10), "shape"),
        ([np.full(10, np.nan)], "NaN"),
        ([["a"] * 10], "not numbers"),
    ],
)
def test_bad_scores_are_explained(staged, cause):
    with pytest.raises(InputError, match=cause):
        trace(np.arange(10.0)[:, None], np.arange(10) % 2, staged)


def fitted(X, y, **options):
    return GradientBoostingClassifier(n_estimators=15, learning_rate=1, random_state=0, **options).fit(X, y)


@pytest.mark.parametrize("columns", [1, slice(None)])
def test_probabilities_are_refused_until_they_are_named(columns):
    heart = load("heart")
    model = fitted(heart.X, heart.y)
    staged = [each[:, columns] for each in model.staged_predict_proba(heart.X)]
    with pytest.raises(InputError, match="scores="):
        trace(heart.X, heart.y, staged)
    errors = trace(heart.X, heart.y, staged, scores="probability").to_frame()["train_error"]
    assert errors.iloc[-1] == pytest.approx(1 - model.score(heart.X, heart.y))


def test_every_kind_of_score_gives_one_path():
    heart = load("heart")
    logits = list(fitted(heart.X, heart.y).staged_decision_function(heart.X))
    ways = {
        None: [each / 2 for each in logits],
        "log_odds": logits,
        "probability": [1 / (1 + np.exp(-each)) for each in logits],
    }
    first, *others = (trace(heart.X, heart.y, ways[kind], scores=kind).to_frame() for kind in ways)
    for other in others:
        pd.testing.assert_frame_equal(first, other)
    with pytest.raises(InputError, match="not probabilities"):
        trace(heart.X, heart.y, logits, scores="probability")


@pytest.mark.parametrize(
    "names", [("-1", "+1"), ("9", "10"), ("yes", "no"), ("a", "B"), (7, 3), (True, False)]
)
def test_classes_are_in_scikit_learns_order(names):
    heart = load("heart")
    y = np.array(names)[heart.y]
    model = fitted(heart.X, y)
    result = trace(heart.X, y, model.staged_decision_function(heart.X), scores="log_odds")
    assert result.to_dict()["mean"]["train_error"] == pytest.approx(
        [np.mean(each != y) for each in model.staged_predict(heart.X)]
    )


def test_many_classes_and_test_rows_agree_with_an_independent_calculation():
    wine = load("wine")
    X, y, test = wine.X, np.array(["10", "9", "a"])[wine.y], np.arange(len(wine.y)) % 3 == 0
    model = fitted(X[~test], y[~test], max_depth=1)
    staged = list(model.staged_predict_proba(X))
    result = trace(X, y, staged, bins=10, scores="probability", test=test).to_dict()
    for at, shares in enumerate(staged):
        wrong = model.classes_[shares.argmax(axis=1)] != y
        level = np.minimum(shares[~test] * 10 // 1, 9) @ [100, 10, 1]
        assert result["mean"]["test_error"][at] == pytest.approx(wrong[test].mean())
        assert result["mean"]["train_error"][at] == pytest.approx(wrong[~test].mean())
        assert result["mean"]["ify"][at] == pytest.approx(
            mutual_info_score(level, y[~test]) / mutual_info_score(y[~test], y[~test])
        )
    assert result["baseline_error"] == pytest.approx(np.mean(y[test] != "9"))
    by_number = trace(X, y, staged, bins=10, scores="probability", test=np.flatnonzero(test))
    assert by_number.to_dict() == result


def test_one_class_against_the_rest_takes_that_classs_column():
    iris = load("iris")
    staged = list(fitted(iris.X, iris.y).staged_predict_proba(iris.X))
    whole = trace(iris.X, iris.y, staged, scores="probability", positive=0)
    column = trace(iris.X, iris.y == 0, [each[:, 0] for each in staged], scores="probability")
    pd.testing.assert_frame_equal(whole.to_frame(), column.to_frame())
    with pytest.raises(InputError, match="positive="):
        trace(iris.X, iris.y, [each[:, 0] for each in staged], scores="probability")


@pytest.mark.parametrize(
    ("test", "cause"),
    [([10], "from 0"), ([0.5], "from 0"), ([0, 1] * 5, "mask"), ([0, 2, 4, 6, 8], "Every row")],
)
def test_bad_test_rows_are_explained(test, cause):
    with pytest.raises(InputError, match=cause):
        trace(np.arange(10.0)[:, None], np.arange(10) % 2, [np.zeros(10)], test=test)


def test_a_model_that_sees_more_than_the_bins_is_explained():
    X, y = np.arange(40)[:, None], np.arange(40) % 4 == 0
    drawn = picture(trace(X, y, [10 * y - 5], bins=3))
    assert drawn["numbers"]["of_ceiling"] == [1]
    assert "above the lossless line" in drawn["aside"]
    assert "above the lossless line" in drawn["print"]["annotations"][-1]["text"].replace("<br>", " ")
    assert "above the lossless line" not in picture(trace(X, y, [X[:, 0] * 0 - 1], bins=3))["aside"]


def test_trace_takes_the_reading_options_that_its_notes_name():
    X, y = pd.DataFrame({"id": range(60), "size": np.arange(60) % 7}), np.arange(60) % 2
    assert trace(X, y, [y - 0.5]).to_dict()["dataset"]["features"] == 1
    assert trace(X, y, [y - 0.5], keep="id").to_dict()["dataset"]["features"] == 2


def test_a_model_in_place_of_its_scores_is_sent_to_run():
    with pytest.raises(InputError, match="model="):
        trace([[1], [2], [3], [4]], [0, 0, 1, 1], GradientBoostingClassifier())
