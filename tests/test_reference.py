"""The paper's settings, against means of 100 runs of scikit-learn 1.9's GradientBoostingClassifier."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from lmc_dash import run
from lmc_dash.data import catalogue
from lmc_dash.experiment.definition import binned
from lmc_dash.experiment.training import train_run
from lmc_dash.settings import SCALES, Settings
from lmc_dash.theory.records import MEASURES

ROUNDS = np.array([1, 3, 10, 100])  # the range scale stops at 10, since scikit-learn's trees freeze later
TOLERANCE = {
    "ifx": 0.025,
    "ify": 0.03,
    "margin": 0.04,
    "train_error": 0.01,
    "test_error": 0.012,
    "lmc": 0.004,
}
CURVES = {
    ("credit", "probability", "ifx"): [0.3472, 0.5505, 0.2267, 0.0983],
    ("credit", "probability", "ify"): [0.4962, 0.8593, 1.0, 1.0],
    ("credit", "probability", "margin"): [0.5088, 0.756, 0.9846, 1.0],
    ("credit", "probability", "train_error"): [0.1487, 0.0636, 0.0002, 0.0],
    ("credit", "probability", "test_error"): [0.2966, 0.2832, 0.2719, 0.2571],
    ("heart", "probability", "ifx"): [0.1953, 0.2271, 0.14, 0.14],
    ("heart", "probability", "ify"): [0.9377, 1.0, 1.0, 1.0],
    ("heart", "probability", "margin"): [0.7347, 0.989, 1.0, 1.0],
    ("heart", "probability", "train_error"): [0.0191, 0.0004, 0.0, 0.0],
    ("heart", "probability", "test_error"): [0.2641, 0.2462, 0.2331, 0.227],
    ("wdbc", "probability", "ifx"): [0.1278, 0.1232, 0.117, 0.117],
    ("wdbc", "probability", "ify"): [0.9908, 1.0, 1.0, 1.0],
    ("wdbc", "probability", "margin"): [0.771, 0.9992, 1.0, 1.0],
    ("wdbc", "probability", "train_error"): [0.0022, 0.0, 0.0, 0.0],
    ("wdbc", "probability", "test_error"): [0.0732, 0.0687, 0.067, 0.0664],
    ("chess", "probability", "ifx"): [0.1663, 0.2492, 0.1225, 0.0938],
    ("chess", "probability", "ify"): [0.8476, 0.9622, 0.9999, 1.0],
    ("chess", "probability", "margin"): [0.6718, 0.9253, 0.9961, 1.0],
    ("chess", "probability", "train_error"): [0.0551, 0.0202, 0.0004, 0.0],
    ("chess", "probability", "test_error"): [0.0634, 0.0275, 0.0096, 0.0083],
    ("survival", "probability", "ifx"): [0.3318, 0.5075, 0.1475, 0.1322],
    ("survival", "probability", "ify"): [0.5739, 0.9188, 0.9746, 0.9746],
    ("survival", "probability", "margin"): [0.5744, 0.8404, 0.9784, 0.979],
    ("survival", "probability", "train_error"): [0.1169, 0.0407, 0.0105, 0.0105],
    ("survival", "probability", "test_error"): [0.3071, 0.3199, 0.3339, 0.3403],
    ("credit", "range", "ifx"): [0.3497, 0.6492, 0.6456],
    ("credit", "range", "ify"): [0.4963, 0.8245, 1.0],
    ("credit", "range", "margin"): [0.5061, 0.4463, 0.468],
    ("credit", "window", "ifx"): [0.1384, 0.1988, 0.1075, 0.0983],
    ("credit", "window", "ify"): [0.3726, 0.6821, 0.9982, 1.0],
    ("credit", "window", "margin"): [0.5468, 0.7845, 0.9947, 1.0],
    ("survival", "range", "ifx"): [0.3319, 0.6556, 0.7359],
    ("survival", "range", "ify"): [0.5739, 0.9124, 0.9746],
    ("survival", "range", "margin"): [0.5655, 0.5465, 0.5878],
    ("survival", "window", "ifx"): [0.2671, 0.2073, 0.1236, 0.1176],
    ("survival", "window", "ify"): [0.5274, 0.8859, 0.9424, 0.9272],
    ("survival", "window", "margin"): [0.6739, 0.907, 0.979, 0.979],
}
STARS = {
    "credit": [0.0983, 1.0],
    "heart": [0.14, 1.0],
    "wdbc": [0.117, 1.0],
    "chess": [0.0938, 1.0],
    "survival": [0.1125, 0.9746],
}


@cache
def experiment(name, runs=100, **changes):
    """The mean curves and the mean star."""
    settings = Settings(**changes)
    data = binned(catalogue.load(name), settings.bins)
    done = [train_run(data, settings, index) for index in range(runs)]
    stars = [(each.geometry.lmc_x, each.geometry.lmc_y) for each in done]
    return np.mean([each.curves for each in done], axis=0), np.mean(stars, axis=0)


@pytest.mark.parametrize(("name", "scale", "measure"), CURVES)
def test_mean_curves(name, scale, measure):
    expected = CURVES[name, scale, measure]
    curve = experiment(name)[0][SCALES.index(scale), MEASURES.index(measure)]
    assert curve[ROUNDS[: len(expected)] - 1] == pytest.approx(expected, abs=TOLERANCE[measure])


@pytest.mark.parametrize("name", STARS)
def test_the_star_is_reached_unless_the_data_is_noisy(name):
    curves, star = experiment(name)
    assert star == pytest.approx(STARS[name], abs=TOLERANCE["lmc"])
    assert (curves[0, :2, -1] == pytest.approx(star, abs=1e-12)) == (name != "survival")


def test_stumps_never_make_credit_lossless_and_overfit_it():
    curves = experiment("credit", runs=10, depth=1, rounds=1000)[0][0]
    assert curves[1].max() < 0.8
    assert curves[4, -1] > curves[4].min() + 0.02


def test_boosting_memorises_flipped_labels_on_its_way_to_the_star():
    curves, star = experiment("chess", runs=10, label_noise=0.2, rounds=300)
    assert curves[0, :2, -1] == pytest.approx(star, abs=1e-12)
    assert curves[0, 4, [0, -1]] == pytest.approx([0.08, 0.21], abs=0.02)


def test_a_forest_is_lossless_but_does_not_compress():
    ifx, ify, *_ = experiment("credit", runs=2, learner="forest")[0][0, :, -1]
    assert (ifx, ify) == pytest.approx((0.59, 1), abs=TOLERANCE["ifx"])


# Means of 200 splits (digits: 60), with one of scikit-learn's boosters for each of more than two classes.
HELD_OUT = json.loads((Path(__file__).parent / "held_out_reference.json").read_text())


@pytest.mark.parametrize("name", HELD_OUT["datasets"])
def test_held_out_curves_and_many_classes(name):
    expected = dict(HELD_OUT["datasets"][name])
    result = run(name, Settings(**expected.pop("settings"), held_out=True), cache=False)
    found = {name: column[np.array(HELD_OUT["rounds"]) - 1] for name, column in result.columns().items()}
    found["test_balanced_error"] = found["balanced_error"]
    found["lmc"] = [result.trajectories.geometry.lmc_x, result.trajectories.geometry.lmc_y]
    for measure, values in expected.items():
        assert found[measure] == pytest.approx(values, abs=HELD_OUT["tolerance"][measure]), measure
