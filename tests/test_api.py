"""`run`, `sweep` and `trace`, and the cache under them."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score

from lmc_dash import InputError, Settings, run, sweep, trace
from lmc_dash.data import catalogue
from lmc_dash.experiment import definition, training

SMALL = Settings(runs=6, rounds=20)


@pytest.fixture
def trained(monkeypatch):
    """The numbers of the runs that have been trained."""
    indices, train_run = [], training.train_run

    def counting(data, settings, index):
        if len(data.y) > 8:  # not the warm-up
            indices.append(index)
        return train_run(data, settings, index)

    monkeypatch.setattr(training, "train_run", counting)
    return indices


def test_the_result_has_the_public_shape():
    result = json.loads(json.dumps(run("credit", SMALL).to_dict(), allow_nan=False))
    assert result["format"] == 1
    assert (
        result["dataset"].items()
        >= {"name": "credit", "rows": 1000, "features": 24, "positives": 300}.items()
    )
    assert {name: len(curve) for name, curve in result["mean"].items()} == dict.fromkeys(
        ["ifx", "ify", "margin", "train_error", "test_error"], 20
    )
    assert result["lmc"]["x"] == pytest.approx(stats.entropy([3, 7], base=2) / np.log2(500))
    assert list(result["landmarks"]) == ["first_model", "train_min", "test_min", "margin_max"]


def test_threads_and_the_cache_change_no_number():
    ways = [{"jobs": 1, "cache": False}, {"jobs": 3, "cache": False}, {}, {}]
    first, *others = (run("heart", SMALL, **way).to_dict() for way in ways)
    assert others == [first] * 3


def test_only_missing_runs_are_trained(trained):
    few = run("heart", Settings(runs=3, rounds=20))
    many = run("heart", SMALL)
    run("heart", Settings(runs=6, rounds=20, scale="range"))
    assert sorted(trained) == [0, 1, 2, 3, 4, 5]
    assert np.array_equal(few.trajectories.curves["ifx"], many.trajectories.curves["ifx"][:3])


def test_the_cache_is_keyed_by_content_settings_and_method(trained, monkeypatch):
    X, y, one = catalogue.load("sonar").X, catalogue.load("sonar").y, Settings(runs=1, rounds=3)
    run("sonar", one)
    run((X.copy(), y), one)
    assert len(trained) == 1
    run((X, ~y), one)
    run((X, y), Settings(runs=1, rounds=3, seed=1))
    monkeypatch.setattr(definition, "METHOD_VERSION", "another")
    run((X, y), one)
    assert len(trained) == 4


def test_no_cache_leaves_nothing_on_disk(private_home):
    run("heart", SMALL, cache=False)
    assert not (private_home / "results").exists()


def test_frames_and_figures_hold_the_same_numbers():
    result = run("survival", SMALL)
    per_run, mean = result.to_frame(per_run=True), result.to_frame().set_index("round")
    assert np.allclose(per_run.groupby("round")["ifx"].mean(), mean["ifx"])
    assert np.allclose(per_run.groupby("round")["test_error"].std(), mean["test_error_sd"])
    assert np.allclose(result.figure().data[0].x, mean["ifx"], atol=1e-5)
    assert {"Best lossless model", "Margin maximiser"} < {each.name for each in result.figure().data}
    assert len([each for each in result.figure("grid", "unit").data if each.name == "First tree"]) == 6
    assert "var(--" not in result.figure("runs").to_json()


def test_a_sweep_is_its_experiments():
    swept = sweep("heart", "depth", [1, 3], SMALL)
    assert swept.labels == ["depth 1", "depth 3"]
    alone = run("heart", Settings(depth=3, runs=6, rounds=20), cache=False).to_dict()
    assert swept.to_dict()["results"][1] == alone
    assert swept.to_frame()["final_test_error"][1] == alone["mean"]["test_error"][-1]
    assert len([each for each in swept.figure().data if each.marker.symbol == "star"]) == 2
    assert sweep(over="dataset", values=["heart", "sonar"], settings=SMALL).labels == ["heart", "sonar"]


def test_experiments_that_differ_only_in_their_data_get_different_labels():
    X, y = catalogue.load("sonar").X, catalogue.load("sonar").y
    assert len(set(sweep(over="dataset", values=[(X[:, :3], y), (X[:, 3:6], y)], settings=SMALL).labels)) == 2


def test_a_setting_given_as_an_argument_is_explained():
    with pytest.raises(InputError, match=r"Settings\(depth="):
        run("credit", depth=3)


def test_a_dataframe_runs_with_its_target():
    moons = catalogue.load("moons")
    frame = pd.DataFrame({"side": np.where(moons.y, "up", "down"), "a": moons.X[:, 0], "b": moons.X[:, 1]})
    assert (
        run(frame, SMALL, target="side", positive="up").to_dict()["mean"]
        == run("moons", SMALL).to_dict()["mean"]
    )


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
