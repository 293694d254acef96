"""Sentences about the data, and about whatever makes an experiment differ from the paper's."""

from collections.abc import Sequence
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from lmc_dash.data.dataset import Dataset
from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.outcome import Outcome
from lmc_dash.theory.binning import conflicting_rows, value_identities
from lmc_dash.theory.rounding import percent, short_percent
from lmc_dash.theory.trajectories import ROUNDING

VERY_UNEQUAL = 5  # the commonest class against the rarest


def very_unequal(dataset: Dataset) -> bool:
    sizes = np.bincount(dataset.y)
    return bool(sizes.max() >= VERY_UNEQUAL * sizes.min())


def remarks(outcome: Outcome) -> list[str]:
    note = outcome.learner.words.note if outcome.learner else ""
    found = (
        _noisy_runs(outcome),
        above_the_ceiling([outcome]),
        _flips(outcome),
        _free_height(outcome),
        _baseline(outcome),
        _stopped(outcome),
        note,
        _held_out(outcome),
    )
    return [remark for remark in found if remark]


def noise(experiment: Experiment, conflicting: int) -> str:
    """Whether the whole data set is noisy, and why, given how many of its rows conflict at these bins."""
    bins = f"at {experiment.settings.bins:,} bins"
    if not conflicting:
        return f"Noiseless {bins}{', before labels are flipped' if experiment.settings.label_noise else ''}."
    identical = _identical(experiment.dataset)
    if identical == conflicting:
        return f"Noisy: {conflicting:,} rows are identical to a row of another class."
    cause = f"{identical:,} of them are identical to one" if identical else "none is identical to one"
    return f"Noisy {bins}: {conflicting:,} rows share every bin with a row of another class; {cause}."


@cached(LRUCache(100), key=lambda dataset: dataset.fingerprint, lock=Lock())
def _identical(dataset: Dataset) -> int:
    """The rows that conflict however fine the bins are."""
    return conflicting_rows(value_identities(dataset.values), dataset.y)


def _noisy_runs(outcome: Outcome) -> str:
    share, conflicting = outcome.trajectories.geometry.noisy, outcome.detail.conflicting
    if not share:
        return ""
    identical = _identical(outcome.experiment.dataset) if conflicting else 0
    if not conflicting:
        cause = "flipped labels set apart training rows that share every bin"
    elif identical == conflicting:
        cause = "identical training rows have different labels"
    elif identical:
        cause = "training rows that are identical, or that binning merges, have different labels"
    else:
        cause = "binning merges training rows that have different labels"
    if share == 1:
        return f"Noisy data: {cause}. That puts the star out of reach."
    where = f"{short_percent(share)} of the runs"
    return f"Noisy data in {where}: {cause}. That puts the star out of reach in those runs."


def above_the_ceiling(outcomes: Sequence[Outcome]) -> str:
    """Only a traced model can be there, since every other is trained on the bins."""
    every = [outcome.trajectories for outcome in outcomes]
    if all(runs.mean["ify"].max() <= runs.geometry.lmc_y + ROUNDING for runs in every):
        return ""
    return "A path above the lossless line is of a model that tells apart rows which share every bin."


def _flips(outcome: Outcome) -> str:
    share = outcome.settings.get("label_noise")
    if not share:
        return ""
    flipped = f"{100 * share:.3g}% of the training labels are flipped"
    if outcome.trajectories.geometry.noisy:
        return f"{flipped}."
    return f"{flipped}, but no two rows that look the same disagree: a model can memorise the flips."


def _free_height(outcome: Outcome) -> str:
    runs, classes = outcome.trajectories, len(outcome.experiment.dataset.classes)
    own_levels = (runs.mean["ifx"] > 0.9) & (runs.mean["train_error"] > 0.05)
    if classes == 2 or not own_levels.any():
        return ""
    return (
        f"On the far right, nearly every row has its own set of {classes} scores, which puts even a poor "
        "model at the top."
    )


def _baseline(outcome: Outcome) -> str:
    runs, dataset = outcome.trajectories, outcome.experiment.dataset
    if runs.baseline_error is None or runs.mean["test_error"].min() < runs.baseline_error - ROUNDING:
        return ""
    least = percent(runs.mean["test_error"].min())
    commonest = dataset.classes[np.bincount(dataset.y).argmax()]
    answer = "the commonest training class" if outcome.settings.get("label_noise") else f"“{commonest}”"
    return (
        f"No {runs.terms.round} beats always answering {answer}: its test error is "
        f"{percent(runs.baseline_error)}, against the model's least, {least}."
    )


def _stopped(outcome: Outcome) -> str:
    if not outcome.stopped_at:
        return ""
    runs, first, last = outcome.trajectories, min(outcome.stopped_at), max(outcome.stopped_at)
    when = f"{runs.terms.round} {last:,}" if first == last else f"{first:,} to {last:,} {runs.terms.round}s"
    where = f" in {len(outcome.stopped_at)} of {runs.runs} runs" if runs.runs > 1 else ""
    return f"The model stopped early{where}, after {when}, and stays where it was."


def _held_out(outcome: Outcome) -> str:
    if not outcome.held_out:
        return ""
    mean, dataset = outcome.held_out.mean, outcome.experiment.dataset
    bias = (
        "Counted information is biased upward, on the test rows too: shuffled labels reach "
        f"{mean['chance_ify'].max():.2f}."
    )
    if not very_unequal(dataset):
        return bias
    final = percent(mean["balanced_error"][-1])
    return f"The classes are very unequal, so read the balanced error first: it ends at {final}. {bias}"
