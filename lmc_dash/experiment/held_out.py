"""What one run measures on the rows that its model has not seen."""

from functools import lru_cache

import numpy as np

from lmc_dash.experiment.detail import scheduled
from lmc_dash.experiment.records import HeldOutRun
from lmc_dash.experiment.votes import voting_rows
from lmc_dash.settings import SCALES, Settings
from lmc_dash.theory.entropy import entropy
from lmc_dash.theory.generalisation import balanced_error
from lmc_dash.theory.measures import IFX, IFY, measure, predictions
from lmc_dash.theory.records import HELD_OUT_MEASURES

WAITING_SCORES = 2**14  # rounds are measured together, since a call costs as much as a small table's round


@lru_cache(maxsize=16)
def _measured_rounds(rounds: int) -> np.ndarray:
    """A mask of the first 20 rounds, then of ever wider steps, and of the last."""
    kept = scheduled(np.arange(1, rounds + 1), all_up_to=20, step=5)
    kept[-1] = True
    return kept


class HeldOutRecorder:
    """Measures one run's test rows as the rounds go by."""

    def __init__(
        self, settings: Settings, test: np.ndarray, y_test: np.ndarray, shuffled: np.ndarray
    ) -> None:
        self.score_bins, self.y_test, self.shuffled = settings.levels, y_test, shuffled
        self.kept = _measured_rounds(settings.rounds)
        rows = len(shuffled) + len(test)
        place = np.full(rows, -1)
        place[test] = np.arange(len(test))
        place = place[voting_rows(rows, settings.seed)]
        self.voters, self.places = np.flatnonzero(place >= 0).astype(np.uint16), place[place >= 0]
        self.seen = 0
        self.waiting: list[np.ndarray] = []
        self.curves: list[np.ndarray] = []
        self.predictions: list[np.ndarray] = []

    def add(self, block: np.ndarray) -> None:
        kept = self.kept[self.seen : self.seen + len(block)]
        self.seen += len(block)
        if kept.any():
            self.waiting.append(block if kept.all() else block[kept])
            if self.seen == len(self.kept) or sum(each.size for each in self.waiting) > WAITING_SCORES:
                self._measure(np.concatenate(self.waiting) if len(self.waiting) > 1 else self.waiting[0])
                self.waiting.clear()

    def _measure(self, scores: np.ndarray) -> None:
        trained, nobody = len(self.shuffled), self.y_test[:0]
        tested = np.ascontiguousarray(scores[..., trained : trained + len(self.y_test)])
        on_test = measure(tested, self.y_test, nobody, self.score_bins, all_counts=False)[0]
        by_chance = measure(scores, self.shuffled, nobody, self.score_bins, all_counts=False)[0]
        predicted = predictions(tested)
        measured = on_test[:, IFX], on_test[:, IFY], by_chance[:, IFY], balanced_error(predicted, self.y_test)
        curves = np.empty((len(SCALES), len(HELD_OUT_MEASURES), len(scores)))
        for index, curve in enumerate(measured):
            curves[:, index] = curve
        self.curves.append(curves)
        self.predictions.append(predicted[:, self.places])

    def run(self, test_identities: np.ndarray) -> HeldOutRun:
        hx, hy, train_hy = (
            entropy(np.bincount(each)) for each in (test_identities, self.y_test, self.shuffled)
        )
        curves = np.concatenate(self.curves, axis=2) / np.array([[hx or 1], [hy], [train_hy], [1]])
        return HeldOutRun(
            np.flatnonzero(self.kept) + 1, curves, self.voters, np.concatenate(self.predictions)
        )
