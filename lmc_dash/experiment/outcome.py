"""What an experiment found."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.records import Detail, Run
from lmc_dash.experiment.votes import HeldOut
from lmc_dash.learners import LEARNERS, Learner
from lmc_dash.settings import LEARNERS_OWN, SCALES
from lmc_dash.theory.claims import CLAIMS, Check
from lmc_dash.theory.records import MEASURES
from lmc_dash.theory.trajectories import Terms, Trajectories

FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    experiment: Experiment
    trajectories: Trajectories
    detail: Detail
    traced: bool = False  # the scores came from someone else's model, so most settings say nothing of it
    held_out: HeldOut | None = None
    stopped_at: tuple[int, ...] = ()  # the last round of each run whose model stopped early

    @classmethod
    def gather(cls, experiment: Experiment, runs: Iterable[Run]) -> Self | None:
        """The outcome of an experiment's first runs, however many there are."""
        settings, scale = experiment.settings, SCALES.index(experiment.settings.scale)
        curves = np.empty((len(MEASURES), settings.runs, settings.rounds))
        geometries, baselines, stopped_at, detail, held_out = [], [], [], None, None
        for index, run in enumerate(runs):
            curves[:, index] = run.curves[scale]
            geometries.append(run.geometry)
            baselines.append(run.baseline_error)
            detail = detail or run.detail
            if run.stopped_at:
                stopped_at.append(run.stopped_at)
            if run.held_out:
                held_out = held_out or HeldOut(experiment.dataset, settings.seed, run.held_out.rounds)
                held_out.add(run.held_out, scale)
        if detail is None:
            return None
        done = replace(experiment, settings=replace(settings, runs=len(geometries)))
        named = dict(zip(MEASURES, curves[:, : len(geometries)], strict=True))
        trajectories = Trajectories(named, geometries, np.array(baselines), _terms(experiment))
        return cls(done, trajectories, detail, held_out=held_out, stopped_at=tuple(stopped_at))

    @property
    def learner(self) -> Learner | None:
        return None if self.traced else _learner(self.experiment)

    @cached_property
    def claims(self) -> dict[str, Check]:
        """The paper's six claims, checked on these runs."""
        return {name: claim.check(self.trajectories) for name, claim in CLAIMS.items()}

    @property
    def final_expressed(self) -> float | None:
        """Expressed information after the last round, in bits. It takes `held_out` and two runs."""
        curve = self.held_out.mean.get("expressed") if self.held_out else None
        return None if curve is None else float(curve[-1])

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The settings that bear on this outcome."""
        settings = self.experiment.settings.to_dict()
        if self.learner is None:
            return {name: settings[name] for name in ("rounds", "bins", "score_bins", "scale")}
        ignored = set(LEARNERS_OWN) - set(self.learner.obeys)
        settings |= {"learner": self.learner.name}
        return {name: value for name, value in settings.items() if name not in ignored}

    def to_dict(self) -> dict[str, Any]:
        """Everything, as plain values: what `--json` prints.

        >>> run("heart", Settings(runs=4)).to_dict()["dataset"]["positive_class"]
        'heart disease'
        """
        dataset, runs, fixed = self.experiment.dataset, self.trajectories, self.trajectories.geometry
        sizes, binary = np.bincount(dataset.y).tolist(), len(dataset.classes) == 2
        built_in = not self.traced and self.experiment.learner is None
        return {
            "format": FORMAT,
            "settings": self.experiment.settings.to_dict() if built_in else dict(self.settings),
            "dataset": {
                "name": dataset.name,
                "rows": len(dataset.y),
                "features": len(dataset.columns),
                "target": dataset.target,
                "classes": list(dataset.classes),
                "class_rows": sizes,
                "positives": sizes[1] if binary else None,
                "positive_class": dataset.classes[1] if binary else None,
            },
            "mean": dict.fromkeys(MEASURES) | {name: curve.tolist() for name, curve in runs.mean.items()},
            "spread": dict.fromkeys(MEASURES) | {name: curve.tolist() for name, curve in runs.spread.items()},
            "baseline_error": runs.baseline_error,
            **({"held_out": self.held_out.to_dict()} if self.held_out else {}),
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
            "stopped_at": list(self.stopped_at),
            "notes": list(dataset.notes),
        }

    def columns(self) -> dict[str, np.ndarray]:
        """The mean curves and their spread, as the columns of a table with one row a round.

        A held-out measure is NaN at the rounds where it is not taken.
        """
        runs = self.trajectories
        spread = {f"{name}_sd": curve for name, curve in runs.spread.items()}
        arrived = {"share_at_lmc": runs.at_lmc.mean(axis=0)}
        held_out = self.held_out.columns() if self.held_out else {}
        return {"round": np.arange(1, runs.rounds + 1)} | runs.mean | spread | arrived | held_out


def _learner(experiment: Experiment) -> Learner:
    return experiment.learner or LEARNERS[experiment.settings.learner]


def _terms(experiment: Experiment) -> Terms:
    learner = _learner(experiment)
    unit = learner.words.round
    if unit != "round" or experiment.learner:
        return Terms(unit, unit)
    # With more than two classes, some boosters grow a tree for each.
    return Terms(unit, unit if learner.boosts and len(experiment.dataset.classes) > 2 else "tree")
