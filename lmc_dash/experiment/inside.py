"""What one round of run 1 does. The run is replayed by the learner itself, so every number is exact."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from lmc_dash.data import drawing
from lmc_dash.data.dataset import Dataset
from lmc_dash.errors import InputError
from lmc_dash.experiment.definition import Experiment, binned
from lmc_dash.experiment.questions import Feature, Question
from lmc_dash.experiment.training import set_up
from lmc_dash.learners import LEARNERS
from lmc_dash.learners.replay import GrownTree
from lmc_dash.learners.trees import LEAF
from lmc_dash.settings import Spec

if TYPE_CHECKING:
    import pandas as pd


def class_number(dataset: Dataset, given: object = None) -> int:
    """The class whose score is shown, by name or by number. Two classes have one score: the positive's."""
    names = dataset.classes
    if given is None or given == "":
        return 1 if len(names) == 2 else 0
    if isinstance(given, str) and given in names:
        number = names.index(given)
    elif str(given) in map(str, range(len(names))):
        number = int(str(given))
    else:
        raise InputError(f"There is no class “{str(given)[:40]}”. The classes are {', '.join(names)}.")
    return 1 if len(names) == 2 else number


class Replay:
    """Run 1 of an experiment, for one class's score. Arrays hold the training rows, then the test rows."""

    def __init__(self, experiment: Experiment, of: object = None) -> None:
        self.experiment, self.dataset = experiment, experiment.dataset
        self.learner = experiment.learner or LEARNERS[experiment.settings.learner]
        self.label = class_number(self.dataset, of)
        self._data = binned(self.dataset, experiment.settings.bins)
        self._task, train, test = set_up(self._data, experiment.settings, 0)
        self.trained = len(train)
        self.numbers = np.concatenate([train, test])  # in the data set
        self.labels = np.concatenate([self._task.y, self.dataset.y[test]])  # as the run had them
        self.flipped = self.labels != self.dataset.y[self.numbers]
        if drawing.is_drawing(self.dataset.source):
            self.flipped ^= np.array([each.flipped for each in drawing.points_of(self.dataset.source)])[
                self.numbers
            ]
        self._features: dict[int, Feature] = {}

    @property
    def codes(self) -> np.ndarray:
        return self._task.codes

    def feature(self, index: int) -> Feature:
        if index not in self._features:
            bins = self.experiment.settings.bins
            self._features[index] = Feature(self.dataset, index, self._data.codes[:, index], bins)
        return self._features[index]

    def rounds(self, probes: np.ndarray | None = None) -> Iterator["Inside"]:
        """Trains as it is iterated, and only once. `probes` are codes to be scored after all the rows."""
        task = (
            self._task if probes is None else replace(self._task, codes=np.concatenate([self.codes, probes]))
        )
        for number, each in enumerate(self.learner.replay(task, self.experiment.settings), 1):
            score = 0 if task.classes == 2 else self.label
            before, after = (np.atleast_2d(scores)[score] for scores in (each.before, each.after))
            yield Inside(self, number, task.codes, before, after, each.trees[score] if each.trees else None)


@dataclass(frozen=True, eq=False, repr=False)
class Inside:
    """One round of run 1: Its tables are `rows` and `tree`; `total_weight` sums the gradients' sizes."""

    replay: Replay
    round: int
    codes: np.ndarray
    before: np.ndarray
    after: np.ndarray
    grown: GrownTree | None  # None if the learner has no trees, or has stopped

    @cached_property
    def leaves(self) -> np.ndarray:
        """The node that each row ends in."""
        return self.grown.tree.leaves(self.codes) if self.grown else np.zeros(len(self.codes), np.int64)

    @cached_property
    def step(self) -> np.ndarray:
        is_added = self.grown and self.replay.learner.boosts  # a forest averages its trees
        return self.grown.tree.step[self.leaves] if self.grown and is_added else self.after - self.before

    @property
    def total_weight(self) -> float | None:
        """It may be too small for a float. `log10_total_weight` never is."""
        return None if self.log10_total_weight is None else 10**self.log10_total_weight

    @property
    def log10_total_weight(self) -> float | None:
        return self.grown.log10_total if self.grown else None

    def question(self, node: int) -> Question:
        assert self.grown
        tree = self.grown.tree
        return self.replay.feature(int(tree.feature[node])).question(int(tree.threshold[node]))

    @property
    def rows(self) -> "pd.DataFrame":
        """One line for each row of the data: row, split, label, before, step, after and weight."""
        import pandas as pd

        replay, count = self.replay, len(self.replay.numbers)
        weights = np.full(count, np.nan)
        weights[: replay.trained] = self.grown.weights if self.grown else np.nan
        columns = {
            "row": replay.numbers,
            "split": np.where(np.arange(count) < replay.trained, "train", "test"),
            "label": replay.labels.astype(np.int64),
            "before": self.before[:count],
            "step": self.step[:count],
            "after": self.after[:count],
            "weight": weights,
        }
        return pd.DataFrame(columns).sort_values("row", ignore_index=True)

    @property
    def tree(self) -> "pd.DataFrame":
        """One line a node, if there is a tree: question, feature, below, yes, no, rows and step."""
        import pandas as pd

        nodes: list[dict[str, object]] = []
        arrays = self.grown.tree if self.grown else ()
        for node, (feature, _, yes, no, rows, step) in enumerate(zip(*arrays, strict=True)):
            if feature == LEAF:
                nodes.append({"rows": rows, "step": step})
            else:
                asked = self.question(node)
                about = {"question": str(asked), "feature": asked.feature, "below": asked.below}
                nodes.append(about | {"yes": yes, "no": no, "rows": rows})
        table = pd.DataFrame(nodes, columns=["question", "feature", "below", "yes", "no", "rows", "step"])
        return table.astype({"yes": "Int64", "no": "Int64"}).rename_axis("node")

    def __repr__(self) -> str:
        return f"<Inside: {self.replay.dataset.name}, run 1, round {self.round}>"


def inside(experiment: Experiment, round: object, of: object = None) -> Inside:
    number = Spec("Round", "", low=1, high=experiment.settings.rounds).read("round", round)
    return next(islice(Replay(experiment, of).rounds(), number - 1, None))
