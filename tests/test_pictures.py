"""What is sent to the browser."""

import html
import json

import numpy as np
import pandas as pd
import pytest

from lmc_dash import Settings, run
from lmc_dash.experiment.comparison import Comparison
from lmc_dash.figures.comparison import Look, comparison_picture
from lmc_dash.figures.picture import picture
from lmc_dash.figures.theme import spaced_rounds


@pytest.mark.parametrize("show", ["mean", "runs", "grid"])
@pytest.mark.parametrize(
    ("name", "settings", "megabytes"),
    [
        ("credit", Settings(), 1),
        ("gaussians", Settings(held_out=True), 1),
        # Stumps never settle, so nothing here compresses. The size stops growing at 100 runs.
        ("gaussians", Settings(rounds=5000, bins=1000, depth=1, runs=100, scale="range"), 5),
    ],
)
def test_a_picture_stays_small(name, settings, megabytes, show, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("LMC_HOME", str(tmp_path_factory.getbasetemp() / "pictures"))
    assert len(json.dumps(picture(run(name, settings), show), allow_nan=False)) < megabytes * 10**6


@pytest.mark.parametrize("show", ["mean", "runs", "grid"])
@pytest.mark.parametrize(
    "settings", [{"rounds": 1, "runs": 1}, {"bins": 2, "runs": 3}, {"depth": 12, "runs": 7}]
)
@pytest.mark.parametrize("name", ["wdbc", "checkerboard"])
def test_the_axes_hold_every_point(name, settings, show):
    figure = picture(run(name, Settings(**settings)), show)["plane"]
    for key in "xy":
        values = np.array([value for trace in figure["data"] for value in trace[key] if value is not None])
        low, high = figure["layout"][f"{key}axis"]["range"]
        assert low <= values.min() <= values.max() < high


def test_the_surface_names_the_categories_that_labelled_rows_have():
    rows = [["<b>", 1, "no"], ["gone", 2, None], ["red", 3, "yes"], ["red", 5, "yes"]] * 10
    result = run(pd.DataFrame(rows, columns=["colour", "size", "label"]), Settings(runs=1, rounds=2))
    surface = picture(result)["panels"][1]["figure"]
    across = surface["layout"]["xaxis"]
    names = dict(zip(across["tickvals"], across["ticktext"], strict=True))
    assert [{names[round(x)] for x in each["x"]} for each in surface["data"]] == [{"&lt;b&gt;"}, {"red"}]


@pytest.mark.parametrize("rounds", [1, 150, 151, 5000])
def test_spaced_rounds_rise_from_the_first_to_the_last(rounds):
    kept = spaced_rounds(rounds, 150)
    assert (kept[0], kept[-1], len(kept)) == (1, rounds, min(rounds, 150))
    assert (np.diff(kept) > 0).all()


def test_the_hover_and_the_table_have_the_same_numbers():
    drawn = picture(run("heart", Settings(runs=5, rounds=12)))
    path, table = drawn["plane"]["data"][0], drawn["numbers"]
    assert (path["x"], path["y"]) == (table["ifx"], table["ify"])
    assert [each[-1] for each in path["customdata"]] == table["test_error"]


def test_six_runs_give_their_own_rounds_as_playback_reaches_them():
    result = run("waveform", Settings(runs=6, rounds=60))
    drawn, runs = picture(result, "grid"), result.trajectories
    assert {(entry["when"], entry["round"]) for entry in drawn["legend"]} == {("", None)}
    notes = [(trace["text"][0], trace["meta"]["from"]) for trace in drawn["plane"]["data"] if "text" in trace]
    assert runs.departures.any()
    assert sorted(notes) == sorted(
        [(f"LMC at {n}", n) for n in runs.arrivals] + [(f"off at {n}<br> ", n) for n in runs.departures if n]
    )


def test_the_curves_are_shaded_by_the_median_runs_phases():
    layout = picture(run("credit"))["panels"][-1]["figure"]["layout"]
    assert [(shape["x0"], shape["x1"]) for shape in layout["shapes"]] == [(1, 8), (8, 18)]
    assert [label["text"] for label in layout["annotations"]] == ["fitting", "compressing", "at rest"]


@pytest.mark.parametrize("held_out", [False, True])
@pytest.mark.parametrize("name", ["credit", "survival", "moons"])
def test_the_baseline_is_named_clear_of_the_lines(name, held_out):
    panels = picture(run(name, Settings(runs=10, held_out=held_out)))["panels"]
    figure = next(panel["figure"] for panel in panels if panel["name"] == "errors")
    label, top = figure["layout"]["annotations"][-1], figure["layout"]["yaxis"]["range"][1]
    assert label["text"].startswith("baseline") and 0 < label["y"] < 0.95 * top
    assert all(abs(line["y"][-1] - label["y"]) > 0.06 * top for line in figure["data"] if "name" in line)


def test_an_edge_too_short_for_its_name_goes_without():
    for name, label in (("credit", "maximal compression"), ("moons", "")):
        figure = picture(run(name, Settings(runs=5, rounds=20, held_out=True)))["plane"]
        assert figure["layout"]["shapes"][-1]["label"]["text"] == label


def test_a_shared_star_has_no_experiments_colour():
    def stars(*results):
        data = comparison_picture(Comparison(["a", "b"], list(results)), Look())["plane"]["data"]
        return [each["marker"]["color"] for each in data if each.get("marker", {}).get("symbol") == "star"]

    deep, shallow = (run("heart", Settings(runs=2, depth=depth)) for depth in (6, 1))
    assert stars(deep, shallow) == ["var(--star)"]


def test_names_stay_text():
    name = "<a href='x'>%{x} $1$"
    result = run(
        pd.DataFrame({name: [1, 2, 3, 4] * 5, "b": [1, 2, 3, 4, 5] * 4, "label": [0, 1] * 10}),
        Settings(runs=1),
    )
    title = picture(result)["panels"][1]["figure"]["layout"]["xaxis"]["title"]["text"]
    series = comparison_picture(Comparison([name], [result]), Look())["plane"]["data"][0]["name"]
    for shown in (title, series):
        assert html.unescape(shown) == name
        assert not any(markup in shown for markup in ("<", "%{", "$"))


def test_six_runs_explain_marks_that_the_first_run_lacks():
    result = run("survival", Settings(runs=6, rounds=5, seed=3))
    assert [each.noisy for each in result.trajectories.geometries[:2]] == [0, 1]
    named = [each["name"] for each in picture(result, "grid")["plane"]["data"] if each["showlegend"]]
    assert "Best lossless model" in named and len(named) == len(set(named))
