"""How each kind of classifier is made to report its half log-odds, round by round."""

import re
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import (
    AdaBoostClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.utils import gen_batches

from lmc_dash.learners import library_trees
from lmc_dash.learners.pausing import Report
from lmc_dash.learners.scores import LEAST_PROBABILITY, LEAST_VOTE, half_log_odds

COUNTS = ("n_estimators", "max_iter", "iterations")  # what libraries call the number of rounds
PATIENCE = ("early_stopping_rounds", "early_stopping_round", "early_stopping", "n_iter_no_change")
OUTPUTS = ("predict_proba", "decision_function", "predict")  # the most telling first
# In a LightGBM model's text, the options under which its logit is not the sum of its trees so far.
NOT_ADDITIVE = r"^\[boosting:\s(dart|rf)\]|^objective=(multiclassova|binary\ssigmoid:(?!1$))"
NETWORK_BATCH = 2**14  # rows scored at a time, since every unit keeps a number for each


@dataclass(frozen=True, eq=False)
class Training:
    X_train: Any
    y: np.ndarray
    X: Any  # the rows to score
    classes: int
    rounds: int
    report: Report
    record: Callable[..., None] | None  # in a replay, `Task.record`


Stages = Callable[[Any, Training], None]


def stages_of(model: Any) -> Stages | None:
    """The function that trains this model, whose count of rounds is set already. None if it has no stages."""
    parameters = model.get_params(deep=False)
    packages = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    ways = {
        _xgboost: "xgboost" in packages,
        _lightgbm: "lightgbm" in packages,
        _adaboost: isinstance(model, AdaBoostClassifier),
        _gradient_boosting: isinstance(model, GradientBoostingClassifier),
        _staged: any(hasattr(model, f"staged_{output}") for output in OUTPUTS),
        epochs: hasattr(model, "partial_fit") and not parameters.get("early_stopping"),
        _growing: {"warm_start", "n_estimators"} <= parameters.keys(),
        _iterations: {"warm_start", "max_iter"} <= parameters.keys(),
    }
    return next((way for way, fits in ways.items() if fits), None)


def count_name(model: Any) -> str | None:
    return next((name for name in COUNTS if name in model.get_params(deep=False)), None)


def _xgboost(model: Any, training: Training) -> None:
    import xgboost

    # XGBoost remembers a matrix's scores, and adds only the new trees.
    rows = xgboost.DMatrix(training.X, missing=model.missing, nthread=1)
    fitted = _fitted_rows(model, training)

    class Reporter(xgboost.callback.TrainingCallback):
        def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
            if training.record:
                training.record(library_trees.of_xgboost(model[epoch]), fitted, "log")
            training.report(half_log_odds(model.predict(rows, output_margin=True), "logits"))
            return False

    model.set_params(n_jobs=1, callbacks=[*(model.callbacks or ()), Reporter()])
    X, y, watched = _set_aside(model, training)
    model.fit(X, y, eval_set=[watched] if watched else None, verbose=False)


def _lightgbm(model: Any, training: Training) -> None:
    logits = scores = np.zeros(1)
    additive, trees, reported = True, 0, 0

    def report_round(progress: Any) -> None:
        nonlocal logits, scores, additive, trees, reported
        booster = progress.model
        if booster.current_iteration() == trees:
            return  # it found no split, and has stopped unless a later subsample has one
        for _ in range(reported, progress.iteration):
            training.report(scores)
        if not trees:
            additive = not re.search(NOT_ADDITIVE, booster.model_to_string(), re.MULTILINE)
        if additive:
            logits = logits + booster.predict(training.X, trees, 1, raw_score=True, num_threads=1)
            scores = half_log_odds(logits, "logits")
        else:
            scores = half_log_odds(booster.predict(training.X, num_threads=1), "probability")
        if training.record:
            tree = library_trees.of_lightgbm(booster, trees, training.y)
            training.record(tree, _fitted_rows(model, training), "log")
        trees, reported = trees + 1, progress.iteration + 1
        training.report(scores)

    # Left to itself, it times two ways of adding up and takes the faster, which changes the rounding.
    model.set_params(n_jobs=1, verbose=-1, deterministic=True, force_col_wise=True, force_row_wise=False)
    X, y, watched = _set_aside(model, training)
    validation = {"eval_X": watched[0], "eval_y": watched[1]} if watched else {}
    model.fit(X, y, callbacks=[report_round], **validation)


def _set_aside(model: Any, training: Training) -> tuple[Any, np.ndarray, tuple[Any, np.ndarray] | None]:
    """The rows to fit, their labels, and for a model that is to stop early, the tenth that it watches."""
    parameters = model.get_params()
    callbacks = [type(callback).__name__ for callback in parameters.get("callbacks") or ()]
    if not any(map(parameters.get, PATIENCE)) and "EarlyStopping" not in callbacks:
        return training.X_train, training.y, None
    size = max(round(len(training.y) / 10), training.classes)
    X, X_watched, y, y_watched = train_test_split(
        training.X_train, training.y, test_size=size, stratify=training.y, random_state=model.random_state
    )
    return X, y, (X_watched, y_watched)


def _fitted_rows(model: Any, training: Training) -> np.ndarray | None:
    """XGBoost and LightGBM do not tell which rows a subsample holds."""
    return np.arange(len(training.y)) if model.subsample == 1 else None


def _adaboost(model: Any, training: Training) -> None:
    """The classes' weighted votes are logits. scikit-learn divides them by the sum of the weights."""
    votes, rows = np.zeros((training.X.shape[0], training.classes)), np.arange(training.X.shape[0])
    add_tree = model._boost  # it has neither a callback nor a warm start

    def add_tree_and_report(*arguments: Any) -> Any:
        row_weights, weight, error = add_tree(*arguments)
        if row_weights is not None:
            votes[rows, model.estimators_[-1].predict(training.X)] += weight
            if training.record:
                tree = library_trees.of_adaboost(model.estimators_[-1], weight)
                training.record(tree, np.arange(len(training.y)), "exponential", initial=0.0)
            model.estimators_[-1] = None  # it has voted, and 5,000 deep trees would take gigabytes
            training.report(half_log_odds(votes, "logits"))
        return row_weights, weight, error

    model._boost = add_tree_and_report
    try:
        model.fit(training.X_train, training.y)
    except ValueError as error:
        if "worse than random" not in str(error):  # a first tree with no edge is a stop like any other
            raise
    finally:
        del model._boost


def _gradient_boosting(model: Any, training: Training) -> None:
    kind = "half_log_odds" if model.loss == "exponential" else "logits"
    stages = model.staged_decision_function(training.X)  # reads a tree only when its turn comes

    def report_round(stage: int, _model: Any, variables: dict[str, Any]) -> None:
        if training.record:
            tree = library_trees.of_gradient_boosting(model, stage)
            training.record(tree, np.flatnonzero(variables["sample_mask"]), model.loss.removesuffix("_loss"))
        scores = next(stages)
        model.estimators_[:stage] = None  # they have been added, and 5,000 deep trees would take gigabytes
        training.report(half_log_odds(scores[:, 0] if training.classes == 2 else scores, kind).copy())

    model.fit(training.X_train, training.y, monitor=report_round)


def _staged(model: Any, training: Training) -> None:
    model.fit(training.X_train, training.y)
    if isinstance(model, HistGradientBoostingClassifier):  # its probabilities saturate, and its logits do not
        stages = (
            half_log_odds(each.squeeze(), "logits") for each in model.staged_decision_function(training.X)
        )
    else:
        output = next(output for output in OUTPUTS if hasattr(model, f"staged_{output}"))
        outputs = getattr(model, f"staged_{output}")(training.X)
        stages = (_converted(each, output, training.classes) for each in outputs)
    for scores in stages:
        training.report(scores)


def epochs(model: Any, training: Training) -> None:
    if isinstance(seed := getattr(model, "random_state", None), int):
        # From a mere seed, every epoch would shuffle the rows in the same way.
        model.set_params(random_state=np.random.RandomState(seed))
    for _ in range(training.rounds):
        model.partial_fit(training.X_train, training.y, classes=np.arange(training.classes))
        training.report(_scores(model, training))


def _growing(model: Any, training: Training) -> None:
    votes = 0
    for size in range(1, training.rounds + 1):
        model.set_params(warm_start=True, n_estimators=size).fit(training.X_train, training.y)
        if isinstance(
            model, RandomForestClassifier | ExtraTreesClassifier
        ):  # only the new tree need be asked
            votes += model.estimators_[-1].predict_proba(training.X)
            training.report(half_log_odds(np.divide(votes, size), "probability", LEAST_VOTE))
        else:
            training.report(_scores(model, training, LEAST_VOTE))


def _iterations(model: Any, training: Training) -> None:
    """Fits afresh for each round. A warm start would make the solver forget its momentum, or be ignored."""
    for count in range(1, training.rounds + 1):
        model.set_params(warm_start=False, max_iter=count).fit(training.X_train, training.y)
        if count > 1 and np.max(getattr(model, "n_iter_", count)) < count:
            return
        training.report(_scores(model, training))


def _scores(model: Any, training: Training, least: float = LEAST_PROBABILITY) -> np.ndarray:
    if isinstance(model, MLPClassifier):  # its probabilities saturate, and its logits do not
        linear = copy(model)
        linear.out_activation_ = "identity"
        batches = gen_batches(training.X.shape[0], NETWORK_BATCH)
        logits = np.concatenate([linear.predict_proba(training.X[batch]) for batch in batches])
        return half_log_odds(logits[:, 1] if training.classes == 2 else logits, "logits")
    output = next(output for output in OUTPUTS if hasattr(model, output))
    return _converted(getattr(model, output)(training.X), output, training.classes, least)


def _converted(values: Any, output: str, classes: int, least: float = LEAST_PROBABILITY) -> np.ndarray:
    values = np.squeeze(values)
    if output == "predict":
        return half_log_odds(np.eye(classes)[values], "probability", LEAST_VOTE)
    return half_log_odds(values, "probability" if output == "predict_proba" else "log_odds", least)
