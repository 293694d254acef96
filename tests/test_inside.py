"""One round: the numbers in Python, and that what the browser is sent says the same."""

import base64
import re
import zlib

import msgspec
import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from lmc_dash import InputError, Settings, load, run, trace
from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.inside import inside
from lmc_dash.figures import inside as packing
from lmc_dash.figures.inside import CHANGED, LEFT_OUT, WRONG, frames
from lmc_dash.figures.inside_words import total_words
from lmc_dash.lessons import load_lessons
from lmc_dash.web.site import read_link


def experiment(data="moons", **settings):
    return Experiment(load(data), Settings(**{"depth": 3, "rounds": 12, "runs": 1} | settings))


def unpacked(packed, kind="<f4"):
    return np.frombuffer(zlib.decompress(base64.b64decode(packed["deflated"])), kind).reshape(packed["shape"])


def histories(packed):
    low, middle, high = unpacked(packed, "u1").astype("<u4")
    return (low << 8 | middle << 16 | high << 24).view("<f4").T


def mixed_table(rows=400):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows).astype(float),
            "income": rng.lognormal(10, 1, rows).round(2),
            "colour": rng.choice(["red", "green", "blue", "grey", "pink", "teal"], rows),
            "joined": pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(0, 3000, rows), "D"),
        }
    )
    table.loc[::7, "age"], table.loc[::11, "colour"] = np.nan, None
    return table.assign(label=rng.choice(["no", "yes"], rows))


def answer(cell, test):
    """What a reader of the diagram would say of a cell of the table."""
    sign, words = re.fullmatch(r"(<|before|is not|is neither|is none of|is) (.*)", test).groups()
    if sign == "<":
        return cell < float(words.replace("−", "-"))
    if sign == "before":
        return cell < pd.Timestamp(words)
    is_listed = ("missing" if pd.isna(cell) else cell) in re.split(", | or | nor | and ", words)
    return is_listed == (sign == "is")


def read_down(found, frame, row):
    """The line at which a row of the table ends, by the words of the drawn tree alone."""
    nodes, at = unpacked(found["nodes"])[slice(*frame["nodes"])], 0
    while nodes[at, 0] >= 0:
        feature, test = found["questions"][int(nodes[at, 0])]
        at = at + 1 if answer(row[feature], test) else int(nodes[at + 1, 1])
    return at, nodes[at]


@pytest.mark.parametrize("loss", ["exponential", "log"])
@pytest.mark.parametrize("subsample", [1, 0.6])
@pytest.mark.parametrize("data", ["moons", "heart", "mixed"])
def test_the_drawn_tree_applied_to_the_rows_gives_the_step(data, loss, subsample):
    source = mixed_table() if data == "mixed" else data
    chosen = experiment(source, loss=loss, subsample=subsample, learning_rate=0.7, label_noise=0.1)
    dataset, found = chosen.dataset, frames(chosen)
    table = source if data == "mixed" else pd.DataFrame(dataset.X, columns=dataset.columns)
    if data == "heart":  # its categories have numbers and no names
        for name in np.array(dataset.columns)[dataset.categorical]:
            names = dataset.categories.get(name)
            table[name] = [names[int(code)] if names else f"#{code:.0f}" for code in table[name]]
    records = table.to_dict("records")
    for place in (0, 4, 11):
        rows = inside(chosen, place + 1).rows
        assert (rows.before + rows.step == rows.after).all()
        ends = [read_down(found, found["frames"][place], records[row]) for row in found["rows"]["numbers"]]
        assert [line for line, _ in ends] == unpacked(found["leaves"], "<u2")[place].tolist()
        assert [node[4] for _, node in ends] == rows.step[found["rows"]["numbers"]].astype("f4").tolist()
    assert data != "mixed" or {name for name, _ in found["questions"]} == set(dataset.columns)


def test_the_table_of_the_tree_gives_the_step_exactly():
    result = run("wdbc", Settings(depth=4, rounds=5, runs=1, subsample=0.5), cache=False)
    seen, data = result.inside(5), load("wdbc")
    tree, steps = seen.tree.to_dict("records"), []
    for values in data.X:
        node = tree[0]
        while pd.isna(node["step"]):
            node = tree[node["yes" if values[data.columns.index(node["feature"])] < node["below"] else "no"]]
        steps.append(node["step"])
    assert steps == seen.rows.step.tolist()
    assert tree[0]["rows"] == (seen.rows.split == "train").sum() // 2


@pytest.mark.parametrize("learner", ["boosting", "forest", "adaboost", "network"])
def test_the_rows_are_those_of_run_1(learner):
    result = run("moons", Settings(learner=learner, depth=2, rounds=6, runs=2, label_noise=0.1), cache=False)
    rows = result.inside(6).rows
    assert list(rows) == ["row", "split", "label", "before", "step", "after", "weight"]
    assert rows.row.tolist() == list(range(800))
    errors = ((rows.after > 0) != rows.label).groupby(rows.split).mean()
    for split in ("train", "test"):
        assert errors[split] == pytest.approx(result.trajectories.curves[f"{split}_error"][0, 5])
    assert (rows.label != load("moons").y).groupby(rows.split).sum().to_dict() == {"test": 0, "train": 40}
    assert rows.before.equals(result.inside(5).rows.after)
    assert rows.weight[rows.split == "test"].isna().all()
    assert result.inside(6).tree.empty == (learner == "network")


@pytest.mark.parametrize("loss", ["exponential", "log"])
def test_a_weight_is_the_share_of_the_gradients(loss):
    seen = inside(experiment(loss=loss), 7)
    rows = seen.rows.query("split == 'train'")
    margin = (2 * rows.label - 1) * rows.before
    sizes = np.exp(-margin) if loss == "exponential" else 1 / (1 + np.exp(2 * margin))
    np.testing.assert_allclose(rows.weight, sizes / sizes.sum())
    assert seen.total_weight == pytest.approx(sizes.sum())


def test_each_of_many_classes_has_its_own_tree():
    result = run("iris", Settings(depth=2, rounds=3, runs=1), cache=False)
    names = load("iris").classes
    rows = [result.inside(3, name).rows for name in names]
    is_wrong = np.argmax([each.after for each in rows], axis=0) != rows[0].label
    assert is_wrong[rows[0].split == "test"].mean() == pytest.approx(
        result.trajectories.mean["test_error"][2]
    )
    assert result.inside(3, 2).rows.equals(rows[2])


def test_slips_are_named():
    result = run("iris", Settings(rounds=3, runs=1), cache=False)
    with pytest.raises(InputError, match="from 1 to 3"):
        result.inside(4)
    with pytest.raises(InputError, match="no class “rose”"):
        result.inside(1, "rose")
    data = load("heart")
    with pytest.raises(InputError, match="no model"):
        trace(data.X, data.y, [np.zeros(len(data.y))]).inside(1)


def test_a_users_model_is_replayed():
    from sklearn.ensemble import AdaBoostClassifier

    model = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=4)
    result = run("moons", Settings(runs=1), model=model, cache=False)
    rows = result.inside(4).rows.query("split == 'test'")
    assert ((rows.after > 0) != rows.label).mean() == pytest.approx(result.trajectories.mean["test_error"][3])


def test_the_frames_and_their_words_say_what_the_rows_say():
    chosen = experiment(depth=2, subsample=0.5, label_noise=0.05)
    found, place = frames(chosen), 6
    frame, numbers = found["frames"][place], found["rows"]["numbers"]
    rows = inside(chosen, 7).rows.loc[numbers].reset_index(drop=True)
    train = rows.split == "train"
    np.testing.assert_allclose(
        histories(found["scores"])[list(frame["stages"])], rows[["before", "after"]].T, 1e-4
    )
    np.testing.assert_allclose(histories(found["weights"])[place], rows.weight.fillna(0), 1e-4)
    assert rows.weight[frame["heaviest"]].tolist() == rows.weight.nlargest(5).tolist()
    assert found["rows"]["flipped"] == np.flatnonzero(rows.label != chosen.dataset.y[numbers]).tolist()

    flags = unpacked(found["flags"], "u1")[place]
    was, now = ((rows[name] > 0) != rows.label for name in ("before", "after"))
    assert ((flags & WRONG > 0) == now).all()
    assert ((flags & CHANGED > 0) == (was != now)).all()
    assert np.count_nonzero(flags & LEFT_OUT) == 200
    carriers = int(re.search(r"the (\d+) rows that carry half", frame["headline"])[1])
    assert rows.weight.nlargest(carriers - 1).sum() < 0.5 <= rows.weight.nlargest(carriers).sum()
    counts = [
        (was & ~now)[train].sum(),
        (now & ~was)[train].sum(),
        now[train].sum(),
        400,
        now[~train].sum(),
        400,
    ]
    assert list(map(int, re.findall(r"\d+", frame["sentence"]))) == [each for each in counts if each]


@pytest.mark.parametrize("data", ["moons", "mixed"])
def test_a_row_is_drawn_on_its_own_shade_and_in_its_own_leaf(data):
    found = frames(experiment(mixed_table()[["age", "colour", "label"]] if data == "mixed" else data))
    (across, up), frame = unpacked(found["rows"]["places"]), found["frames"][-1]
    shades = unpacked(found["maps"]["scores"], "u1")[frame["stages"][1]]
    under = shades[(up * shades.shape[0]).astype(int), (across * shades.shape[1]).astype(int)]
    assert ((under >= 128) == (histories(found["scores"])[frame["stages"][1]] > 0)).all()
    left, right, bottom, top = unpacked(found["nodes"])[
        frame["nodes"][0] + unpacked(found["leaves"], "<u2")[-1], 5:
    ].T
    assert ((left < across) & (across < right) & (bottom < up) & (up < top)).all()


def test_a_deep_tree_sends_its_top_until_its_round_is_asked_for():
    chosen = experiment("spambase", depth=12, rounds=2, label_noise=0.3)
    leaves = inside(chosen, 2).tree.step.count()
    top, whole = (
        unpacked(each["nodes"])[slice(*each["frames"][1]["nodes"])]
        for each in (frames(chosen), frames(chosen, asked=2))
    )
    assert len(top) <= 127 < len(whole) == 2 * leaves - 1
    assert top[0, 3] == top[top[:, 0] < 0, 3].sum() == leaves


def test_many_rows_and_rounds_are_sent_in_bounded_size(monkeypatch):
    monkeypatch.setattr(packing, "PATIENCE", 1e9)
    X = np.random.default_rng(0).normal(size=(30_000, 3))
    chosen = experiment((X, X[:, 0] * X[:, 1] > X[:, 2]), rounds=400, depth=2)
    found = frames(chosen, row=29_999)
    rounds = [each["round"] for each in found["frames"]]
    assert (rounds[:100], rounds[-1], len(rounds)) == (list(range(1, 101)), 400, 140)
    assert len(msgspec.json.encode(found)) < 1_500_000
    assert 29_999 in found["rows"]["numbers"]
    assert "of 15,000 training rows" in found["frames"][0]["sentence"]
    assert found["titles"]["rows"] == "Heaviest rows of a sample"


def test_slow_rounds_wait_until_they_are_asked_for(monkeypatch):
    monkeypatch.setattr(packing, "PATIENCE", -1)
    assert [each["round"] for each in frames(experiment())["frames"]] == [1]
    assert frames(experiment(), asked=9)["frames"][-1]["round"] == 9


def test_a_learner_that_has_stopped_says_so():
    found = frames(experiment(learner="adaboost", depth=12, rounds=3))
    assert "has stopped" in found["frames"][2]["headline"]
    assert not unpacked(found["steps"])[2].any()


@pytest.mark.parametrize("column", [np.ones(40), np.arange(40) * 1e-300, (np.arange(40) - 20) * 8e306])
def test_odd_columns_have_axes(column):
    found = frames(experiment((np.c_[column, np.arange(40) % 5], np.arange(40) > 19), rounds=2))
    assert all(0 <= share <= 1 for axis in found["maps"]["axes"] for share, _ in axis["ticks"])
    assert np.isfinite(unpacked(found["rows"]["places"])).all()


@pytest.mark.parametrize(
    ("log", "words"),
    [(3.5, "3,162"), (1, "10"), (-2.5, "0.00316"), (-400.5, "3.2 × 10⁻⁴⁰¹"), (-5.0001, "1.0 × 10⁻⁵")],
)
def test_the_total_weight_is_spelt_far_below_the_least_float(log, words):
    assert total_words(log) == words


def lesson_round(lesson, step, round):
    address = read_link(load_lessons()[lesson].steps[step - 1].link).address
    return inside(Experiment(load(address.dataset), address.settings), round)


def test_what_is_boosting_tells_of_its_own_trees_and_weights():
    assert next(iter(load_lessons())) == "what-is-boosting"
    rounds = [lesson_round("what-is-boosting", 1, round) for round in (1, 2, 3, 4)]
    first = rounds[0].tree
    assert (first.question[0], first.rows[1], first.step[1]) == ("up < 32", 12, -1)
    assert rounds[0].rows.before[0] < 0 < first.step[2] < 0.3
    train = rounds[1].rows.query("split == 'train'")
    wrong = train[(train.before > 0) != train.label]
    assert set(wrong.row) == set(train.nlargest(16, "weight").row) > {12}
    assert (set(wrong.label), rounds[1].tree.question[0], rounds[1].tree.step[2]) == ({0}, "up < 75", -1)
    boxed = pd.DataFrame([each.rows.loc[12] for each in rounds])
    assert (boxed.after > 0).tolist() == [True, True, True, False]
    assert boxed.weight.is_monotonic_increasing
    assert boxed.weight.iloc[-1] == rounds[3].rows.weight.max()


def test_one_wrong_label_tells_of_its_own_weights():
    clean = lesson_round("one-wrong-label", 1, 1).rows
    rounds = [lesson_round("one-wrong-label", 3, round).rows for round in range(1, 31)]
    assert np.flatnonzero(clean.label != rounds[0].label).tolist() == [29]
    assert (rounds[0].split == "train").sum() == (rounds[0].split == "test").sum() == 44
    assert rounds[0].after[29] < 0
    assert [rounds[0].weight[29], rounds[3].weight[29]] == pytest.approx([0.02, 0.33], abs=0.03)
    assert all(each.weight[29] >= each.weight.nlargest(3).min() for each in rounds[1:])
