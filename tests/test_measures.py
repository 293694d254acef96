"""Entropies, levels and per-round measures, against SciPy, scikit-learn and plain NumPy."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score

from lmc_dash.settings import SCALES
from lmc_dash.theory.entropy import entropy, mutual_information
from lmc_dash.theory.measures import levels, measure


def plain_levels(scores, scale, bins):
    squeezed = {
        "probability": np.tanh(scores),
        "range": scores / np.abs(scores).max(),
        "window": np.clip(2 * scores - 1, -1, 1),
    }
    return np.digitize(squeezed[scale], np.linspace(-1, 1, bins + 1)[1:-1])


@pytest.mark.parametrize("seed", range(20))
def test_entropy_and_information_match_other_libraries(seed):
    rng = np.random.default_rng(seed)
    joint = rng.integers(50, size=rng.integers(1, 9, 2)) * rng.integers(2)
    joint[0, 0] += 1
    joint += rng.poisson(0.5, joint.shape)
    assert entropy(joint) == pytest.approx(stats.entropy(joint.ravel(), base=2), abs=1e-12)
    expected = mutual_info_score(None, None, contingency=joint) / np.log(2)
    assert mutual_information(joint) == pytest.approx(expected, abs=1e-12)
    assert mutual_information(joint.T) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("bins", [2, 7, 100, 1000])
def test_measures_follow_their_definitions(bins):
    rng = np.random.default_rng(bins)
    y = rng.random(300) < 0.3
    scores = (rng.normal(size=(4, 300)) + y - 0.5) * [[0.1], [1], [5], [1000]]
    separated = np.where(y, 1, -1) * (rng.random(300) + np.arange(0, 4.5, 0.25)[:, None])
    scores = np.vstack([scores, separated])
    values, counts = measure(np.hstack([scores, np.ones((len(scores), 9))]), y[:200], y[200:], bins)
    np.testing.assert_array_equal(measure(scores, y[:200], y[200:], bins, all_counts=False)[0], values)
    for index, scale in enumerate(SCALES):
        for t, row in enumerate(scores):
            level, wrong = plain_levels(row[:200], scale, bins), (row > 0) != y
            np.testing.assert_array_equal(levels(row[:200], index, bins), level)
            np.testing.assert_array_equal(counts[index, t, :, 1], np.bincount(level[y[:200]], minlength=bins))
            expected = [
                stats.entropy(np.bincount(level), base=2),
                mutual_info_score(level, y[:200]) / np.log(2),
                np.mean(np.where(y[:200], 1, -1) * (2 * level / (bins - 1) - 1)),
                wrong[:200].mean(),
                wrong[200:].mean(),
            ]
            np.testing.assert_allclose(values[index, :, t], expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("bins", [2, 10, 100, 1000])
def test_a_score_on_an_edge_is_in_the_upper_bin(bins):
    edges = np.arange(1, bins)
    np.testing.assert_array_equal(levels(np.log(edges / (bins - edges)) / 2, 0, bins), edges)
    np.testing.assert_array_equal(levels(edges / bins, 2, bins), edges)


def test_extreme_scores_have_levels():
    for scale in range(3):
        assert levels(np.array([-1e308, 1e308]), scale, 10).tolist() == [0, 9]
        assert set(levels(np.array([np.nan, np.inf, -np.inf]), scale, 10)) <= set(range(10))
    assert [levels(np.zeros(1), scale, 10)[0] for scale in range(3)] == [5, 5, 0]


def test_test_rows_are_optional_but_scores_are_not():
    y = np.array([True, False])
    assert measure(np.array([[0.0, -1.0]]), y, y[:0], 4)[0][0, 3:, 0].tolist() == [0.5, 0]
    with pytest.raises(ValueError, match="fewer scores"):
        measure(np.zeros((1, 3)), y, y, 4)
