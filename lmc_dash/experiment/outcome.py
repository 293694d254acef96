"""What an experiment found."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.records import Detail, Run
from lmc_dash.settings import SCALES
from lmc_dash.theory.claims import CLAIMS, Check
from lmc_dash.theory.records import MEASURES
from lmc_dash.theory.trajectories import Trajectories

FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    experiment: Experiment
    trajectories: Trajectories
    detail: Detail
    traced: bool = False  # the scores came from someone else's model, so most settings say nothing of it

    @classmethod
    def gather(cls, experiment: Experiment, runs: Iterable[Run]) -> Self | None:
        """The outcome of an experiment's first runs, however many there are."""
        scale = SCALES.index(experiment.settings.scale)
        curves = np.empty((len(MEASURES), experiment.settings.runs, experiment.settings.rounds))
        geometries, detail = [], None
        for index, run in enumerate(runs):
            curves[:, index] = run.curves[scale]
            geometries.append(run.geometry)
            detail = detail or run.detail
        if detail is None:
            return None
        done = replace(experiment, settings=replace(experiment.settings, runs=len(geometries)))
        named = dict(zip(MEASURES, curves[:, : len(geometries)], strict=True))
        return cls(done, Trajectories(named, geometries), detail)

    @cached_property
    def claims(self) -> dict[str, Check]:
        """The paper's six claims, checked on these runs."""
        return {name: claim.check(self.trajectories) for name, claim in CLAIMS.items()}

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The settings that bear on this outcome."""
        settings = self.experiment.settings.to_dict()
        measuring = ("rounds", "bins", "score_bins", "scale")
        return {name: settings[name] for name in measuring} if self.traced else settings

    def to_dict(self) -> dict[str, Any]:
        """Everything, as plain values: what `--json` prints."""
        dataset, runs, fixed = self.experiment.dataset, self.trajectories, self.trajectories.geometry
        return {
            "format": FORMAT,
            "settings": dict(self.settings),
            "dataset": {
                "name": dataset.name,
                "rows": len(dataset.y),
                "features": len(dataset.columns),
                "positives": int(dataset.y.sum()),
                "positive_class": dataset.classes[1],
            },
            "mean": dict.fromkeys(MEASURES) | {name: curve.tolist() for name, curve in runs.mean.items()},
            "spread": dict.fromkeys(MEASURES) | {name: curve.tolist() for name, curve in runs.spread.items()},
            "lmc": {
                "x": fixed.lmc_x,
                "y": fixed.lmc_y,
                "round": runs.lmc_round,
                "arrived_share": runs.arrived_share,
                "median_arrival": runs.median_arrival,
            },
            "landmarks": {**runs.landmarks, "test_min": runs.landmarks.get("test_min")},
            "noise": {
                "noisy_share": fixed.noisy,
                "best_lossless": {"x": fixed.lossless_x, "y": fixed.lmc_y},
                "margin_maximiser": {"x": fixed.majority_x, "y": fixed.majority_y},
            },
            "claims": {name: {"claim": CLAIMS[name].title, **asdict(c)} for name, c in self.claims.items()},
            "notes": list(dataset.notes),
        }

    def columns(self) -> dict[str, np.ndarray]:
        """The mean curves and their spread, as the columns of a table with one row a round."""
        runs = self.trajectories
        spread = {f"{name}_sd": curve for name, curve in runs.spread.items()}
        arrived = {"share_at_lmc": runs.at_lmc.mean(axis=0)}
        return {"round": np.arange(1, runs.rounds + 1)} | runs.mean | spread | arrived
