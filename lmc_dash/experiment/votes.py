"""The held-out measures of an experiment: means over its runs, and how much the runs disagree."""

from functools import cached_property, lru_cache

import numpy as np

from lmc_dash.data.dataset import Dataset
from lmc_dash.experiment.records import HeldOutRun
from lmc_dash.theory.generalisation import disagreement
from lmc_dash.theory.records import HELD_OUT_MEASURES

VOTING_ROWS = 2000  # the most rows whose predictions are kept


@lru_cache(maxsize=16)
def voting_rows(rows: int, seed: int) -> np.ndarray:
    """The rows on which the runs are compared: the same for every run and learner."""
    return np.sort(np.random.default_rng(seed).choice(rows, min(rows, VOTING_ROWS), replace=False))


class HeldOut:
    """Runs are added one by one, so that its size does not grow with them. Add them all before reading."""

    def __init__(self, dataset: Dataset, seed: int, rounds: np.ndarray) -> None:
        self.rounds, self.rows, self.runs = rounds, voting_rows(len(dataset.y), seed), 0
        self.totals = np.zeros((len(HELD_OUT_MEASURES), len(rounds)))
        # How many runs held the row out, and gave it the class.
        self.votes = np.zeros((len(dataset.classes), len(self.rows), len(rounds)), np.uint16)

    def add(self, run: HeldOutRun, scale: int) -> None:
        self.runs += 1
        self.totals += run.curves[scale]
        predicted = np.ascontiguousarray(run.predictions.T)
        for label, votes in enumerate(self.votes):
            votes[run.voters] += predicted == label

    @cached_property
    def disagreements(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that two or more runs held out, and the bits of disagreement: those rows x rounds."""
        compared = self.votes[:, :, 0].sum(axis=0) >= 2
        return self.rows[compared], disagreement(self.votes[:, compared])

    @cached_property
    def mean(self) -> dict[str, np.ndarray]:
        """Each measure at `rounds`. There is no `expressed` until some row has been held out twice."""
        curves = dict(zip(HELD_OUT_MEASURES, self.totals / self.runs, strict=True))
        rows, bits = self.disagreements
        return curves | ({"expressed": bits.mean(axis=0)} if len(rows) else {})

    def to_dict(self) -> dict[str, list[float] | None]:
        curves = {name: curve.tolist() for name, curve in self.mean.items()}
        return {"rounds": self.rounds.tolist()} | curves | {"expressed": curves.get("expressed")}

    def columns(self) -> dict[str, np.ndarray]:
        """The measures at every round, with NaN where they are not taken."""
        table = np.full((len(self.mean), self.rounds[-1]), np.nan)
        table[:, self.rounds - 1] = list(self.mean.values())
        names = [f"test_{name}" if name in ("ifx", "ify") else name for name in self.mean]
        return dict(zip(names, table, strict=True))
