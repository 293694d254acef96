"""What goes into a run and what comes out. Both can be packed, for the cache and for other machines."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lmc_dash.theory.records import Geometry


@dataclass(frozen=True, eq=False)
class Binned:
    """All that a run needs of a data set."""

    codes: np.ndarray  # rows x features
    identities: np.ndarray
    y: np.ndarray  # class numbers, from 0
    categorical: np.ndarray | None = None  # bool, one a feature; None if all are numbers
    # Of a drawing, which is binned over its whole canvas and edited a stroke at a time:
    row_keys: np.ndarray | None = None  # a small number for each row that outlasts edits to the others
    last_codes: np.ndarray | None = None  # each feature's greatest possible code


@dataclass(frozen=True, eq=False)
class Snapshots:
    """Something too large to keep for every round. Which are kept does not depend on the last."""

    rounds: np.ndarray  # counted from 1
    values: np.ndarray  # one for each of those rounds

    def first_rounds(self, rounds: int) -> Self:
        kept = np.count_nonzero(self.rounds <= rounds)
        return replace(self, rounds=self.rounds[:kept], values=self.values[:kept])


@dataclass(frozen=True, eq=False)
class Surface:
    """The model over the whole plane of a two-feature data set."""

    # Second feature x first feature. Each class has 256 // K shades in turn, from unsure to sure.
    shades: Snapshots
    points: np.ndarray  # some training rows: their row numbers
    labels: np.ndarray  # and the labels they were trained with


@dataclass(frozen=True, eq=False)
class Detail:
    """The close-up that only the first run keeps."""

    histograms: Snapshots  # scale x level x 2: training rows, as theory.measures counts them
    surface: Surface | None
    conflicting: int  # rows of the whole data set that share all their codes with a row of another class

    def first_rounds(self, rounds: int) -> Self:
        surface = self.surface and replace(self.surface, shades=self.surface.shades.first_rounds(rounds))
        return replace(self, histograms=self.histograms.first_rounds(rounds), surface=surface)


@dataclass(frozen=True, eq=False)
class HeldOutRun:
    """One run, on its test rows."""

    rounds: np.ndarray  # those that were measured, counted from 1
    curves: np.ndarray  # settings.SCALES x records.HELD_OUT_MEASURES x those rounds
    voters: np.ndarray  # which of votes.voting_rows are test rows in this run
    predictions: np.ndarray  # those rounds x voters


@dataclass(frozen=True, eq=False)
class Run:
    """One split, trained and measured."""

    curves: np.ndarray  # settings.SCALES x records.MEASURES x round
    geometry: Geometry
    detail: Detail | None
    baseline_error: float = np.nan
    stopped_at: int | None = None  # the last round of a model that stopped early
    held_out: HeldOutRun | None = None

    @property
    def rounds(self) -> int:
        return self.curves.shape[2]

    @property
    def nbytes(self) -> int:
        """The memory that its arrays take."""
        arrays = [self.curves, *(vars(self.held_out).values() if self.held_out else ())]
        if self.detail:
            arrays.append(self.detail.histograms.values)
            if self.detail.surface:
                arrays.append(self.detail.surface.shades.values)
        return sum(each.nbytes for each in arrays)

    def first_rounds(self, rounds: int) -> Self:
        """Exactly the run that training for fewer rounds gives."""
        if rounds >= self.rounds:
            return self
        if self.held_out:
            raise ValueError("Held-out measures include the last round, so a longer run may lack them.")
        detail = self.detail and self.detail.first_rounds(rounds)
        stopped_at = self.stopped_at if self.stopped_at and self.stopped_at < rounds else None
        return replace(self, curves=self.curves[:, :, :rounds], detail=detail, stopped_at=stopped_at)
