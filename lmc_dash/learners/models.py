"""Any scikit-learn-style classifier that has stages, as a learner."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from inspect import signature
from itertools import islice
from types import FunctionType
from typing import Any

import joblib
import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.pipeline import Pipeline

from lmc_dash.errors import InputError
from lmc_dash.learners.learner import Learner, Words
from lmc_dash.learners.pausing import Report, paused_after_each_round
from lmc_dash.learners.stages import Training, count_name, epochs, stages_of
from lmc_dash.learners.task import Task

# Their code is settled by their versions. Anyone else's can change while its name stays the same.
LIBRARIES = frozenset({"sklearn", "xgboost", "lightgbm", "numpy", "builtins"})


def from_estimator(model: Any) -> Learner:
    """The learner that trains copies of `model`, itself left as it is."""
    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "get_params")):
        raise InputError(
            "model must be a scikit-learn-style classifier, such as GradientBoostingClassifier(), "
            f"not {repr(model)[:60]}."
        )
    model = clone(model)
    classifier = _last_step(model)
    name = type(classifier).__name__
    if hasattr(classifier, "__sklearn_tags__") and is_regressor(classifier):
        raise InputError(f"{name} predicts numbers. Give a classifier.")
    if (stages := stages_of(classifier)) is None:
        raise InputError(
            f"{name} has no stages: it is fitted in one go, so it has no path to follow. Give a classifier "
            "with staged_predict_proba, partial_fit or warm_start, one from XGBoost or LightGBM, or a "
            "pipeline that ends in one. To measure scores that you already have, use trace."
        )
    packages = set(map(_package, _parts(model)))
    return Learner(
        name,
        Words(name, "A model given in Python.", round="epoch" if stages is epochs else "round"),
        obeys=(),
        train=partial(_train_users_model, model),
        boosts=any(word in name for word in ("Boost", "XGB", "LGBM")),
        libraries=tuple(sorted(packages & LIBRARIES - {"builtins"})),
        bytes_per_cell=32,
        rounds=_own_rounds(classifier),
        fingerprint=joblib.hash(model, "sha1") if packages <= LIBRARIES else None,
    )


def train_built(build: Callable[..., Any], task: Task, rounds: int, **settings: Any) -> Iterator[np.ndarray]:
    return train(build(task, **settings), task, rounds)


def _train_users_model(model: Any, task: Task, rounds: int) -> Iterator[np.ndarray]:
    task = replace(task, records=None)  # its trees may split something other than the codes
    try:
        # Only a model that needs names gets them: XGBoost and LightGBM refuse many.
        yield from train(clone(model), task, rounds, by_name=_names_a_column(model, task.columns))
    except (ValueError, TypeError) as error:
        error.add_note(
            "The model was given the binned codes of the training rows, in which every column is numbers."
        )
        raise


def train(model: Any, task: Task, rounds: int, by_name: bool = False) -> Iterator[np.ndarray]:
    """Fits `model` itself, on one core, and yields each round as a block of its own."""
    _seed_and_limit(model, task.rng)
    record = task.record if task.records and task.classes == 2 else None

    def fit(report: Report) -> None:
        classifier, y = model, task.y.astype(np.intp)
        X: Any = np.ascontiguousarray(task.codes, np.float32)
        if by_name:
            import pandas as pd

            X = pd.DataFrame(X, columns=task.columns)
        X_train = X[: len(y)]
        while isinstance(classifier, Pipeline):
            if len(classifier) > 1:
                preparation = classifier[:-1]
                X_train, X = preparation.fit_transform(X_train, y), preparation.transform(X)
            classifier = classifier[-1]
        if count := count_name(classifier):
            classifier.set_params(**{count: rounds})
        stages = stages_of(classifier)
        assert stages
        stages(classifier, Training(X_train, y, X, task.classes, rounds, report, record))

    for scores in islice(
        paused_after_each_round(fit), rounds
    ):  # a model may count its rounds by another name
        if np.isnan(scores).any():
            raise InputError("The model's scores are no longer numbers. Try a lower learning rate.")
        yield scores[None]


def _seed_and_limit(model: Any, rng: np.random.Generator) -> None:
    """Every part that has no seed gets one from the run, and none starts jobs of its own."""
    for path, value in model.get_params().items():
        name = path.rpartition("__")[2]
        if name == "random_state" and value is None:
            model.set_params(**{path: int(rng.integers(2**32))})
        elif name == "n_jobs" and value is not None:
            model.set_params(**{path: 1})


def _last_step(model: Any) -> Any:
    return _last_step(model[-1]) if isinstance(model, Pipeline) else model


def _own_rounds(classifier: Any) -> int | None:
    """The count of rounds that the user chose, if it is not the library's default."""
    if not (name := count_name(classifier)):
        return None
    count = classifier.get_params()[name]
    signatures = [signature(kind).parameters for kind in type(classifier).__mro__]
    default = next((each[name].default for each in signatures if name in each), None)
    return None if count == default else count


def _parts(value: Any) -> Iterator[Any]:
    """A model and every object in its parameters, however deep."""
    yield value
    if hasattr(value, "get_params") and not isinstance(value, type):
        value = value.get_params(deep=False)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | set):
        for item in value:
            yield from _parts(item)


def _package(part: Any) -> str:
    if isinstance(part, type | FunctionType):
        return part.__module__.partition(".")[0]
    if callable(part) and not isinstance(part, np.ufunc):
        return "unknown"  # such as a bound method, which is of a built-in type whoever wrote it
    return type(part).__module__.partition(".")[0]


def _names_a_column(model: Any, columns: tuple[str, ...]) -> bool:
    words = (word for part in _parts(model) for word in (part if getattr(part, "ndim", 0) == 1 else [part]))
    return any(isinstance(word, str) and word in columns for word in words)
