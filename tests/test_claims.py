"""The marks and the six checks: on curves made by hand, and on outcomes known from elsewhere."""

import numpy as np
import pytest
from scipy import stats

from lmc_dash import Settings, run
from lmc_dash.theory import claims
from lmc_dash.theory.records import Geometry
from lmc_dash.theory.trajectories import Trajectories

STAR = Geometry(10, 1, 0.1, 1.0, 0.1, 0.1, 1.0, 0)


def by_hand(**curves):
    shape = np.shape(next(iter(curves.values())))
    flat = {"ifx": 0.1, "ify": 1.0, "margin": 1.0, "train_error": 0.0, "test_error": 0.2}
    return Trajectories({k: np.broadcast_to(v, shape) for k, v in (flat | curves).items()}, [STAR] * shape[0])


def test_marks_are_first_rounds_allowing_for_rounding():
    runs = by_hand(
        train_error=[[0.3, 1e-14, 0, 0]], test_error=[[0.3, 0.3, 0.3, 0.2]], margin=[[0, 0.5, 1 - 1e-14, 1]]
    )
    assert runs.landmarks == {"first_model": 1, "train_min": 2, "test_min": 4, "margin_max": 3}


def test_the_lmc_round_needs_every_run_there_at_once():
    runs = by_hand(ifx=[[0.5, 0.1, 0.2, 0.1], [0.5, 0.5, 0.1, 0.1]])
    assert (runs.arrivals.tolist(), runs.lmc_round) == ([2, 3], 4)
    assert claims.never_leaves(runs).numbers == {"share": 0.5, "returned": 1}
    lagging = by_hand(ifx=[[0.5, 0.1], [0.5, 0.2]])
    assert (lagging.lmc_round, lagging.arrived_share) == (None, 0.5)
    assert claims.reaches_lmc(lagging).verdict == "in part"
    assert claims.never_leaves(lagging).verdict == "holds"
    assert claims.never_leaves(by_hand(ifx=[[0.1, 0.2]])).verdict == "fails"


def test_a_lucky_round_does_not_count_as_early_stopping_helping():
    flat = np.random.default_rng(0).normal(0.2, 0.03, (200, 20, 300))  # no round is truly better
    assert np.mean(flat[:, :, -1].mean(axis=1) - flat.mean(axis=1).min(axis=1) > 0.005) > 0.9
    assert (
        np.mean([claims.no_early_stopping(by_hand(test_error=each)).verdict == "fails" for each in flat])
        < 0.1
    )


@pytest.mark.parametrize(
    ("gain", "scatter", "verdict"), [(0.02, 0.001, "fails"), (0.004, 0.0001, "holds"), (0.02, 0.1, "holds")]
)
def test_a_round_must_win_beyond_both_thresholds(gain, scatter, verdict):
    last = 0.2 + gain + scatter * np.array([1, 1, -1, -1, 1, 1, -1, -1])
    check = claims.no_early_stopping(by_hand(test_error=np.column_stack([np.full(8, 0.2), last])))
    assert check.verdict == verdict
    assert check.numbers["standard_error"] == pytest.approx(stats.sem(last))


H, P, F, N = "holds", "in part", "fails", "does not apply"


@pytest.mark.parametrize(
    ("name", "settings", "verdicts"),
    [
        ("credit", {"rounds": 1000}, [H, None, H, H, H, H]),
        ("credit", {"depth": 1, "rounds": 1000}, [F, N, F, N, F, F]),
        ("credit", {"depth": 2, "rounds": 1000}, [H, None, H, F, H, F]),
        ("credit", {"bins": 2}, [N, N, F, N, None, F]),
        ("credit", {"scale": "range"}, [F, N, F, N, P, H]),
        ("credit", {"learner": "forest", "runs": 4}, [F, N, F, N, F, None]),
        ("chess", {"label_noise": 0.2, "rounds": 300}, [H, None, H, F, H, F]),
        ("survival", {}, [N, None, F, None, H, F]),
    ],
)
def test_verdicts_on_known_outcomes(name, settings, verdicts):
    result = run(name, Settings(**{"runs": 30} | settings), cache=False)
    found = [check.verdict for check in result.claims.values()]
    assert [each if expected else None for each, expected in zip(found, verdicts, strict=True)] == verdicts
