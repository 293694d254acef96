"""The held-out view, against plain calculations."""

import base64
import zlib
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score, mutual_info_score

from lmc_dash import Settings, run
from lmc_dash.data import sources
from lmc_dash.data.choices import NO_CHOICES
from lmc_dash.experiment import codec
from lmc_dash.experiment.definition import Experiment, binned
from lmc_dash.experiment.outcome import Outcome
from lmc_dash.experiment.records import Run
from lmc_dash.experiment.training import set_up, train_run
from lmc_dash.figures.picture import picture
from lmc_dash.learners import Learner, Words
from tests.test_measures import plain_levels

ON = Settings(held_out=True, runs=8, rounds=30)


def panels_of(drawn):
    return {panel["name"]: panel for panel in drawn["panels"]}


@pytest.mark.parametrize("classes", [2, 3])
def test_the_measures_follow_their_definitions(classes):
    rng, given = np.random.default_rng(0), []
    X, y = (
        rng.integers(6, size=(150, 3)),
        rng.choice(classes, 150, p=[0.7, *[0.3 / (classes - 1)] * (classes - 1)]),
    )

    def guess(task, rounds):
        given.append(rng.normal(size=(rounds, *task.score_shape)))
        yield from (given[-1][:7], given[-1][7:21], given[-1][21:22], given[-1][22:])

    settings = replace(ON, runs=4, rounds=27, score_bins=5)
    dataset = sources.load((X, y == 1), NO_CHOICES)
    experiment = Experiment(replace(dataset, y=y.astype(np.uint8), classes=tuple("abc"[:classes])), settings)
    data, model = binned(experiment.dataset, 100), Learner("guess", Words("", ""), (), guess)
    runs = [codec.pack(train_run(data, settings, index, learner=model)) for index in range(4)]
    found = Outcome.gather(experiment, (codec.unpack(each, Run) for each in runs)).to_dict()["held_out"]
    assert found["rounds"] == [*range(1, 21), 25, 27]

    def level(scores):
        return [str(each) for each in plain_levels(scores, "probability", 5).T]

    def entropy(values):
        return mutual_info_score(values, values)

    measures, votes = [], [[] for _ in y]
    for index, scores in enumerate(given):
        _, train, test = set_up(data, settings, index)
        shuffled = np.random.default_rng([index, 0]).permutation(y[train])
        trained, tested = np.split(scores[-1], [len(train)], axis=-1)
        predicted = tested > 0 if classes == 2 else tested.argmax(axis=0)
        for row, label in zip(test, predicted, strict=True):
            votes[row].append(int(label))
        measures.append(
            [
                entropy(level(tested)) / entropy([str(row) for row in X[test]]),
                mutual_info_score(level(tested), y[test]) / entropy(y[test]),
                mutual_info_score(level(trained), shuffled) / entropy(shuffled),
                1 - balanced_accuracy_score(y[test], predicted),
            ]
        )
    names = ("ifx", "ify", "chance_ify", "balanced_error")
    assert [found[name][-1] for name in names] == pytest.approx(np.mean(measures, axis=0))
    bits = [
        stats.entropy(np.bincount(each), base=2) + (len(set(each)) - 1) / (2 * len(each) * np.log(2))
        for each in votes
        if len(each) >= 2
    ]
    assert found["expressed"][-1] == pytest.approx(np.mean(bits))


def test_the_switch_changes_no_other_number():
    on, off = (
        run("moons", replace(ON, held_out=each, subsample=0.8, label_noise=0.1)) for each in (True, False)
    )
    assert on.to_dict()["mean"] == off.to_dict()["mean"]
    assert "held_out" not in off.to_dict() and off.final_expressed is None
    assert on.final_expressed == on.to_dict()["held_out"]["expressed"][-1]
    assert panels_of(picture(on)).keys() - panels_of(picture(off)).keys() == {"disagreement", "expressed"}


def test_one_run_cannot_disagree():
    result = run("moons", replace(ON, runs=1))
    assert result.to_dict()["held_out"]["expressed"] is None
    assert list(panels_of(picture(result))) == ["histogram", "surface", "errors", "information"]


def test_what_is_kept_is_bounded_whatever_the_rows_and_rounds():
    X = np.random.default_rng(0).normal(size=(6000, 1))
    result = run((X, X[:, 0] > 0), replace(ON, rounds=5000, runs=2, depth=1))
    assert result.held_out.votes.shape == (2, 2000, 62)
    assert result.held_out.rounds[-1] == 5000


def test_the_plane_holds_the_test_path_and_the_chance_level():
    result = run("credit", ON)
    drawn, curves = picture(result), result.to_dict()["held_out"]
    traces = {trace.get("name"): trace for trace in drawn["plane"]["data"]}
    assert traces["Test rows"]["y"] == pytest.approx(curves["ify"], abs=1e-5)
    assert traces["Chance level"]["y"] == pytest.approx(curves["chance_ify"], abs=1e-5)
    assert drawn["plane"]["layout"]["yaxis"]["range"][0] <= min(curves["chance_ify"])
    assert {"Test rows", "Chance level"} < {entry["label"] for entry in drawn["legend"]}
    assert (
        f"biased upward, on the test rows too: shuffled labels reach {max(curves['chance_ify']):.2f}"
        in drawn["aside"]
    )
    assert drawn["numbers"]["expressed"][20:25] == [None] * 4 + [
        pytest.approx(curves["expressed"][20], abs=1e-5)
    ]


def test_balanced_error_comes_first_when_the_classes_are_very_unequal():
    rng = np.random.default_rng(0)
    rare = run((rng.normal(size=(1000, 3)), np.arange(1000) < 60), replace(ON, depth=1, rounds=2))
    assert rare.trajectories.mean["test_error"][-1] < 0.07 and rare.held_out.mean["balanced_error"][-1] > 0.49
    for result, first in ((rare, "balanced"), (run("heart", ON), "train")):
        assert panels_of(picture(result))["errors"]["keys"][0]["label"] == first
        assert ("balanced error first" in picture(result)["aside"]) == (first == "balanced")


def test_the_map_lights_up_where_the_labels_are_random():
    rng = np.random.default_rng(0)
    X = rng.random((1500, 2))
    y = np.where((X[:, 0] > 0.5) & (X[:, 1] < 0.5), rng.random(1500) < 0.5, X[:, 0] > 0.5)
    packed = panels_of(picture(run((X, y), ON)))["disagreement"]["map"]["shades"]
    shades = np.frombuffer(zlib.decompress(base64.b64decode(packed["deflated"])), np.uint8)
    last = shades.reshape(packed["shape"])[-1]
    assert last[:28, 36:].mean() > 10 > 1 > max(last[:, :28].mean(), last[36:].mean())
