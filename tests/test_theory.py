"""Binning and row identity, and the paper's theory as properties of random small data sets."""

from itertools import product

import numpy as np
import pytest
from scipy import stats
from scipy.special import stdtrit
from sklearn.metrics import mutual_info_score

from lmc_dash.theory.binning import (
    bin_features,
    class_counts,
    conflicting_rows,
    row_identities,
    value_identities,
)
from lmc_dash.theory.entropy import entropy, mutual_information
from lmc_dash.theory.geometry import geometry
from lmc_dash.theory.intervals import critical_t
from lmc_dash.theory.measures import measure

NAN = np.nan
CLOSE = 1e-12


def codes_of(column, bins, categorical=False):
    return bin_features([np.array(column, float)], np.array([categorical]), bins)[:, 0].tolist()


@pytest.mark.parametrize(
    ("column", "bins", "expected"),
    [
        ([0, 0.24, 0.25, 0.99, 1], 4, [0, 0, 1, 3, 3]),
        ([k / 10 for k in range(11)], 10, [*range(10), 9]),
        ([1.1, 1.2, 1.3, 1.4], 3, [0, 1, 2, 2]),
        ([5, 5, 5], 10, [0, 0, 0]),
        ([0, 0], 10, [0, 0]),
        ([1, NAN, 2], 2, [0, 2, 1]),
        ([NAN, NAN], 5, [5, 5]),
        ([-1.7e308, 0, 1.7e308], 4, [0, 2, 3]),
        ([0, 5e-324, 1e-323], 2, [0, 1, 1]),
        ([1e15, 1e15 + 1, 1e15 + 4], 4, [0, 1, 3]),
    ],
)
def test_numbers_fall_in_equal_bins(column, bins, expected):
    assert codes_of(column, bins) == expected


def test_bins_agree_with_numpys_histogram():
    column = np.random.default_rng(0).lognormal(size=2000)
    np.testing.assert_array_equal(np.bincount(codes_of(column, 100)), np.histogram(column, 100)[0])


def test_bins_can_span_given_limits():
    assert bin_features([np.array([3.0, NAN, 5])], np.array([False]), 10, (0, 10)).T.tolist() == [[3, 10, 5]]


def test_values_are_the_same_whatever_their_zeros_and_gaps():
    columns = [np.array([0.0, -0.0, NAN, -NAN, 1, 2, -1]), np.array([1.0, 1, 1, 1, 2, 1, -2])]
    identities = value_identities(columns)
    assert identities[0] == identities[1] and identities[2] == identities[3] and len(set(identities)) == 5


def test_categories_keep_their_codes_whatever_the_bins():
    assert codes_of([0, 70_000, NAN, 3], 2, categorical=True) == [0, 70_000, 70_001, 3]


@pytest.mark.parametrize("step", [1, 256, 65_536])
def test_rows_that_differ_in_any_one_of_many_features_are_distinct(step):
    codes = np.asfortranarray(np.vstack([np.eye(300, dtype=np.int32) * step] * 2))
    identities = row_identities(codes)
    assert sorted(identities[:300]) == list(range(300))
    np.testing.assert_array_equal(identities[:300], identities[300:])


def test_conflicting_rows_are_those_with_a_twin_of_the_other_label():
    assert conflicting_rows(np.array([0, 0, 0, 1, 1, 2]), np.array([1, 1, 0, 1, 1, 0], bool)) == 3


@pytest.fixture(params=range(15))
def noiseless(request):
    rng = np.random.default_rng(request.param)
    x = np.concatenate([np.arange(5), rng.integers(5, size=40)])
    return x, np.array([False, True, *(rng.random(3) < 0.5)])[x]


@pytest.fixture(params=range(15))
def noisy(request):
    rng = np.random.default_rng(request.param)
    x = np.concatenate([[0], np.arange(5), rng.integers(5, size=40)])
    return x, np.concatenate([[False, True], rng.random(44) < rng.random(5)[x[2:]]])


def every_model(x, y):
    """I(F;X), I(F;Y) and the margin of each of the 243 ways to give five rows one of three levels."""
    scores = np.array(list(product([-9.0, 0.0, 9.0], repeat=5)))[:, x]
    return measure(scores, y, y[:0], 3)[0][0, :3]


def test_no_model_leaves_the_feasible_region(noisy):
    x, y = noisy
    ifx, ify, _ = every_model(x, y)
    fixed = geometry(x, y)
    assert ify.min() >= 0
    assert (ify <= np.minimum(ifx, fixed.lmc_y * fixed.hy) + CLOSE).all()
    assert ifx.max() <= fixed.hx + CLOSE


def test_some_model_makes_no_error_exactly_when_the_data_is_noiseless(noiseless):
    x, y = noiseless
    for twin_label in (y[0], not y[0]):
        twins, labels = np.append(x, x[0]), np.append(y, twin_label)
        perfect = every_model(twins, labels)[2].max() == 1
        assert perfect == (twin_label == y[0]) == (not geometry(twins, labels).noisy)


def test_on_noiseless_data_lossless_means_that_no_level_holds_both_labels(noiseless):
    x, y = noiseless
    lossless = every_model(x, y)[1] > geometry(x, y).hy - CLOSE
    unmixed = [not conflicting_rows(np.array(level)[x], y) for level in product(range(3), repeat=5)]
    assert lossless.tolist() == unmixed


def test_proposition_1_the_least_lossless_models_are_those_whose_three_informations_agree(noiseless):
    x, y = noiseless
    ifx, ify, _ = every_model(x, y)
    ixy = mutual_information(class_counts(x, y))
    lossless = ify > ixy - CLOSE
    least = lossless & (ifx < ifx[lossless].min() + CLOSE)
    np.testing.assert_array_equal(least, (np.abs(ifx - ixy) < CLOSE) & (np.abs(ify - ixy) < CLOSE))
    assert ifx[least] / geometry(x, y).hx == pytest.approx(geometry(x, y).lmc_x)


def test_proposition_2_on_noiseless_data_lmc_is_the_margin_maximiser_up_to_the_names_of_levels(noiseless):
    x, y = noiseless
    ifx, ify, margin = every_model(x, y)
    at_lmc = (np.abs(ifx - ify) < CLOSE) & (ify > geometry(x, y).hy - CLOSE)
    assert at_lmc[margin.argmax()]
    assert at_lmc.sum() == 3 * 2  # a level for each class, in every way


def test_proposition_3_on_noisy_data_the_margin_maximiser_loses_information(noisy):
    x, y = noisy
    _, ify, margin = every_model(x, y)
    fixed = geometry(x, y)
    assert len({y[x == value].mean() for value in x}) > 2  # more than its two levels can tell apart
    assert ify[margin.argmax()] / fixed.hy < fixed.lmc_y - CLOSE
    assert fixed.majority_y < fixed.lmc_y - CLOSE
    assert fixed.lossless_x > fixed.lmc_x + CLOSE


def test_on_noisy_data_no_informative_model_is_at_lmc(noisy):
    x, y = noisy
    ifx, ify, _ = every_model(x, y)
    lossless = ify > mutual_information(class_counts(x, y)) - CLOSE
    assert geometry(x, y).lmc_y < 1
    assert (ifx > ify + CLOSE)[lossless | (ifx > 0)].all()


def test_the_fixed_points_of_noisy_data(noisy):
    x, y = noisy
    fixed = geometry(x, y)
    posterior = np.array([y[x == value].mean() for value in x])
    lossless, majority = posterior.astype(str), posterior > 0.5
    hx, hy = (stats.entropy(np.bincount(values)) for values in (x, y))
    assert (fixed.hx, fixed.hy, fixed.noisy) == pytest.approx((hx / np.log(2), hy / np.log(2), 1))
    for model, ifx in ((y, fixed.lmc_x), (lossless, fixed.lossless_x), (majority, fixed.majority_x)):
        assert ifx == pytest.approx(mutual_info_score(model, x) / hx, abs=CLOSE)
    for model, ify in ((x, fixed.lmc_y), (lossless, fixed.lmc_y), (majority, fixed.majority_y)):
        assert ify == pytest.approx(mutual_info_score(model, y) / hy, abs=CLOSE)
    assert every_model(x, y)[2].max() == pytest.approx(2 * np.mean(majority == y) - 1)


def test_identical_rows_put_every_point_at_the_origin():
    fixed = geometry(np.zeros(3, int), np.array([True, False, False]))
    assert fixed == (0, entropy(np.array([1, 2])), 0, 0, 0, 0, 0, 1)


def test_the_critical_t_is_scipys_for_any_number_of_runs():
    degrees = np.arange(1, 500)
    assert [critical_t(int(each)) for each in degrees] == pytest.approx(stdtrit(degrees, 0.975), rel=1e-12)
