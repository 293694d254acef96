"""What is said about an experiment."""

import json
import shlex
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pandas as pd
import pytest

from lmc_dash import Settings, run
from lmc_dash.data.choices import Choices
from lmc_dash.experiment.definition import binned
from lmc_dash.experiment.outcome import Outcome
from lmc_dash.experiment.training import train_run
from lmc_dash.figures.captions import caption, command, python_lines
from lmc_dash.figures.picture import picture
from lmc_dash.learners import Learner, Words
from lmc_dash.theory.rounding import percent, rounded

SMALL = Settings(runs=4, rounds=10)


def said(drawn, number):
    headline, rest = drawn["sentences"][drawn["situations"][number - 1]]
    values = {name: column[number - 1] for name, column in drawn["numbers"].items()}
    return f"{headline} {rest.format(**{name: percent(value or 0) for name, value in values.items()})}"


@pytest.mark.parametrize(
    ("name", "settings", "number", "words"),
    [
        ("credit", {}, 1, "a single tree"),
        ("credit", {}, 2, "fitting the training rows"),
        ("credit", {}, 10, "lossless, now compressing"),
        ("credit", {}, 100, "on the star"),
        ("credit", {"depth": 1}, 20, "fitting"),
        ("credit", {"learner": "forest", "runs": 2}, 100, "lossless, but not compressing"),
        ("credit", {"bins": 2}, 100, "not lossless"),
        ("survival", {}, 100, "as compressed as noisy data allows"),
    ],
)
def test_the_sentence_follows_the_numbers(name, settings, number, words):
    sentence = said(picture(run(name, Settings(**{"runs": 20} | settings))), number)
    assert words in sentence
    assert "training row" in sentence


def test_lossless_is_judged_against_the_ceiling():
    rng = np.random.default_rng(0)
    kinds = rng.integers(12, size=(6000, 1))
    table = pd.DataFrame({"kind": [f"kind {k}" for k in kinds[:, 0]]})
    table["label"] = rng.random(6000) < np.linspace(0.1, 0.9, 6).repeat(2)[kinds[:, 0]]
    result = run(table, Settings(runs=10, rounds=20))
    assert result.trajectories.mean["ify"][-1] < min(0.3, result.trajectories.geometry.lmc_y - 1e-9)
    drawn = picture(result)
    assert "not lossless" not in said(drawn, 20)
    assert drawn["numbers"]["of_ceiling"][-1] > 0.999


def test_it_is_said_when_no_round_beats_the_baseline():
    survival, heart = run("survival", Settings(runs=20)), run("heart", SMALL)
    assert survival.to_dict()["baseline_error"] == pytest.approx(81 / 306, abs=0.004)
    assert "No round beats always answering “survived”" in picture(survival)["aside"]
    assert picture(heart)["aside"] == ""
    errors = next(panel for panel in picture(survival)["panels"] if panel["name"] == "errors")["figure"]
    assert errors["layout"]["shapes"][-1]["y0"] == survival.trajectories.baseline_error


@pytest.mark.parametrize(
    ("gaps", "cause", "facts"),
    [
        ([0], "identical training rows have", "Noisy: 20 rows are identical"),
        (
            [0.1],
            ": binning merges training rows",
            "20 rows share every bin with a row of another class; none is",
        ),
        (
            [0, 0.1],
            "identical, or that binning merges",
            "40 rows share every bin with a row of another class; 20 of",
        ),
    ],
)
def test_noise_is_put_down_to_its_cause(gaps, cause, facts):
    pairs = [[1 + 20 * kind + place + 0.2, gap] for kind, gap in enumerate(gaps) for place in range(10)]
    x = [value for start, gap in pairs for value in (start, start + gap)] + [0, 100]
    drawn = picture(run((np.reshape(x, (-1, 1)), np.arange(len(x)) % 2), SMALL))
    assert cause in drawn["aside"]
    assert facts in drawn["noise"]


def test_noise_that_flips_cause_is_not_blamed_on_the_data():
    assert picture(run("moons", SMALL))["noise"] == "Noiseless at 100 bins."
    drawn = picture(run("moons", replace(SMALL, label_noise=0.1)))
    assert drawn["noise"] == "Noiseless at 100 bins, before labels are flipped."
    assert "flipped labels set apart" in drawn["aside"] and "identical" not in drawn["aside"]


def test_a_number_is_rounded_once():
    errors = np.arange(0, 50_001, 1) / 50_000  # full of ties
    values = np.concatenate([errors, np.random.default_rng(0).uniform(-1, 1, 20_000), [0.16764996]])
    for value, sent in zip(values.tolist(), rounded(values).tolist(), strict=True):
        exact = Decimal(repr(value))
        assert Decimal(f"{sent:.4f}") == exact.quantize(Decimal("0.0001"), ROUND_HALF_UP)
        assert Decimal(f"{100 * sent:.1f}") == (100 * exact).quantize(Decimal("0.1"), ROUND_HALF_UP)
    shares = (0, 1e-9, 0.2625, 1 - 1e-9, 1 - 1e-15)
    assert list(map(percent, shares)) == ["0%", "<0.1%", "26.3%", ">99.9%", "100%"]


def test_a_network_is_spoken_of_in_epochs():
    drawn = picture(run("heart", Settings(learner="network", runs=2, rounds=3)))
    assert said(drawn, 1).startswith("the first epoch.")
    assert drawn["legend"][0]["when"] == "epoch 1"
    assert "tree" not in json.dumps(drawn | {"panels": [panel.get("keys") for panel in drawn["panels"]]})
    assert "depth" not in drawn["caption"] and "layers" in drawn["caption"]
    assert drawn["panels"][-1]["figure"]["layout"]["xaxis"]["title"]["text"] == "Epoch"


def test_a_height_that_many_scores_give_for_nothing_is_explained():
    network, boosted = (
        run("digits", Settings(learner=name, runs=1, rounds=1)) for name in ("network", "boosting")
    )
    assert network.trajectories.mean["ify"][0] > 0.99 and network.trajectories.mean["train_error"][0] > 0.2
    assert "its own set of 10 scores" in picture(network)["aside"]
    assert picture(boosted)["aside"] == ""


def test_a_model_that_stopped_early_is_said_to_have():
    def three_rounds(task, rounds):
        yield np.arange(1.0, 4)[:, None] * (task.codes[:, 0] - 50.0) / 100

    model = Learner("mine", Words("Mine", ""), (), three_rounds)
    experiment = replace(run("moons", SMALL).experiment, learner=model)
    data = binned(experiment.dataset, 100)
    runs = [train_run(data, SMALL, index, learner=model) for index in range(4)]
    outcome = Outcome.gather(experiment, runs)
    assert outcome.to_dict()["stopped_at"] == [3] * 4
    assert "stopped early in 4 of 4 runs, after round 3" in picture(outcome)["aside"]
    assert [runs[0].first_rounds(rounds).stopped_at for rounds in (3, 4)] == [None, 3]
    assert (
        "learner" not in caption([outcome])
        and "mine" in caption([outcome])
        and "depth" not in caption([outcome])
    )


def test_the_target_is_named():
    table = pd.DataFrame({"size": [1, 2, 3, 4] * 5, "sold": ["no", "yes"] * 10})
    result = run(table, SMALL)
    assert "target “sold”, positive class “yes”" in caption([result])
    assert result.to_dict()["dataset"].items() >= {"target": "sold", "classes": ["no", "yes"]}.items()


def test_a_command_is_quoted_for_any_shell():
    experiment = run("heart", SMALL).experiment
    choices = Choices(target="is it sold", drop=('$x "y"', "C:\\a b\\"), header=0)
    experiment = replace(experiment, choices=choices, settings=Settings(held_out=True))
    assert '--target "is it sold"' in command(experiment)
    words = shlex.split(command(experiment))
    assert {"is it sold", *choices.drop} < set(words) and words[-2:] == ["--held-out", "--json"]
    assert "header=0" in python_lines([experiment])
