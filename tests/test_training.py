"""One run: its split, its flips, its close-up, and what it may depend on."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from lmc_dash.experiment import codec
from lmc_dash.experiment.records import Binned
from lmc_dash.experiment.training import flip, split, train_in_steps, train_run
from lmc_dash.settings import Settings
from lmc_dash.theory.binning import row_identities


def table(rows=120, features=4, codes=20):
    rng = np.random.default_rng(0)
    X = rng.integers(codes, size=(rows, features), dtype=np.int32)
    return Binned(X, row_identities(X), X[:, 0] + rng.normal(0, codes / 10, rows) > codes / 2)


def labels(negatives, positives):
    return np.random.default_rng(0).permutation(np.arange(negatives + positives) < positives)


def python(code, folder=None, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("test_size", [0.1, 0.25, 0.5, 0.9])
@pytest.mark.parametrize("sizes", [(2, 2), (2, 998), (3, 3), (700, 300), (35, 35), (81, 225)])
def test_a_split_is_stratified_with_both_classes_on_both_sides(sizes, test_size):
    y = labels(*sizes)
    train, test = split(y, test_size, np.random.default_rng(1))
    assert sorted([*train, *test]) == list(range(len(y)))
    assert set(y[train]) == set(y[test]) == {False, True}
    assert np.abs(np.bincount(y[test]) - test_size * np.array(sizes)).max() <= 1
    if len(y) > 10:
        assert abs(len(test) - test_size * len(y)) <= 0.5


@pytest.mark.parametrize(
    ("sizes", "share", "flips"),
    [((350, 150), 0.2, 100), ((50, 50), 0.07, 7), ((9, 9), 0, 0), ((1, 1), 0.45, 0), ((2, 1), 0.45, 1)],
)
def test_flips_are_exact_and_leave_both_classes(sizes, share, flips):
    y = labels(*sizes)
    for seed in range(20):
        flipped = flip(y, share, np.random.default_rng(seed))
        assert (flipped != y).sum() == flips
        assert set(flipped) == {False, True}
    np.testing.assert_array_equal(y, labels(*sizes))


def test_keyed_rows_keep_their_side_when_others_change():
    y, keys = labels(100, 100), np.arange(200)
    before = set(split(y, 0.5, np.random.default_rng(1), keys)[1])
    after = set(keys[6:][split(y[6:], 0.5, np.random.default_rng(1), keys[6:])[1]])
    assert len(before) == 100 and len(before ^ after) <= 9
    assert 30 < len(before & set(split(y, 0.5, np.random.default_rng(2), keys)[1])) < 70


def test_label_noise_spares_the_test_labels():
    X = np.repeat([[0], [1]], 200, axis=0)
    run = train_run(Binned(X, X[:, 0], X[:, 0] == 1), Settings(label_noise=0.2, rounds=5), 0)
    assert run.curves[0, 3:, -1].tolist() == [0.2, 0]


def test_a_run_depends_on_its_seed_and_number_alone():
    data, settings = table(), Settings(rounds=30, subsample=0.7, label_noise=0.1)
    alone = [codec.pack(train_run(data, settings, index)) for index in range(8)]
    other, sent = replace(settings, runs=3, scale="range"), codec.unpack(codec.pack(data), Binned)
    with ThreadPoolExecutor(4) as pool:
        together = pool.map(lambda index: codec.pack(train_run(sent, other, index)), reversed(range(8)))
    assert list(together)[::-1] == alone
    reseeded = [codec.pack(train_run(data, replace(settings, seed=1), index)) for index in range(8)]
    assert len({*alone, *reseeded}) == 16


@pytest.mark.parametrize("learner", ["boosting", "sklearn", "forest"])
@pytest.mark.parametrize("data", [table(codes=3), table(), table(4, 2, 2), table(codes=1)], ids=range(4))
def test_every_learner_stays_in_the_feasible_region(learner, data):
    data = replace(data, y=np.arange(len(data.y)) % 2 == 0)
    run = train_run(data, Settings(learner=learner, rounds=15, label_noise=0.45), 0)
    ifx, ify, fixed = run.curves[:, 0], run.curves[:, 1], run.geometry
    assert np.isfinite(run.curves).all()
    assert (ify <= np.minimum(ifx * fixed.hx / fixed.hy, fixed.lmc_y) + 1e-12).all()
    assert (ifx <= 1 + 1e-12).all()


def test_the_first_run_keeps_a_bounded_close_up():
    data, settings = table(400, features=2), Settings(rounds=700, score_bins=1000)
    detail = train_run(data, settings, 0).detail
    assert detail.histograms.values.shape == (178, 3, 1000, 2)
    assert (detail.histograms.values.sum(axis=(2, 3)) == 200).all()
    assert detail.surface.shades.values.shape == (160, 20, 20)
    last = detail.surface.shades.values[-1]
    assert (last[:, :4] == 127).mean() > 0.8 and (
        last[:, -4:] == 255
    ).mean() > 0.8  # the label follows the first feature
    assert train_run(data, settings, 1).detail is None


@pytest.mark.parametrize("learner", ["boosting", "sklearn", "forest"])
def test_the_first_rounds_of_a_run_are_the_shorter_run(learner):
    data = table(features=2)
    settings = Settings(learner=learner, rounds=143, subsample=0.7, label_noise=0.1, depth=2)
    long = train_run(data, settings, 0)
    for rounds in (1, 37, 130, 137, 143):
        short = train_run(data, replace(settings, rounds=rounds), 0)
        assert codec.pack(long.first_rounds(rounds)) == codec.pack(short)


def test_a_run_tells_of_its_rounds_as_they_pass():
    *steps, run = train_in_steps(table(), Settings(rounds=300), 1)
    assert len(steps) > 1 and min(steps) > 0 and sum(steps) == run.rounds == 300


def test_labels_may_be_booleans_or_class_numbers():
    data, settings = table(), Settings(rounds=5, label_noise=0.1)
    numbered = replace(data, y=data.y.astype(np.uint8))
    assert codec.pack(train_run(numbered, settings, 0)) == codec.pack(train_run(data, settings, 0))


def test_nothing_compiles_after_the_warm_up():
    code = """
import numpy as np
from numba.core import event
from lmc_dash.experiment.training import Binned, Settings, levels, train_in_steps, train_run, warm_up
warm_up()
with event.install_recorder("numba:compiler_lock") as compiling:
    for kind, features, order in (("u1", 1, "C"), ("i4", 2, "F"), ("i8", 3, "C")):
        codes = np.array(np.arange(20 * features).reshape(20, -1), kind, order=order)
        data = Binned(codes, np.arange(20) // 2, np.arange(20) % 3 == 0)
        codes.flags.writeable = data.y.flags.writeable = False
        sampled = {"loss": "log", "subsample": 0.5, "learning_rate": 1}
        for more in ({}, sampled, {"held_out": True}):
            for index in range(2):
                train_run(data, Settings(rounds=2, **more), index)
    train_run(Binned(codes, np.arange(20), np.arange(20) % 4), Settings(rounds=2, held_out=True), 0)
    levels(np.zeros(4, "f4")[::2], np.int32(1), 5)
print(len(compiling.buffer))
"""
    assert python(code) == "0"
