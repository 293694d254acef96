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


@dataclass(frozen=True, eq=False)
class Snapshots:
    """Something too large to keep for every round. Which are kept does not depend on the last."""

    rounds: np.ndarray  # counted from 1
    values: np.ndarray  # one for each of those rounds

    @property
    def nbytes(self) -> int:
        return self.rounds.nbytes + self.values.nbytes

    def first_rounds(self, rounds: int) -> Self:
        kept = np.count_nonzero(self.rounds <= rounds)
        return replace(self, rounds=self.rounds[:kept], values=self.values[:kept])


@dataclass(frozen=True, eq=False)
class Surface:
    """The model over the whole plane of a two-feature data set."""

    shades: Snapshots  # second feature x first feature: P(positive) from 0 to 255
    points: np.ndarray  # some training rows: their row numbers
    labels: np.ndarray  # and the labels they were trained with


@dataclass(frozen=True, eq=False)
class Detail:
    """The close-up that only the first run keeps."""

    histograms: Snapshots  # scale x level x class: training rows
    surface: Surface | None

    def first_rounds(self, rounds: int) -> Self:
        surface = self.surface and replace(self.surface, shades=self.surface.shades.first_rounds(rounds))
        return replace(self, histograms=self.histograms.first_rounds(rounds), surface=surface)


@dataclass(frozen=True, eq=False)
class Run:
    """One split, trained and measured."""

    curves: np.ndarray  # settings.SCALES x records.MEASURES x round
    geometry: Geometry
    detail: Detail | None

    @property
    def rounds(self) -> int:
        return self.curves.shape[2]

    @property
    def nbytes(self) -> int:
        """The memory that its arrays take."""
        surface = self.detail and self.detail.surface
        snapshots = [self.detail and self.detail.histograms, surface and surface.shades]
        return self.curves.nbytes + sum(each.nbytes for each in snapshots if each)

    def first_rounds(self, rounds: int) -> Self:
        """Exactly the run that training for fewer rounds gives."""
        detail = self.detail and self.detail.first_rounds(rounds)
        return replace(self, curves=self.curves[:, :, :rounds], detail=detail)
