"""Three to ten classes, against plain NumPy, SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score

from lmc_dash.experiment.detail import Recorder
from lmc_dash.experiment.records import Binned
from lmc_dash.experiment.training import flip, split, train_run
from lmc_dash.settings import SCALES, Settings
from lmc_dash.theory.binning import conflicting_rows, row_identities
from lmc_dash.theory.geometry import geometry
from lmc_dash.theory.measures import levels, measure, predictions
from tests.test_measures import plain_levels


@pytest.mark.parametrize(("classes", "bins"), [(3, 2), (4, 100), (10, 7), (10, 1000)])
def test_measures_follow_their_definitions(classes, bins):
    rng = np.random.default_rng(bins)
    y = rng.integers(classes, size=300, dtype=np.uint8)
    own = y == np.arange(classes)[:, None]
    scores = (rng.normal(size=(7, classes, 300)) + 4 * own - 2) * np.reshape(
        [0.01, 0.3, 1, 3, 1000, 1, 1], (-1, 1, 1)
    )
    scores[5:] += 20 * own - 10  # two rounds on the star
    scores = scores[[0, 1, 2, 3, 5, 6, 5, 4, 4]]
    scores = np.concatenate(
        [scores, scores[-1:] * 2, scores[-1:] * -2]
    )  # sure but wrong, then changing sides
    values, counts = measure(np.dstack([scores, 1e6 * scores[..., :9]]), y[:200], y[200:], bins)
    np.testing.assert_array_equal(measure(scores, y[:200], y[200:], bins, all_counts=False)[0], values)
    for index, scale in enumerate(SCALES):
        for t, table in enumerate(scores):
            binned, wrong = plain_levels(table[:, :200], scale, bins), table.argmax(axis=0) != y
            level = np.unique(binned, axis=1, return_inverse=True)[1].ravel()
            found = levels(table[:, :200], index, bins)
            np.testing.assert_array_equal(found[:, None] == found, level[:, None] == level)
            mine, rival = binned.T[own.T[:200]], np.where(own[:, :200], 0, binned).max(axis=0)
            expected = [
                stats.entropy(np.bincount(level), base=2),
                mutual_info_score(level, y[:200]) / np.log(2),
                np.mean((2 * mine / (bins - 1) - 1) - (2 * rival / (bins - 1) - 1)) / 2,
                wrong[:200].mean(),
                wrong[200:].mean(),
            ]
            np.testing.assert_allclose(values[index, :, t], expected, rtol=0, atol=1e-12)
            histograms = [np.bincount(each, minlength=bins) for each in (rival, mine)]
            np.testing.assert_array_equal(counts[index, t].T, histograms)


def test_of_equal_scores_the_first_class_wins():
    assert predictions(np.array([[[0.0, 1], [0, 2], [0, 2]]])).tolist() == [[0, 1]]


@pytest.mark.parametrize("seed", range(5))
def test_the_fixed_points_of_noisy_data(seed):
    rng = np.random.default_rng(seed)
    x, y = 2 * rng.integers(25, size=60), rng.integers(4, size=60, dtype=np.uint8)
    tables = [np.bincount(y[x == value], minlength=4) for value in x]
    posterior, majority = [str(each / each.sum()) for each in tables], [each.argmax() for each in tables]
    fixed, hx, hy = geometry(x, y), stats.entropy(np.bincount(x)), stats.entropy(np.bincount(y))
    across = [mutual_info_score(model, x) / hx for model in (y, posterior, majority)]
    assert [fixed.lmc_x, fixed.lossless_x, fixed.majority_x] == pytest.approx(across)
    assert [fixed.lmc_y, fixed.majority_y] == pytest.approx(
        [mutual_info_score(m, y) / hy for m in (x, majority)]
    )
    assert conflicting_rows(x, y) == sum(each.max() < each.sum() for each in tables)


@pytest.mark.parametrize("test_size", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("sizes", [(2, 2, 2), (35, 35, 35, 35, 35, 35, 35), (2, 59, 71, 480)])
def test_a_split_is_stratified_over_all_classes(sizes, test_size):
    y = np.repeat(np.arange(len(sizes)), sizes)
    train, test = split(y, test_size, np.random.default_rng(1))
    assert sorted([*train, *test]) == list(range(len(y)))
    assert set(y[train]) == set(y[test]) == set(y)
    assert np.abs(np.bincount(y[test]) - test_size * np.array(sizes)).max() <= 1


def test_a_flip_gives_any_other_class_and_loses_none():
    y = np.arange(6000, dtype=np.uint8) % 4
    moves = (flip(y, 0.3, np.random.default_rng(0)).astype(int) - y) % 4
    assert np.bincount(moves) == pytest.approx([4200, 600, 600, 600], abs=60)
    assert np.count_nonzero(moves) == 1800
    for few in ([0, 1, 2], [0, 1, 2, 2], [*range(10), 0, 0, 0, 0]):
        assert set(flip(np.array(few), 0.45, np.random.default_rng(0))) == set(few)


def test_the_surface_has_each_class_where_its_rows_are():
    codes = np.random.default_rng(0).integers(30, size=(600, 2))
    data = Binned(codes, row_identities(codes), codes[:, 0] // 10)
    shades = train_run(data, Settings(rounds=8), 0).detail.surface.shades.values
    np.testing.assert_array_equal(shades[-1] // 85, np.tile(np.arange(30) // 10, (30, 1)))
    assert (shades[0] % 85).max() < (shades[-1] % 85).min()  # it grows surer


def test_the_surface_shows_the_leading_class_and_its_lead():
    scores = np.random.default_rng(0).normal(size=(3, 4, 25))
    recorder = Recorder(10, np.array([[4, 4]]))
    recorder.add(scores, np.zeros((3, 3, 10, 2)))
    shades = recorder.shades.snapshots().values.reshape(3, 25)
    ranked = np.sort(scores, axis=1)
    np.testing.assert_array_equal(shades // 64, scores.argmax(axis=1))
    np.testing.assert_array_equal(shades % 64, np.rint(63 * np.tanh((ranked[:, -1] - ranked[:, -2]) / 2)))
