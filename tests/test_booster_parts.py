"""Each compiled part of the booster, against a plain version."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.special import expit, log_expit

from lmc_dash.compiler import exp
from lmc_dash.learners.booster import sample
from lmc_dash.learners.gradients import LONGEST_STEP, add_up, gradients_for, weigh
from lmc_dash.learners.grower import grow, grower_for
from lmc_dash.learners.layout import IDLE_SLOTS, lay_out
from lmc_dash.learners.splits import add_rows, best_splits, search_for
from lmc_dash.learners.trees import partition


@pytest.fixture(params=range(12))
def rng(request):
    return np.random.default_rng(request.param)


def some_rows(rng, rows, count):
    return np.sort(rng.choice(rows, count, replace=False)).astype(np.uint32)


def plain_gradients(y, scores, loss):
    """Negative gradients with the largest of size 1, and second derivatives on the same scale."""
    signs = np.where(y, 1, -1)
    logs = -signs * scores if loss == "exponential" else log_expit(-2 * signs * scores)
    sizes = np.exp(logs - logs.max())
    return signs * sizes, sizes * (1 if loss == "exponential" else 2 * expit(2 * signs * scores))


def plain_gains(column, gradients):
    """The fall in squared error at each cut, exactly."""
    values = np.array([Fraction(value) for value in gradients.tolist()])
    sides = {cut: (values[column <= cut], values[column > cut]) for cut in np.unique(column)[:-1]}
    return {cut: sum(side.sum() ** 2 / len(side) for side in both) for cut, both in sides.items()}


def plain_steps(column, y, scores, loss, depth):
    gradients, curvatures = plain_gradients(y, scores, loss)
    gains = plain_gains(column, gradients)
    if not depth or not gains:
        return np.full(len(y), np.clip(gradients.sum() / curvatures.sum(), -LONGEST_STEP, LONGEST_STEP))
    left, steps = column <= max(gains, key=gains.get), np.empty(len(y))
    for side in (left, ~left):
        steps[side] = plain_steps(column[side], y[side], scores[side], loss, depth - 1)
    return steps


def test_exp_is_exact_to_rounding():
    points = np.concatenate([np.linspace(-700, 700, 4001), np.linspace(-1, 1, 1001)])
    np.testing.assert_allclose([exp(x) for x in points], np.exp(points), rtol=1e-15)
    assert (exp(0.0), exp(-np.inf), exp(np.inf)) == (1, exp(-700.0), exp(700.0))


@pytest.mark.parametrize("loss", ["exponential", "log"])
@pytest.mark.parametrize("margin", [-30, 0, 3000])
def test_gradients_keep_their_ratios_at_any_margin(rng, loss, margin):
    y, rows = rng.random(60) < 0.4, some_rows(rng, 60, 25)
    scores = np.where(y, 1, -1) * (margin + rng.normal(size=60))
    gradients = gradients_for(y, loss)
    total, abs_sum = weigh(gradients, scores, rows)
    expected, curvatures = plain_gradients(y[rows], scores[rows], loss)
    values, fixed = gradients.values[rows], gradients.tallies[rows] >> gradients.count_bits
    np.testing.assert_allclose(values / np.abs(values).max(), expected, rtol=1e-10)
    np.testing.assert_allclose(gradients.hessian_ratios[rows], curvatures / expected, rtol=1e-10)
    np.testing.assert_allclose(fixed / np.abs(fixed).max(), expected, atol=1e-10)
    assert (total, abs_sum) == add_up(gradients, rows)
    assert (total, abs_sum) == ((int(fixed.sum()) << gradients.count_bits) + 25, np.abs(fixed).sum())


def test_the_best_splits_are_those_of_an_exhaustive_search(rng):
    codes = rng.integers(rng.integers(1, 90, 8), size=(80, 8)) * (rng.random((80, 8)) < rng.random(8))
    codes = np.hstack([codes, 100 - codes])  # every split is tied with its mirror image
    fixed, rows = rng.integers(-3, 4, 60), some_rows(rng, 60, rng.integers(2, 50))
    layout, tallies = lay_out(codes, 60), (fixed << 6) + 1
    histogram, search = np.zeros(len(layout.cut) + IDLE_SLOTS, np.int64), search_for(layout)
    everyone = np.arange(60, dtype=np.uint32)
    add_rows(histogram, layout, tallies, everyone, 1)
    add_rows(histogram, layout, tallies, np.setdiff1d(everyone, rows), -1)
    slots = search.best[: best_splits(histogram, layout, tallies[rows].sum(), 6, search)]

    gains = [plain_gains(column[rows], fixed[rows]) for column in codes.T]
    most = max(gain for each in gains for gain in each.values())
    expected = {f: max(each, key=each.get) for f, each in enumerate(gains) if most in each.values()}
    assert layout.feature[slots].tolist() == list(expected)
    for feature, cut in zip(layout.feature[slots], layout.cut[slots], strict=True):
        assert np.array_equal(codes[rows, feature] <= cut, codes[rows, feature] <= expected[feature])


def test_a_partition_keeps_the_order_and_finds_the_middle_of_the_gap(rng):
    column, rows = 3 * rng.integers(30, size=50, dtype=np.uint16), some_rows(rng, 50, 20)
    left, right = rows[column[rows] <= 45], rows[column[rows] > 45]
    middle = (column[left].max() + column[right].min()) // 2
    assert partition(rows, column, 45, np.empty(50, np.uint32)) == (len(left), middle)
    assert rows.tolist() == [*left, *right]


def test_a_sample_is_uniform():
    chosen, taken = np.empty(3, np.uint32), np.zeros(10)
    for draws in np.random.default_rng(0).random((4000, 10)):
        sample(draws, chosen)
        assert chosen[0] < chosen[1] < chosen[2]
        taken[chosen] += 1 / 4000
    np.testing.assert_allclose(taken, 0.3, atol=0.03)


@pytest.mark.parametrize("loss", ["exponential", "log"])
@pytest.mark.parametrize("spread", [1, 20, 2000])
def test_a_tree_is_right_however_far_apart_its_gradients_are(rng, loss, spread):
    """Sums in floating point would lose the light rows, and plain gradients would underflow."""
    column, y = rng.integers(40, size=90, dtype=np.int32), rng.random(90) < 0.5
    scores = np.where(y, 1, -1) * (spread * (column // 10) + rng.normal(size=90))
    expected = 0.5 * plain_steps(column, y, scores, loss, depth=6)
    layout = lay_out(column.reshape(-1, 1), 90)
    grower = grower_for(layout, 90, 6)
    grower.rows[:] = np.arange(90)
    tree = grower.tree.first(grow(grower, layout, gradients_for(y, loss), scores, rng.random(64), 0.5))
    np.testing.assert_allclose(tree.step[tree.leaves(column[:, None])], expected, rtol=0, atol=1e-9)


def test_more_slots_than_short_entries_can_name():
    codes = np.random.default_rng(0).permuted(np.tile(np.arange(40_000), (2, 1)), axis=1).T
    layout = lay_out(codes, len(codes))
    histogram = np.zeros(len(layout.cut) + IDLE_SLOTS, np.int64)
    add_rows(histogram, layout, np.ones(len(codes), np.int64), np.arange(len(codes), dtype=np.uint32), 1)
    assert histogram[:-IDLE_SLOTS].tolist() == [1] * 2 * 39_999
