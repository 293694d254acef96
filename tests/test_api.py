"""`run`, `load` and `compare`, and the cache under them."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from lmc_dash import InputError, Settings, compare, load, run, sweep, trace
from lmc_dash.data import catalogue
from lmc_dash.experiment import definition, training

SMALL = Settings(runs=6, rounds=20)


@pytest.fixture
def trained(monkeypatch):
    """The numbers of the runs that have been trained."""
    indices, train_in_steps = [], training.train_in_steps

    def counting(data, settings, index, *more):
        if len(data.y) > 8:  # not the warm-up
            indices.append(index)
        return train_in_steps(data, settings, index, *more)

    monkeypatch.setattr(training, "train_in_steps", counting)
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
    run((X, 1 - y), one)
    run((X, y), Settings(runs=1, rounds=3, seed=1))
    monkeypatch.setattr(definition, "library_versions", lambda: "another")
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
    assert len([each for each in swept.figure().data if each.marker.symbol == "star"]) == 1, "they share it"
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


def test_progress_is_called_once_for_each_run():
    calls = []
    run("heart", Settings(runs=2, rounds=20))
    run("heart", SMALL, progress=lambda: calls.append(1))
    assert len(calls) == 6


def test_load_gives_the_data_as_it_is_read():
    frame = pd.DataFrame({"kind": list("abcabc"), "size": [1.5, 2, 3, 4, 5, 6], "weight": [9, 8, 9, 8, 9, 9]})
    data = load(frame, target="kind", drop="weight")
    assert (data.columns, data.classes, data.target) == (("size",), ("a", "b", "c"), "kind")
    assert (data.X.ravel().tolist(), data.y.tolist()) == (list(frame["size"]), [0, 1, 2, 0, 1, 2])


def test_a_model_gets_the_splits_of_the_learners_and_keeps_its_own_rounds():
    model = GradientBoostingClassifier(loss="exponential", learning_rate=1, max_depth=1, n_estimators=7)
    theirs = run("moons", Settings(runs=3), model=model).to_dict()
    ours = run("moons", Settings(runs=3, rounds=7, depth=1)).to_dict()
    assert theirs["mean"]["test_error"] == pytest.approx(ours["mean"]["test_error"], abs=1e-12)
    assert theirs["settings"]["learner"] == "GradientBoostingClassifier"
    assert "depth" not in theirs["settings"]


def test_a_model_that_cannot_be_run_so_is_explained():
    with pytest.raises(InputError, match="no stages"):
        run("moons", SMALL, model=SVC())
    with pytest.raises(InputError, match="no notice of depth"):
        run("moons", Settings(depth=2), model=GradientBoostingClassifier())
    with pytest.raises(InputError, match="model="):
        run("moons", GradientBoostingClassifier())


def test_results_and_traces_are_compared_in_every_export(tmp_path):
    iris = load("iris")
    model = GradientBoostingClassifier(n_estimators=5).fit(iris.X, iris.y)
    traced = trace(iris.X, iris.y, model.staged_predict_proba(iris.X), scores="probability")
    both = compare({"ours": run("iris", SMALL), "<b>$theirs$": traced})
    assert both.to_frame()["final_test_error"].isna().tolist() == [False, True]
    for kind in ("html", "csv", "json", "pdf", "svg", "png"):
        both.save(tmp_path / f"both.{kind}")
    assert pd.read_csv(tmp_path / "both.csv")["experiment"].tolist() == ["ours", "<b>$theirs$"]
    assert "&lt;b&gt;$theirs$" in (tmp_path / "both.svg").read_text("utf-8")
    assert "Fisher" in (tmp_path / "both.html").read_text("utf-8"), "the data keeps its credit"
    assert compare({"alone": traced}).figure(plot="evidence").layout.annotations[0].text
    with pytest.raises(InputError, match="not a result"):
        compare({"ours": model})


def test_a_model_picks_columns_by_name_and_is_cached_by_them():
    y = np.arange(60) % 2
    frame = pd.DataFrame({"signal": y + 0.5, "noise": np.arange(60) % 3 + 0.5, "label": y})
    swapped = frame.rename(columns={"signal": "noise", "noise": "signal"})
    model = make_pipeline(make_column_transformer(("passthrough", ["signal"])), GradientBoostingClassifier())
    right, wrong = (run(each, Settings(runs=1, rounds=3), model=model) for each in (frame, swapped))
    assert right.to_dict()["mean"]["test_error"][-1] == 0
    assert wrong.to_dict()["mean"]["test_error"][-1] > 0.3
    assert (right.inside(3).rows.eval("after > 0") == y).all()


def test_a_path_may_begin_at_home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    run("heart", SMALL, progress=None).save("~/one.json")
    sweep("heart", "depth", [6], SMALL).save("~/many.csv")
    assert (tmp_path / "one.json").exists() and (tmp_path / "many.csv").exists()


def test_settings_in_place_of_a_sweeps_values_are_explained():
    with pytest.raises(InputError, match="settings="):
        sweep("heart", {"depth": [1, 2]}, SMALL)


def test_a_result_describes_itself():
    few = run("heart", Settings(runs=1, rounds=1))
    assert repr(few) == "<Result: heart, 1 run of 1 round, LMC not reached by any run>"
    assert few.claims["reaches_lmc"].evidence == "0 of 1 run arrives."
