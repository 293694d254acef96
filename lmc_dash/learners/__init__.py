"""The table of learners. To add one, add a record here: nothing else knows a learner by its name.

Libraries are imported where they are used, so that reading the table, as `lmc-dash --help` does, is instant.
"""

from functools import partial
from typing import TYPE_CHECKING, Any

from lmc_dash.learners.learner import Learner, Words, lazily

if TYPE_CHECKING:
    from lmc_dash.learners.task import Task

ALL_CODES = 1024  # a library that bins again must keep apart the codes of up to 1,000 bins


def _gradient_boosting(task: "Task", depth: int, loss: str, learning_rate: float, subsample: float) -> Any:
    from sklearn.ensemble import GradientBoostingClassifier

    loss = "log_loss" if loss == "log" else loss
    return GradientBoostingClassifier(
        loss=loss, max_depth=depth, learning_rate=learning_rate, subsample=subsample
    )


def _adaboost(task: "Task", depth: int, learning_rate: float) -> Any:
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    return AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth), learning_rate=learning_rate)


def _network(task: "Task", layers: int, width: int, step_size: float) -> Any:
    from sklearn.compose import make_column_transformer
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    one_hot = OneHotEncoder(dtype="float32", max_categories=100, handle_unknown="infrequent_if_exist")
    return make_pipeline(
        make_column_transformer((one_hot, task.categorical), remainder=StandardScaler()),
        MLPClassifier((width,) * layers, learning_rate_init=step_size),
    )


def _xgboost(task: "Task", depth: int, learning_rate: float, subsample: float) -> Any:
    from xgboost import XGBClassifier

    return XGBClassifier(max_depth=depth, learning_rate=learning_rate, subsample=subsample, max_bin=ALL_CODES)


def _lightgbm(task: "Task", depth: int, learning_rate: float, subsample: float) -> Any:
    from lightgbm import LGBMClassifier

    return LGBMClassifier(
        max_depth=depth,
        num_leaves=2**depth,
        learning_rate=learning_rate,
        subsample=max(subsample, 1.5 / len(task.y)),  # it fails on a sample of no rows
        subsample_freq=1,
        max_bin=ALL_CODES,
    )


# Makes a `Learner.train` of a function that builds a scikit-learn-style classifier.
_library = partial(lazily, "models:train_built")

_RECORDS = (
    Learner(
        "boosting",
        Words("Gradient boosting", "The paper's method, compiled for speed."),
        obeys=("depth", "loss", "learning_rate", "subsample"),
        train=lazily("booster:boost"),
        bytes_per_cell=8,
    ),
    Learner(
        "sklearn",
        Words(
            "scikit-learn's boosting",
            "The paper's own class: the same method, but slow, and frozen once its gradients vanish.",
            note="scikit-learn stops growing trees once its gradients are tiny, so late rounds may be "
            "frozen.",
        ),
        obeys=("depth", "loss", "learning_rate", "subsample"),
        train=_library(_gradient_boosting),
        two_classes_only=True,
        libraries=("sklearn.ensemble",),
    ),
    Learner(
        "forest",
        Words(
            "Random forest",
            "Averages fully grown random trees, and does not boost.",
            note="A forest does not boost. It is a control: the paper's claims were not made for it.",
        ),
        obeys=(),
        train=lazily("forest:vote"),
        boosts=False,
    ),
    Learner(
        "adaboost",
        Words("AdaBoost", "The first booster: each tree votes, with a weight that its error decides."),
        obeys=("depth", "learning_rate"),
        train=_library(_adaboost),
        two_classes_only=True,
        libraries=("sklearn.ensemble",),
    ),
    Learner(
        "network",
        Words(
            "Neural network",
            "A small network of ReLU units, trained by Adam. A round is one pass over the rows: an epoch.",
            round="epoch",
            note="A network does not boost. The paper's claims were made for boosting, by analogy with "
            "networks.",
        ),
        obeys=("layers", "width", "step_size"),
        train=_library(_network),
        boosts=False,
        libraries=("sklearn.neural_network", "sklearn.compose"),
        bytes_per_cell=32,
    ),
    Learner(
        "xgboost",
        Words(
            "XGBoost",
            "Gradient boosting under log loss, with the library's brakes on large steps and light leaves.",
            note="XGBoost does not split rows of little weight, so it slows down once it is sure of them.",
        ),
        obeys=("depth", "learning_rate", "subsample"),
        train=_library(_xgboost),
        two_classes_only=True,
        libraries=("xgboost", "sklearn.ensemble"),
        bytes_per_cell=24,
    ),
    Learner(
        "lightgbm",
        Words("LightGBM", "Gradient boosting under log loss, with leaves of at least 20 rows."),
        obeys=("depth", "learning_rate", "subsample"),
        train=_library(_lightgbm),
        two_classes_only=True,
        libraries=("lightgbm", "sklearn.ensemble"),
    ),
)
LEARNERS = {learner.name: learner for learner in _RECORDS}
