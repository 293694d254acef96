"""The curves of several runs, their mean, and the marks read from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lmc_dash.theory.records import Geometry

ROUNDING = 1e-12


def first_least(curve: np.ndarray) -> int:
    """The first round, counted from 1, at which a curve is at its least."""
    return int(np.argmax(curve <= curve.min() + ROUNDING)) + 1


@dataclass(frozen=True, eq=False)
class Trajectories:
    curves: dict[str, np.ndarray]  # measure -> run x round; without test rows there is no test_error
    geometries: list[Geometry]  # one a run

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
        return np.where(self.at_lmc.any(axis=1), self.at_lmc.argmax(axis=1) + 1, 0)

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

    def only(self, runs: np.ndarray | list[int]) -> "Trajectories":
        curves = {name: curve[runs] for name, curve in self.curves.items()}
        return Trajectories(curves, [self.geometries[run] for run in runs])
