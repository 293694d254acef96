"""The trajectory of a model that was trained elsewhere."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from lmc_dash.data.dataset import Dataset
from lmc_dash.errors import InputError
from lmc_dash.experiment.definition import Experiment, binned
from lmc_dash.experiment.detail import Recorder
from lmc_dash.experiment.records import Detail
from lmc_dash.learners.scores import KINDS, half_log_odds
from lmc_dash.settings import SCALES, SPECS, Spec
from lmc_dash.theory.entropy import entropy
from lmc_dash.theory.generalisation import baseline_error
from lmc_dash.theory.geometry import geometry
from lmc_dash.theory.measures import levels, measure
from lmc_dash.theory.records import MEASURES
from lmc_dash.theory.trajectories import ROUNDING, Trajectories

SURE = 400.0  # stands in for an infinite score; its probability is exactly 0 or 1 in float64
KIND = Spec("Scores", "", kind=str, choices=KINDS)


def trace_scores(
    experiment: Experiment, labels: Any, staged_scores: Iterable[Any], kind: str | None, test_rows: Any
) -> tuple[Experiment, Trajectories, Detail]:
    """Measure one array of scores a round, without holding more than one."""
    settings, scale = experiment.settings, SCALES.index(experiment.settings.scale)
    dataset, data = experiment.dataset, binned(experiment.dataset, settings.bins)
    if len(dataset.y) != np.size(labels):
        raise InputError(
            "Some rows have no label, or are alone in their class. "
            "Leave them out of X, y and the scores alike."
        )
    train, test = _split(dataset, test_rows)
    identities, y_train, y_test = data.identities[train], data.y[train], data.y[test]
    fixed = geometry(identities, y_train)
    recorder = Recorder(settings.levels, data.codes[:, :1])  # the model cannot be asked for a surface
    has_twins = len(np.unique(identities)) < len(train)
    rounds, unexplained, order = [], [], np.concatenate([train, test])
    for scores in _converted(staged_scores, kind, dataset, labels):
        block = scores[None].take(order, axis=-1)
        values, counts = measure(block, y_train, y_test, settings.levels)
        recorder.add(block, counts)
        rounds.append(values[scale, :, 0])
        if has_twins:
            level = levels(np.ascontiguousarray(scores[..., train]), scale, settings.levels)
            pairs = identities * (level.max() + 1) + level
            unexplained.append(entropy(np.unique(pairs, return_counts=True)[1]) - fixed.hx)
    curves = dict(zip(MEASURES, np.array(rounds).T[:, None], strict=True))
    curves["ifx"] = np.maximum(curves["ifx"] - (unexplained or 0), 0) / (fixed.hx or 1)
    curves["ify"] = curves["ify"] / fixed.hy
    if not len(test):
        del curves["test_error"]
    if max(unexplained, default=0) > ROUNDING:
        note = (
            "The model gives different levels to rows that are the same once binned, so I(F;X) is "
            f"H(level) - H(level | X), up to {max(unexplained):.3g} bits less than H(level)."
        )
        dataset = replace(dataset, notes=(*dataset.notes, note))
    return (
        replace(experiment, dataset=dataset, settings=replace(settings, rounds=len(rounds), runs=1)),
        Trajectories(curves, [fixed], np.array([baseline_error(y_train, y_test)]) if len(test) else None),
        recorder.detail(data, train, y_train),
    )


def _split(dataset: Dataset, test_rows: Any) -> tuple[np.ndarray, np.ndarray]:
    is_test = np.zeros(len(dataset.y), bool)
    if test_rows is not None and np.size(test_rows):
        given = np.asarray(test_rows)
        if given.dtype != bool and given.size == len(is_test):
            raise InputError("test has an entry for every row, so it must be a mask of True and False.")
        try:
            is_test[given] = True
        except IndexError:
            raise InputError(
                f"test must be a mask of all {len(is_test):,} rows of X, or the numbers of some, from 0."
            ) from None
    trained = np.bincount(dataset.y[~is_test], minlength=len(dataset.classes))
    if not trained.all():
        raise InputError(f"Every row of the class “{dataset.classes[trained.argmin()]}” is a test row.")
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


def _converted(
    staged_scores: Iterable[Any], kind: str | None, dataset: Dataset, labels: Any
) -> Iterator[np.ndarray]:
    """Each round's half log-odds: one a row, or classes x rows."""
    if not isinstance(staged_scores, Iterable) or hasattr(staged_scores, "get_params"):
        raise InputError(
            f"staged_scores is a {type(staged_scores).__name__}, and not an array of scores for each round. "
            "To have a model trained and followed, use run((X, y), model=...)."
        )
    read_as = KIND.read("scores", kind or "half_log_odds")
    # The model's columns are in scikit-learn's order. Any row of a class tells which is that class's.
    names, model_classes = np.unique(np.ravel(labels), return_inverse=True)
    columns = model_classes[np.unique(dataset.y, return_index=True)[1]]
    lowest, highest, number = np.inf, -np.inf, 0
    for number, given in enumerate(staged_scores, start=1):
        scores = _checked(given, number, len(dataset.y), len(names), len(dataset.classes))
        lowest, highest = min(lowest, scores.min()), max(highest, scores.max())
        if read_as == "probability" and not -1e-6 <= lowest <= highest <= 1 + 1e-6:
            raise InputError(f"The scores of round {number} are not probabilities: some lie outside 0 to 1.")
        converted = half_log_odds(scores, read_as)
        if scores.ndim == 2:
            by_class = converted if converted.ndim == 2 else np.stack([-converted, converted])
            converted = by_class[columns[1] if len(columns) == 2 else columns]
        yield converted
    if not number:
        raise InputError("staged_scores is empty. Give one array of scores for each round.")
    if kind is None and lowest >= 0 and 0 < highest <= 1:
        raise InputError(
            'Every score lies between 0 and 1, as probabilities do. Give scores="probability" if they are, '
            'or scores="half_log_odds" if they are not.'
        )


def _checked(given: Any, number: int, rows: int, labels: int, classes: int) -> np.ndarray:
    SPECS["rounds"].read("The number of rounds", number)
    try:
        scores = np.asarray(given, dtype=np.float64).squeeze()
    except (TypeError, ValueError) as error:
        raise InputError(f"The scores of round {number} are not numbers: {error}") from error
    if scores.shape == (rows,) and classes > 2:
        raise InputError(
            f"There are {classes} classes, but one score for each row. Give a column for each class, "
            "or name with positive= the class that the scores are for."
        )
    if scores.shape not in ((rows,), (rows, labels)):
        raise InputError(
            f"The scores of round {number} have shape {scores.shape}, but there are {rows:,} labelled rows "
            f"of {labels} classes. Give one array for each round, with a score for each row, or for each row "
            "and class."
        )
    if np.isnan(scores).any():
        raise InputError(f"The scores of round {number} hold NaN.")
    return np.nan_to_num(scores, posinf=SURE, neginf=-SURE)
