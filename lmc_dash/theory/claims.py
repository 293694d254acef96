"""The paper's six claims, each checked on the runs of one experiment."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lmc_dash.theory.trajectories import ROUNDING, Trajectories, first_least

HOLDS, IN_PART, FAILS, NOT_APPLICABLE = "holds", "in part", "fails", "does not apply"

SMALLEST_GAIN = 0.005  # in test error
NEAR_THE_STAR = 0.01  # on the plane
MUCH_COMPRESSION, SOME_COMPRESSION = 0.5, 0.1  # shares of the way from train_min to the star


@dataclass(frozen=True)
class Check:
    verdict: str
    evidence: str
    numbers: dict[str, float | None] = field(default_factory=dict)


def reaches_lmc(runs: Trajectories) -> Check:
    noiseless = [run for run, geometry in enumerate(runs.geometries) if not geometry.noisy]
    if not noiseless:
        return Check(NOT_APPLICABLE, "Every training set is noisy.")
    clean = runs.only(noiseless)
    kind = "runs" if clean.runs == runs.runs else "noiseless runs"
    evidence = f"{np.count_nonzero(clean.arrivals)} of {clean.runs} {kind} arrive"
    if clean.median_arrival:
        evidence += f"; median round {clean.median_arrival:,g}"
    numbers = {"runs": clean.runs, "share": clean.arrived_share, "median_arrival": clean.median_arrival}
    if 2 * clean.runs < runs.runs:
        return Check(NOT_APPLICABLE, f"Most runs are noisy; {evidence.partition(';')[0]}.", numbers)
    return Check(_by_share(clean.arrived_share), f"{evidence}.", numbers)


def never_leaves(runs: Trajectories) -> Check:
    arrived = np.count_nonzero(runs.arrivals)
    if not arrived:
        return Check(NOT_APPLICABLE, "No run arrives.")
    stayed = np.count_nonzero(runs.at_lmc.sum(axis=1) == runs.rounds - runs.arrivals + 1)
    returned = np.count_nonzero(runs.at_lmc[:, -1]) - stayed
    evidence = f"{stayed} of {arrived} arrivals stay" + f"; {returned} step off and come back" * bool(
        returned
    )
    share = float(stayed / arrived)
    return Check(_by_share(share), f"{evidence}.", {"share": share, "returned": int(returned)})


def margin_is_lmc(runs: Trajectories) -> Check:
    peak = runs.landmarks["margin_max"]
    distance = math.dist(runs.point(peak), (runs.geometry.lmc_x, runs.geometry.lmc_y))
    verdict = HOLDS if distance <= 2 * ROUNDING else IN_PART if distance <= NEAR_THE_STAR else FAILS
    place = "on the star" if verdict == HOLDS else f"{distance:.2g} from the star"
    return Check(verdict, f"Margin peaks at round {peak:,}, {place}.", {"round": peak, "distance": distance})


def lmc_generalises(runs: Trajectories) -> Check:
    if not runs.arrivals.any():
        return Check(NOT_APPLICABLE, "No run arrives.")
    arrived = runs.only(np.flatnonzero(runs.arrivals))
    check = _against_earlier_rounds(arrived, int(runs.arrivals.max()), "at LMC")
    if check.verdict == HOLDS and arrived.runs < runs.runs:
        return Check(IN_PART, f"{check.evidence} Only {arrived.runs} runs arrive.", check.numbers)
    return check


def short_fit_long_compression(runs: Trajectories) -> Check:
    fitting = runs.landmarks["train_min"]
    compressing = runs.rounds - fitting
    (start, _), (end, _) = runs.point(fitting), runs.point(runs.rounds)
    numbers: dict[str, float | None] = {
        "fitting_rounds": fitting,
        "compression_rounds": compressing,
        "fall": start - end,
    }
    # On noisy data the way ends at the best lossless model, unless fitting has ended left of even that.
    goal = runs.geometry.lossless_x if start > runs.geometry.lossless_x + ROUNDING else runs.geometry.lmc_x
    fall, way = start - end, max(start - goal, ROUNDING)
    if runs.at_lmc[:, fitting - 1].all():
        return Check(NOT_APPLICABLE, "Fitting ends on the star: nothing is left to compress.", numbers)
    if fall >= max(MUCH_COMPRESSION * way, NEAR_THE_STAR) and compressing > fitting:
        verdict = HOLDS
    else:
        verdict = IN_PART if fall >= SOME_COMPRESSION * way else FAILS
    evidence = f"Fitted by round {fitting:,} of {runs.rounds:,}; then x goes from {start:.3f} to {end:.3f}."
    return Check(verdict, evidence, numbers)


def no_early_stopping(runs: Trajectories) -> Check:
    return _against_earlier_rounds(runs, runs.rounds, "at the end")


def _by_share(share: float) -> str:
    return HOLDS if share == 1 else IN_PART if share >= 0.5 else FAILS


def _against_earlier_rounds(runs: Trajectories, start: int, when: str) -> Check:
    """Test error from round `start` on, against the best round before it."""
    if "test_error" not in runs.curves:
        return Check(NOT_APPLICABLE, "There are no test rows.")
    if start == 1:
        return Check(NOT_APPLICABLE, "There is no earlier round.")
    if runs.runs < 2:
        return Check(NOT_APPLICABLE, "It takes at least 2 runs.")
    errors = runs.curves["test_error"]
    earlier, later = held_out_best(errors[:, : start - 1]), errors[:, start - 1 :].mean(axis=1)
    gain = float((later - earlier).mean())
    standard_error = float((later - earlier).std(ddof=1) / math.sqrt(runs.runs))
    doubt = ": unclear" if SMALLEST_GAIN < gain <= 2 * standard_error else ""
    errors_in_words = f"{later.mean():.1%} {when}, {earlier.mean():.1%} at best before"
    return Check(
        FAILS if gain > max(2 * standard_error, SMALLEST_GAIN) else HOLDS,
        f"Test error {errors_in_words} (±{standard_error:.2%}){doubt}.",
        {"later": float(later.mean()), "earlier": float(earlier.mean()), "standard_error": standard_error},
    )


def held_out_best(errors: np.ndarray) -> np.ndarray:
    """Each run's error at the round that the other half of the runs found best.

    The least of many test errors is biased low, so no run helps to choose the round it is scored on.
    """
    scored = np.empty(len(errors))
    for half in (0, 1):
        scored[half::2] = errors[half::2, first_least(errors[1 - half :: 2].mean(axis=0)) - 1]
    return scored


class Claim(NamedTuple):
    title: str
    short: str  # for a table's heading
    help: str
    check: Callable[[Trajectories], Check]


_STANDARD_ERROR = (
    "± is a paired standard error. The splits share rows, so it describes this data set, not the population."
)

CLAIMS = {
    "reaches_lmc": Claim(
        "Boosting reaches LMC",
        "Reaches",
        "LMC, lossless maximal compression, is the star: the score tells the label and nothing else. "
        "The claim holds if every noiseless run gets there, and in part if half do.",
        reaches_lmc,
    ),
    "never_leaves": Claim(
        "It never leaves",
        "Stays",
        "Holds if every run that reaches the star stays there to the last round, and in part if half do.",
        never_leaves,
    ),
    "margin_is_lmc": Claim(
        "Greatest margin is LMC",
        "Margin",
        "The margin says how sure the model is of the right answers. The claim holds if the round with the "
        f"greatest margin is on the star, and in part if it is within {NEAR_THE_STAR} of it.",
        margin_is_lmc,
    ),
    "lmc_generalises": Claim(
        "LMC generalises best",
        "Generalises",
        "To generalise is to do well on new rows. The claim fails if a round before the star has clearly "
        f"less test error than the rounds on it. {_STANDARD_ERROR}",
        lmc_generalises,
    ),
    "short_fit_long_compression": Claim(
        "Short fit, long compression",
        "Phases",
        "Fitting ends at the least training error. The claim holds if more rounds follow than came before, "
        f"and they take x, the way across, half of the way to the star and at least {NEAR_THE_STAR}.",
        short_fit_long_compression,
    ),
    "no_early_stopping": Claim(
        "Early stopping is no help",
        "No stopping",
        f"Fails if an earlier round has clearly less test error than the last. {_STANDARD_ERROR}",
        no_early_stopping,
    ),
}
