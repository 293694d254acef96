"""What goes into a run and what comes out. Both can be packed, for the cache and for other machines."""

from dataclasses import dataclass

import numpy as np

from lmc_dash.theory.records import Geometry


@dataclass(frozen=True, eq=False)
class Binned:
    """All that a run needs of a data set."""

    codes: np.ndarray  # rows x features
    identities: np.ndarray
    y: np.ndarray


@dataclass(frozen=True, eq=False)
class Surface:
    """The model over the whole plane of a two-feature data set."""

    rounds: np.ndarray  # the rounds that were kept, counted from 1
    shades: np.ndarray  # kept round x second feature x first feature: P(positive) from 0 to 255
    points: np.ndarray  # some training rows: their row numbers
    labels: np.ndarray  # and the labels they were trained with


@dataclass(frozen=True, eq=False)
class Detail:
    """The close-up that only the first run keeps."""

    rounds: np.ndarray  # the rounds that were kept, counted from 1
    histograms: np.ndarray  # scale x kept round x level x class: training rows
    surface: Surface | None


@dataclass(frozen=True, eq=False)
class Run:
    """One split, trained and measured."""

    curves: np.ndarray  # settings.SCALES x records.MEASURES x round
    geometry: Geometry
    detail: Detail | None
