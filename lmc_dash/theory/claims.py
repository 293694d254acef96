"""The paper's six claims, each checked on the runs of one experiment."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from lmc_dash.data.words import counted
from lmc_dash.theory.intervals import half_width
from lmc_dash.theory.rounding import percent
from lmc_dash.theory.trajectories import ROUNDING, Trajectories, first_least

HOLDS, IN_PART, FAILS, UNCLEAR, NOT_APPLICABLE = "holds", "in part", "fails", "unclear", "does not apply"

# A gain in test error matters if it is this share of the error, held within these bounds.
GAIN_SHARE, GAIN_BOUNDS = 0.1, (0.001, 0.005)
NEAR_THE_STAR = 0.01  # on the plane
MUCH_COMPRESSION, SOME_COMPRESSION = 0.5, 0.1  # shares of the way from the end of the fit to the star
MUCH_LONGER = 2  # compression against fitting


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
    among = counted(clean.runs, "run" if clean.runs == runs.runs else "noiseless run")
    evidence = f"{np.count_nonzero(clean.arrivals)} of {among} {'arrives' if clean.runs == 1 else 'arrive'}"
    numbers = {"runs": clean.runs, "share": clean.arrived_share, "median_arrival": clean.median_arrival}
    if 2 * clean.runs < runs.runs:
        return Check(NOT_APPLICABLE, f"Most runs are noisy; {evidence}.", numbers)
    if clean.median_arrival:
        evidence += f"; median {runs.terms.round} {clean.median_arrival:,g}"
    return Check(_by_share(clean.arrived_share), f"{evidence}.", numbers)


def never_leaves(runs: Trajectories) -> Check:
    arrived = np.count_nonzero(runs.arrivals)
    if not arrived:
        return Check(NOT_APPLICABLE, "No run arrives.")
    stayed = arrived - np.count_nonzero(runs.departures)
    returned = np.count_nonzero(runs.at_lmc[:, -1]) - stayed
    evidence = f"{stayed} of {arrived} {'arrival stays' if arrived == 1 else 'arrivals stay'}"
    if returned:
        evidence += f"; {returned} step off and come back" if returned > 1 else "; 1 steps off and comes back"
    share = float(stayed / arrived)
    return Check(_by_share(share), f"{evidence}.", {"share": share, "returned": int(returned)})


def margin_is_lmc(runs: Trajectories) -> Check:
    peak = runs.landmarks["margin_max"]
    distance = runs.distance_to_star(peak)
    verdict = HOLDS if distance <= 2 * ROUNDING else IN_PART if distance <= NEAR_THE_STAR else FAILS
    amount = f"{distance:.3f}" if distance >= 0.001 else "under 0.001"
    if verdict == FAILS and float(amount) <= NEAR_THE_STAR:
        amount = f"just over {amount}"
    place = "on the star" if verdict == HOLDS else f"{amount} from the star"
    evidence = f"Margin peaks at {runs.terms.round} {peak:,}, {place}."
    return Check(verdict, evidence, {"round": peak, "distance": distance})


def lmc_generalises(runs: Trajectories) -> Check:
    if not runs.arrivals.any():
        return Check(NOT_APPLICABLE, "No run arrives.")
    if runs.lmc_round:
        return _against_earlier_rounds(runs, runs.lmc_round, "at LMC")
    fullest = int(runs.at_lmc.sum(axis=0).argmax()) + 1
    there = runs.only(np.flatnonzero(runs.at_lmc[:, fullest - 1]))
    check = _against_earlier_rounds(there, fullest, "on the star")
    evidence = f"Only {there.runs} of {runs.runs} runs can be judged. {check.evidence}"
    return replace(check, verdict=IN_PART if check.verdict == HOLDS else check.verdict, evidence=evidence)


def short_fit_long_compression(runs: Trajectories) -> Check:
    phases = runs.phases
    fitting, compressing = float(np.median(phases.fitting)), float(np.median(phases.compressing))
    fall, way = float(phases.fall.mean()), max(float(phases.way.mean()), ROUNDING)
    numbers: dict[str, float | None] = {
        "fitting_rounds": fitting,
        "compression_rounds": compressing,
        "fall": fall,
        "way": way,
    }
    if phases.fit_ends_on_star.mean() > 0.5:
        evidence = "Most runs end their fit on the star: nothing is left to compress."
        return Check(NOT_APPLICABLE, evidence, numbers)
    if fall >= max(MUCH_COMPRESSION * way, NEAR_THE_STAR) and compressing >= MUCH_LONGER * fitting:
        verdict = HOLDS
    else:
        verdict = IN_PART if fall >= SOME_COMPRESSION * way else FAILS
    # Both are cut short, not rounded, so that neither seems to reach a threshold that it misses.
    share = "all" if fall >= way - ROUNDING else f"{int(100 * fall / way)}% of"
    amount = f"{int(1000 * fall) / 1000:.3f}" if fall >= 0.001 else "under 0.001"
    movement = f"x falls {amount}, {share} the way" if fall > ROUNDING else "x does not fall"
    lengths = f"Median fit {counted(fitting, runs.terms.round)}, compression {compressing:,g}"
    return Check(verdict, f"{lengths}; {movement}.", numbers)


def no_early_stopping(runs: Trajectories) -> Check:
    return _against_earlier_rounds(runs, runs.rounds, "at the end")


def _by_share(share: float) -> str:
    return HOLDS if share == 1 else IN_PART if share >= 0.5 else FAILS


def _against_earlier_rounds(runs: Trajectories, number: int, when: str) -> Check:
    """Test error at a round, against stopping at the best round before it."""
    if "test_error" not in runs.curves:
        return Check(NOT_APPLICABLE, "There are no test rows.")
    if number == 1:
        return Check(NOT_APPLICABLE, f"There is no earlier {runs.terms.round}.")
    if runs.runs < 2:
        return Check(NOT_APPLICABLE, "It takes at least 2 runs.")
    errors = runs.curves["test_error"]
    earlier, later = held_out_best(errors[:, : number - 1]), errors[:, number - 1]
    gains = later - earlier
    gain, width = float(gains.mean()), float(half_width(gains))
    threshold = float(np.clip(GAIN_SHARE * earlier.mean(), *GAIN_BOUNDS))
    interval = f"gain {100 * gain:z.2f} ± {100 * width:.2f} points".replace("-", "−")
    if gain > max(width, threshold):
        verdict, finding = FAILS, interval
    elif gain + width <= threshold:
        verdict, finding = HOLDS, f"no gain over {100 * threshold:.2g} points"
    else:
        verdict, finding = UNCLEAR, f"{interval}. More runs may settle it"
    both = f"{percent(later.mean())} {when}, {percent(earlier.mean())} earlier"
    return Check(
        verdict,
        f"Test error {both}: {finding}.",
        {
            "round": number,
            "later": float(later.mean()),
            "earlier": float(earlier.mean()),
            "gain": gain,
            "standard_error": float(gains.std(ddof=1) / math.sqrt(runs.runs)),
            "half_width": width,
            "threshold": threshold,
        },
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


_INTERVAL = (
    "It holds if any gain is too small to matter, and is unclear while the runs cannot tell. ± gives a 95% "
    "interval. The splits share rows, so it describes this data set, not the population."
)

CLAIMS = {
    "reaches_lmc": Claim(
        "Boosting reaches LMC",
        "Reaches",
        "LMC, lossless maximal compression, is the star: on the training rows, the score tells the label and "
        "nothing else. The claim holds if every noiseless run gets there, and in part if half do.",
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
        "To generalise is to do well on new rows. The claim fails if an earlier round has clearly less test "
        f"error than the LMC round. {_INTERVAL}",
        lmc_generalises,
    ),
    "short_fit_long_compression": Claim(
        "Short fit, long compression",
        "Phases",
        "A run fits until its least training error, then compresses until it comes to rest. The claim holds "
        "if compression takes twice as long as fitting, and x, the way across, falls half of the way to the "
        f"star and at least {NEAR_THE_STAR}. It holds in part if x falls a tenth of the way.",
        short_fit_long_compression,
    ),
    "no_early_stopping": Claim(
        "Early stopping is no help",
        "No stopping",
        f"Fails if an earlier round, picked on other runs, has clearly less test error. {_INTERVAL}",
        no_early_stopping,
    ),
}
