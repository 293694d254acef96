"""What is sent to the browser."""

import json

import numpy as np
import pandas as pd
import pytest

from lmc_dash import Settings, run
from lmc_dash.figures.picture import picture


@pytest.mark.parametrize("show", ["mean", "runs", "grid"])
@pytest.mark.parametrize(
    ("name", "settings", "megabytes"),
    [
        ("credit", Settings(), 1),
        ("gaussians", Settings(), 1),
        # Stumps never settle, so nothing here compresses. The size stops growing at 100 runs.
        ("gaussians", Settings(rounds=5000, bins=1000, depth=1, runs=100, scale="range"), 5),
    ],
)
def test_a_picture_stays_small(name, settings, megabytes, show, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("LMC_HOME", str(tmp_path_factory.getbasetemp() / "pictures"))
    assert len(json.dumps(picture(run(name, settings), show), allow_nan=False)) < megabytes * 10**6


@pytest.mark.parametrize(
    ("name", "settings", "number", "words"),
    [
        ("credit", {}, 1, "a single tree"),
        ("credit", {}, 2, "fitting the training rows"),
        ("credit", {}, 14, "lossless, now compressing"),
        ("credit", {}, 100, "on the star"),
        ("credit", {"depth": 1}, 20, "fitting"),
        ("credit", {"learner": "forest", "runs": 2}, 100, "lossless, but not compressing"),
        ("credit", {"bins": 2}, 100, "not lossless"),
        ("survival", {}, 100, "as compressed as noisy data allows"),
    ],
)
def test_the_sentence_follows_the_numbers(name, settings, number, words):
    drawn = picture(run(name, Settings(**{"runs": 20} | settings)))
    assert words in drawn["sentences"][drawn["situations"][number - 1]][0]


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
    surface = picture(result)["panels"]["surface"]
    across = surface["layout"]["xaxis"]
    names = dict(zip(across["tickvals"], across["ticktext"], strict=True))
    assert [{names[round(x)] for x in each["x"]} for each in surface["data"]] == [{"&lt;b&gt;"}, {"red"}]
