"""The curves of several runs, their mean, and the marks read from them."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from lmc_dash.theory.intervals import half_width
from lmc_dash.theory.records import Geometry

ROUNDING = 1e-12
SETTLED = 0.95  # the share of its fall after which a run that never arrives is at rest


def first_least(curve: np.ndarray) -> int:
    """The first round, counted from 1, at which a curve is at its least."""
    return int(np.argmax(curve <= curve.min() + ROUNDING)) + 1


class Terms(NamedTuple):
    """What a learner's rounds are called."""

    round: str = "round"
    first: str = "round"  # what the first one makes, as in "the first tree"


class Phases(NamedTuple):
    """Each run's own fit and compression."""

    fitting: np.ndarray  # in rounds
    compressing: np.ndarray  # in rounds
    fall: np.ndarray  # of x, from the end of the fit
    way: np.ndarray  # how far x could fall
    fit_ends_on_star: np.ndarray


@dataclass(frozen=True, eq=False)
class Trajectories:
    curves: dict[str, np.ndarray]  # measure -> run x round; without test rows there is no test_error
    geometries: list[Geometry]  # one a run
    baselines: np.ndarray | None = None  # each run's test error, had it always answered the commonest class
    terms: Terms = field(default_factory=Terms)

    @property
    def runs(self) -> int:
        return len(self.geometries)

    @property
    def rounds(self) -> int:
        return self.curves["ifx"].shape[1]

    @cached_property
    def mean(self) -> dict[str, np.ndarray]:
        return {name: curve.mean(axis=0) for name, curve in self.curves.items()}

    @cached_property
    def spread(self) -> dict[str, np.ndarray]:
        """The standard deviation over the runs."""
        return {name: curve.std(axis=0, ddof=min(1, self.runs - 1)) for name, curve in self.curves.items()}

    @cached_property
    def half_width(self) -> dict[str, np.ndarray]:
        """Of the mean's 95% interval."""
        return {name: half_width(curve) for name, curve in self.curves.items()}

    @property
    def baseline_error(self) -> float | None:
        return None if self.baselines is None else float(self.baselines.mean())

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(*np.mean(self.geometries, axis=0).tolist())

    @cached_property
    def at_lmc(self) -> np.ndarray:
        """Run x round: whether the run is at its own star."""
        x, y = np.array([(each.lmc_x, each.lmc_y) for each in self.geometries]).T[:, :, None]
        return (abs(self.curves["ifx"] - x) <= ROUNDING) & (abs(self.curves["ify"] - y) <= ROUNDING)

    @cached_property
    def arrivals(self) -> np.ndarray:
        """Each run's first round at LMC, or 0 where it never gets there."""
        return _first_rounds(self.at_lmc)

    @cached_property
    def departures(self) -> np.ndarray:
        """Each run's first round off the star after its arrival, or 0 where there is none."""
        return _first_rounds(np.logical_or.accumulate(self.at_lmc, axis=1) & ~self.at_lmc)

    @cached_property
    def phases(self) -> Phases:
        """Read run by run: the mean has fitted only once the last run has, when most have compressed too."""
        x, errors, runs = self.curves["ifx"], self.curves["train_error"], np.arange(self.runs)
        fitted = _first_rounds(errors <= errors.min(axis=1, keepdims=True) + ROUNDING)
        start, since = x[runs, fitted - 1], np.arange(1, self.rounds + 1) >= fitted[:, None]
        arrival = _first_rounds(since & self.at_lmc)
        fall = start - np.where(arrival, x[runs, arrival - 1], x[:, -1])
        settled = _first_rounds(since & (x <= (start - SETTLED * fall + ROUNDING)[:, None]))
        star, lossless = np.array([(each.lmc_x, each.lossless_x) for each in self.geometries]).T
        # On noisy data the way ends at the best lossless model, unless fitting has ended left of even that.
        way = np.maximum(start - np.where(start >= lossless - ROUNDING, lossless, star), 0)
        return Phases(fitted, np.where(arrival, arrival, settled) - fitted, fall, way, arrival == fitted)

    @cached_property
    def median_phases(self) -> tuple[float, float]:
        """The rounds at which the median run stops fitting, and stops compressing."""
        fitted = float(np.median(self.phases.fitting))
        return fitted, min(fitted + float(np.median(self.phases.compressing)), self.rounds)

    @property
    def arrived_share(self) -> float:
        return float((self.arrivals > 0).mean())

    @property
    def median_arrival(self) -> float | None:
        """Among the runs that arrive."""
        return float(np.median(self.arrivals[self.arrivals > 0])) if self.arrivals.any() else None

    @property
    def lmc_round(self) -> int | None:
        """The first round at which every run is at LMC."""
        together = self.at_lmc.all(axis=0)
        return int(together.argmax()) + 1 if together.any() else None

    @cached_property
    def landmarks(self) -> dict[str, int]:
        marks = {"first_model": 1, "train_min": first_least(self.mean["train_error"])}
        if "test_error" in self.mean:
            marks["test_min"] = first_least(self.mean["test_error"])
        return marks | {"margin_max": first_least(-self.mean["margin"])}

    def point(self, round_number: int) -> tuple[float, float]:
        """Where the mean is on the plane at a round."""
        return float(self.mean["ifx"][round_number - 1]), float(self.mean["ify"][round_number - 1])

    def distance_to_star(self, round_number: int) -> float:
        return math.dist(self.point(round_number), (self.geometry.lmc_x, self.geometry.lmc_y))

    def only(self, runs: np.ndarray | list[int]) -> Self:
        curves = {name: curve[runs] for name, curve in self.curves.items()}
        baselines = None if self.baselines is None else self.baselines[runs]
        return replace(
            self, curves=curves, geometries=[self.geometries[run] for run in runs], baselines=baselines
        )


def _first_rounds(conditions: np.ndarray) -> np.ndarray:
    """For each run, the first round that meets its condition, or 0."""
    return np.where(conditions.any(axis=1), conditions.argmax(axis=1) + 1, 0)
