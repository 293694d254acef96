"""What is happening at each round, in words chosen from the numbers."""

import numpy as np

from lmc_dash.theory.claims import NEAR_THE_STAR
from lmc_dash.theory.trajectories import ROUNDING, Trajectories

MOVEMENT = 1e-3  # less than this along x cannot be seen
NOISY_LOSSLESS = 0.999  # of the ceiling: binned scores seldom keep every posterior of noisy data apart

_TELLS = "On the training rows, the score tells {of_ceiling} of all it could about the label"

# (headline, rest). The player fills in the round's numbers.
SENTENCES = {
    "arrived": (
        "on the star, lossless and fully compressed.",
        "On the training rows, the score tells the label and nothing else.",
    ),
    "arriving": (
        "reaching the star.",
        "{share_at_lmc} of the runs are there: on the training rows, their score tells the label and nothing "
        "else.",
    ),
    "compressing": ("lossless, now compressing.", _TELLS + ", and is forgetting the rest."),
    "settled": (
        "about as compressed as noisy data allows.",
        "It is at the best lossless model, which scores a training row by the labels of the rows like it.",
    ),
    "stalled": (
        "lossless, but not compressing.",
        _TELLS + ", and {ifx} about the row.",
    ),
    "first": ("a single tree.", _TELLS + "."),
    "fitting": ("fitting the training rows.", _TELLS + "."),
    "both": ("still fitting, already compressing.", _TELLS + ", and ever less about the row."),
    "lossy": ("fitted, but not lossless.", _TELLS + "."),
}


def sentences(runs: Trajectories) -> list[tuple[str, str]]:
    said = dict(SENTENCES)
    if runs.terms.first != "tree":
        said["first"] = (f"the first {runs.terms.first}.", said["first"][1])
    endings = dict.fromkeys(("first", "fitting", "lossy"), " Training error is {train_error}.")
    if "test_error" in runs.mean:
        endings["arrived"] = " Test error is {test_error}."
    return [(headline, rest + endings.get(name, "")) for name, (headline, rest) in said.items()]


def of_ceiling(runs: Trajectories) -> np.ndarray:
    """The mean's height, as a share of all that the training rows tell about the label."""
    ceiling = runs.geometry.lmc_y
    if ceiling <= ROUNDING:
        return np.ones(runs.rounds)
    return np.minimum(runs.mean["ify"] / ceiling, 1)  # a traced model may see more than the bins do


def situations(runs: Trajectories) -> list[int]:
    """For each round, which of SENTENCES describes most runs."""
    rounds = np.arange(1, runs.rounds + 1)
    x = runs.mean["ifx"]
    # Against a third of the rounds ago, since late movement is slow and single steps jitter.
    falling = x[(rounds - 1) * 2 // 3] - x > MOVEMENT
    enough = np.array([each.lmc_y * (NOISY_LOSSLESS if each.noisy else 1) for each in runs.geometries])
    lossless = (runs.curves["ify"] >= enough[:, None] - ROUNDING).mean(axis=0) >= 0.5
    at_best = (abs(x - runs.geometry.lossless_x) < NEAR_THE_STAR) & (runs.geometry.noisy >= 0.5)
    fitting = rounds <= runs.median_phases[0]
    share = runs.at_lmc.mean(axis=0)
    conditions = {
        "arrived": share == 1,
        "first": rounds == 1,
        "arriving": share >= 0.5,
        "settled": lossless & at_best,
        "both": fitting & falling,
        "fitting": fitting,
        "compressing": lossless & falling,
        "stalled": lossless,
    }
    index = list(SENTENCES).index
    return np.select(list(conditions.values()), list(map(index, conditions)), index("lossy")).tolist()
