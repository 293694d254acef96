"""The marks and the six checks: on curves made by hand, and on outcomes known from elsewhere."""

import re
from collections import Counter
from functools import cache

import numpy as np
import pytest
from scipy import stats

from lmc_dash import Settings, run
from lmc_dash.theory import claims
from lmc_dash.theory.records import Geometry
from lmc_dash.theory.trajectories import Trajectories

STAR = Geometry(10, 1, 0.1, 1.0, 0.1, 0.1, 1.0, 0)
NOISY = Geometry(10, 1, 0.09, 0.9, 0.15, 0.1, 0.8, 1)
H, P, F, U, N = "holds", "in part", "fails", "unclear", "does not apply"


def by_hand(geometry=STAR, **curves):
    shape = np.shape(next(iter(curves.values())))
    flat = {"ifx": 0.1, "ify": 1.0, "margin": 1.0, "train_error": 0.0, "test_error": 0.2}
    return Trajectories(
        {k: np.broadcast_to(v, shape) for k, v in (flat | curves).items()}, [geometry] * shape[0]
    )


@cache
def result_of(name, **settings):
    return run(name, Settings(**settings), cache=False)


def test_marks_are_first_rounds_allowing_for_rounding():
    runs = by_hand(
        train_error=[[0.3, 1e-14, 0, 0]], test_error=[[0.3, 0.3, 0.3, 0.2]], margin=[[0, 0.5, 1 - 1e-14, 1]]
    )
    assert runs.landmarks == {"first_model": 1, "train_min": 2, "test_min": 4, "margin_max": 3}


def test_the_lmc_round_needs_every_run_there_at_once():
    runs = by_hand(ifx=[[0.5, 0.1, 0.2, 0.1], [0.5, 0.5, 0.1, 0.1]])
    assert (runs.arrivals.tolist(), runs.departures.tolist(), runs.lmc_round) == ([2, 3], [3, 0], 4)
    assert claims.never_leaves(runs).numbers == {"share": 0.5, "returned": 1}
    lagging = by_hand(ifx=[[0.5, 0.1], [0.5, 0.2]])
    assert (lagging.lmc_round, lagging.arrived_share) == (None, 0.5)
    assert claims.reaches_lmc(lagging).verdict == P
    assert claims.never_leaves(lagging).verdict == H
    assert claims.never_leaves(by_hand(ifx=[[0.1, 0.2]])).verdict == F


def test_a_lucky_round_does_not_count_as_early_stopping_helping():
    flat = np.random.default_rng(0).normal(0.2, 0.03, (200, 20, 300))  # no round is truly better
    assert np.mean(flat[:, :, -1].mean(axis=1) - flat.mean(axis=1).min(axis=1) > 0.005) > 0.9
    assert np.mean([claims.no_early_stopping(by_hand(test_error=each)).verdict == F for each in flat]) < 0.1


@pytest.mark.parametrize(
    ("error", "gain", "scatter", "verdict"),
    [
        (0.2, 0.02, 0.001, F),
        (0.2, 0.004, 0.0001, H),
        (0.02, 0.004, 0.0001, F),  # a fifth of a small error
        (0.001, 0.0008, 0.0001, H),
        (0.2, 0.02, 0.1, U),
        (0.2, 0, 0.01, U),
        (0.2, -0.02, 0.01, H),
    ],
)
def test_a_gain_is_judged_by_its_interval_and_its_size(error, gain, scatter, verdict):
    last = error + gain + scatter * np.array([1, 1, -1, -1, 1, 1, -1, -1])
    check = claims.no_early_stopping(by_hand(test_error=np.column_stack([np.full(8, error), last])))
    assert check.verdict == verdict
    assert check.numbers["standard_error"] == pytest.approx(stats.sem(last))
    interval = stats.ttest_1samp(last - error, 0).confidence_interval()
    assert check.numbers["gain"] + check.numbers["half_width"] == pytest.approx(interval.high)


def test_each_run_has_phases_of_its_own():
    runs = by_hand(
        train_error=[[0.1, 0, 0, 0, 0, 0], [0.1, 0.1, 0.1, 0, 0, 0], [0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0]],
        ifx=[
            [0.6, 0.5, 0.3, 0.1, 0.1, 0.1],  # rests on the star
            [0.6, 0.5, 0.3, 0.1, 0.1, 0.1],  # ends its fit there
            [0.6, 0.4, 0.21, 0.2, 0.2, 0.2],  # never arrives
            [0.3, 0.4, 0.4, 0.4, 0.4, 0.4],  # never compresses
        ],
    )
    fitting, compressing, fall, way, on_star = runs.phases
    assert (fitting.tolist(), compressing.tolist()) == ([2, 4, 1, 1], [2, 0, 2, 0])
    assert (fall, way) == (pytest.approx([0.4, 0, 0.4, -0.1]), pytest.approx([0.4, 0, 0.5, 0.2]))
    assert on_star.tolist() == [False, True, False, False]


@pytest.mark.parametrize(
    ("x", "verdict"),
    [
        ([0.5, 0.3, 0.1, 0.1], H),
        ([0.5, 0.1, 0.1, 0.1], P),  # rest on the star is not compression
        ([0.105, 0.103, 0.1, 0.1], P),
        ([0.5, 0.48, 0.46, 0.44], P),
        ([0.5, 0.49, 0.48, 0.47], F),
        ([0.1, 0.1, 0.1, 0.1], N),
    ],
)
def test_compression_must_be_long_and_go_far(x, verdict):
    assert claims.short_fit_long_compression(by_hand(ifx=[x])).verdict == verdict


def random_runs(rng):
    shape = rng.choice([1, 2, 3, 10, 60]), rng.integers(2, 30)
    rounds = np.arange(shape[1])
    geometry = NOISY if rng.random() < 0.15 else STAR
    away = 10 ** rng.uniform(-3, -0.3) * (
        1 - rounds / rng.uniform(1, 40, (shape[0], 1)) ** rng.uniform(0.3, 1.5)
    )
    level = 10 ** rng.uniform(-2.5, -0.6)
    trend = 1 + rng.normal(0, 0.15) * rounds / shape[1]
    return by_hand(
        geometry,
        ifx=geometry.lossless_x + away.clip(0) + 0.002 * (rng.random(shape) < rng.choice([0, 0.05])),
        ify=geometry.lmc_y,
        margin=rng.random(shape[1]),
        train_error=0.1 * (rounds < rng.integers(rng.integers(1, 8), size=(shape[0], 1))),
        test_error=level * abs(trend + rng.normal(0, 10 ** rng.uniform(-3, -0.5), shape)),
    )


def verdicts_that_fit(name, evidence):
    """What a reader with the rules, and only the printed sentence, could conclude."""
    said = [float(n.replace("−", "-")) for n in re.findall(r"−?\d+(?:\.\d+)?", evidence)]
    if name in ("reaches_lmc", "never_leaves"):
        return {H if said[0] == said[1] else P if 2 * said[0] >= said[1] else F}
    if name == "margin_is_lmc":
        return {H if "on the star" in evidence else P if said[1] <= 0.01 and "over" not in evidence else F}
    if name == "short_fit_long_compression":
        fit, compress, fall, way = [*said, 100][:4] if "x falls" in evidence else (*said, 0, 0)
        return {H if compress >= 2 * fit and fall >= 0.01 and way >= 50 else P if way >= 10 else F}
    if evidence.startswith("Only"):
        return {P if each == H else each for each in verdicts_that_fit(name, evidence.partition(". ")[2])}
    later, earlier, *rest = said
    # Errors are printed to a tenth of a point, and gains to a hundredth.
    small, large = np.clip(np.array([earlier - 0.1, earlier + 0.05]) / 10, 0.1, 0.5) + np.array([-0.01, 0.01])
    if "±" not in evidence:
        return {H} if later - earlier <= rest[0] + 0.11 and small <= rest[0] <= large else set()
    gain, width = rest
    assert gain == pytest.approx(later - earlier, abs=0.11)
    possible = {F: gain >= max(width, small), U: gain <= max(width, large) and gain + width >= small}
    return {each for each in possible if possible[each] and (each == U) == ("More runs" in evidence)}


def test_no_verdict_contradicts_the_numbers_in_its_evidence():
    rng, seen = np.random.default_rng(0), Counter()
    for _ in range(1000):
        runs = random_runs(rng)
        for name, claim in claims.CLAIMS.items():
            check = claim.check(runs)
            seen[name, check.verdict] += 1
            assert check.verdict == N or check.verdict in verdicts_that_fit(name, check.evidence), check
    assert len(seen) == 24 and min(seen.values()) >= 5, seen  # every verdict that each claim can have


@pytest.mark.parametrize(
    ("name", "runs", "verdict"),
    [
        ("moons", 100, F),
        ("ionosphere", 100, F),
        ("ionosphere", 10, U),
        ("ionosphere", 2, U),
        ("heart", 100, H),
    ],
)
def test_early_stopping_on_known_data(name, runs, verdict):
    assert result_of(name, runs=runs).claims["no_early_stopping"].verdict == verdict


def test_the_phases_are_those_of_the_runs_and_not_of_their_mean():
    chess, credit = (result_of(name).claims["short_fit_long_compression"] for name in ("chess", "credit"))
    assert chess.numbers["fall"] == pytest.approx(0.031, abs=0.002)
    known = {"fitting_rounds": 8, "compression_rounds": 10, "fall": 0.19, "way": 0.19}
    assert (credit.verdict, credit.numbers) == (P, pytest.approx(known, abs=0.01))


def test_the_test_error_at_lmc_is_that_of_the_lmc_round():
    found = result_of("credit").to_dict()
    check, error = found["claims"]["lmc_generalises"], found["mean"]["test_error"][found["lmc"]["round"] - 1]
    assert check["numbers"]["later"] == pytest.approx(error)
    assert f"{error:.1%} at LMC" in check["evidence"]


@pytest.mark.parametrize(
    ("name", "settings", "verdicts"),
    [
        ("credit", {"rounds": 1000}, [H, None, H, H, P, H]),
        ("credit", {"depth": 1, "rounds": 1000}, [F, N, F, N, F, F]),
        ("credit", {"depth": 2, "rounds": 1000}, [H, None, H, F, P, F]),
        ("credit", {"bins": 2}, [N, N, F, N, None, F]),
        ("credit", {"scale": "range"}, [F, N, F, N, P, H]),
        ("credit", {"learner": "forest", "runs": 4}, [F, N, F, N, F, None]),
        ("chess", {"label_noise": 0.2, "rounds": 300}, [H, None, H, F, None, F]),
        ("survival", {}, [N, None, F, None, P, F]),
    ],
)
def test_verdicts_on_known_outcomes(name, settings, verdicts):
    found = [check.verdict for check in result_of(name, **{"runs": 30} | settings).claims.values()]
    assert [each if expected else None for each, expected in zip(found, verdicts, strict=True)] == verdicts
