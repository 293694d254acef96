"""The trajectory of a model that was trained elsewhere."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from lmc_dash.errors import InputError
from lmc_dash.experiment.definition import Experiment, binned
from lmc_dash.experiment.detail import Recorder
from lmc_dash.experiment.records import Detail
from lmc_dash.settings import SCALES, SPECS
from lmc_dash.theory.entropy import entropy
from lmc_dash.theory.geometry import geometry
from lmc_dash.theory.measures import levels, measure
from lmc_dash.theory.records import MEASURES
from lmc_dash.theory.trajectories import ROUNDING, Trajectories

SURE = 400.0  # stands in for an infinite score; its probability is exactly 0 or 1 in float64


def trace_scores(
    experiment: Experiment, staged_scores: Iterable[Any]
) -> tuple[Experiment, Trajectories, Detail]:
    """Measure one array of scores a round, without holding more than one."""
    settings, scale = experiment.settings, SCALES.index(experiment.settings.scale)
    data = binned(experiment.dataset, settings.bins)
    fixed = geometry(data.identities, data.y)
    # The rounds cannot be counted in advance, and the model cannot be asked for a decision surface.
    recorder = Recorder(int(SPECS["rounds"].high), settings.levels, data.codes[:, :1])
    has_twins = data.identities.max() + 1 < len(data.y)
    rounds, unexplained = [], []
    for number, given in enumerate(staged_scores, start=1):
        scores = _checked(given, number, len(data.y))
        values, counts = measure(scores[None], data.y, data.y[:0], settings.levels)
        recorder.add(scores[None], counts)
        rounds.append(values[scale, :-1, 0])
        if has_twins:
            pairs = data.identities * settings.levels + levels(scores, scale, settings.levels)
            unexplained.append(entropy(np.unique(pairs, return_counts=True)[1]) - fixed.hx)
    if not rounds:
        raise InputError("staged_scores is empty. Give one array of scores for each round.")
    curves = dict(zip(MEASURES[:-1], np.array(rounds).T[:, None], strict=True))
    curves["ifx"] = np.maximum(curves["ifx"] - (unexplained or 0), 0) / (fixed.hx or 1)
    curves["ify"] = curves["ify"] / fixed.hy
    dataset = experiment.dataset
    if max(unexplained, default=0) > ROUNDING:
        note = (
            "The model gives different levels to rows that are the same once binned, so I(F;X) is "
            f"H(level) - H(level | X), up to {max(unexplained):.3g} bits less than H(level)."
        )
        dataset = replace(dataset, notes=(*dataset.notes, note))
    detail = recorder.detail(np.arange(len(data.y)), data.y)
    return (
        replace(experiment, dataset=dataset, settings=replace(settings, rounds=len(rounds), runs=1)),
        Trajectories(curves, [fixed]),
        replace(detail, rounds=detail.rounds[detail.rounds <= len(rounds)]),
    )


def _checked(given: Any, number: int, rows: int) -> np.ndarray:
    SPECS["rounds"].read("The number of rounds", number)
    try:
        scores = np.asarray(given, dtype=np.float64).squeeze()
    except (TypeError, ValueError) as error:
        raise InputError(f"The scores of round {number} are not numbers: {error}") from error
    if scores.shape != (rows,):
        raise InputError(
            f"The scores of round {number} have shape {scores.shape}, but there are {rows:,} labelled rows. "
            "Give one array for each round, with one score for each row."
        )
    if np.isnan(scores).any():
        raise InputError(f"The scores of round {number} hold NaN.")
    return np.nan_to_num(scores, posinf=SURE, neginf=-SURE)
