"""What is happening at each round, in words chosen from the numbers."""

import numpy as np

from lmc_dash.experiment.outcome import Outcome
from lmc_dash.theory.claims import NEAR_THE_STAR
from lmc_dash.theory.trajectories import ROUNDING, Trajectories

MOVEMENT = 1e-3  # less than this along x cannot be seen

# (headline, rest). The player fills in the round's numbers.
SENTENCES = {
    "arrived": (
        "on the star, lossless and fully compressed.",
        "The score tells the training label and nothing else. Test error is {test_error}.",
    ),
    "arriving": (
        "reaching the star.",
        "{share_at_lmc} of the runs are there: their score tells the training label and nothing else.",
    ),
    "compressing": (
        "lossless, now compressing.",
        "The score tells all it can about the label, and is forgetting whatever else it knew about the rows.",
    ),
    "settled": (
        "about as compressed as noisy data allows.",
        "It is at the best lossless model, which scores each row by how often such rows are positive.",
    ),
    "stalled": (
        "lossless, but not compressing.",
        "The score tells all it can about the label, and still holds {ifx} of what tells the rows apart.",
    ),
    "first": (
        "a single tree.",
        "Its score tells {ify} of what there is to know about the label. Training error is {train_error}.",
    ),
    "fitting": (
        "fitting the training rows.",
        "The score tells {ify} of what there is to know about the label. Training error is {train_error}.",
    ),
    "both": (
        "still fitting, already compressing.",
        "The score tells {ify} of the label, and ever less of the rows. Training error is {train_error}.",
    ),
    "lossy": (
        "past its least training error, but not lossless.",
        "Both classes share some score bins, so the score tells only {ify} of the label.",
    ),
}


def situations(runs: Trajectories) -> list[int]:
    """For each round, which of SENTENCES describes it."""
    rounds = np.arange(1, runs.rounds + 1)
    x = runs.mean["ifx"]
    # Against a third of the rounds ago, since late movement is slow and single steps jitter.
    falling = x[(rounds - 1) * 2 // 3] - x > MOVEMENT
    lossless = runs.mean["ify"] >= runs.geometry.lmc_y - ROUNDING
    fitting = rounds <= runs.landmarks["train_min"]
    share = runs.at_lmc.mean(axis=0)
    conditions = {
        "arrived": share == 1,
        "first": rounds == 1,
        "arriving": share >= 0.5,
        "settled": lossless
        & (abs(x - runs.geometry.lossless_x) < NEAR_THE_STAR)
        & (runs.geometry.noisy >= 0.5),
        "compressing": lossless & falling,
        "stalled": lossless,
        "both": fitting & falling,
        "fitting": fitting,
    }
    index = list(SENTENCES).index
    return np.select(list(conditions.values()), list(map(index, conditions)), index("lossy")).tolist()


def aside(outcome: Outcome) -> str:
    """A line on whatever makes this experiment differ from the paper's story. The two noises stay apart."""
    settings, fixed = outcome.experiment.settings, outcome.trajectories.geometry
    lines = []
    if fixed.noisy:
        where = "" if fixed.noisy == 1 else f" in {fixed.noisy:.0%} of the runs"
        lines.append(
            f"Noisy data{where}: identical training rows carry both labels. A score that admits this tells "
            "more than the label, and one that hides it tells less, so their star is out of reach."
        )
    if settings.label_noise:
        effect = (
            "." if fixed.noisy else ", but no two identical rows disagree: a model can memorise the flips."
        )
        lines.append(f"{settings.label_noise:.0%} of the training labels are flipped{effect}")
    if settings.learner == "forest":
        lines.append("A forest does not boost. It is a control: the paper's claims were not made for it.")
    if settings.learner == "sklearn":
        lines.append(
            "scikit-learn stops growing trees once its gradients are tiny, so late rounds may be frozen."
        )
    return " ".join(lines)
