"""One run: split the rows, train, and measure each round as it is made."""

import shutil
import sys
from collections.abc import Callable

import numpy as np

from lmc_dash import compiler
from lmc_dash.experiment.detail import Recorder
from lmc_dash.experiment.records import Binned, Run
from lmc_dash.learners import LEARNERS, Learner
from lmc_dash.learners.task import Task
from lmc_dash.settings import Settings
from lmc_dash.theory.geometry import geometry
from lmc_dash.theory.measures import levels, measure


def train_run(
    data: Binned,
    settings: Settings,
    index: int,
    on_round: Callable[[int], object] = lambda rounds_done: None,
    learner: Learner | None = None,
) -> Run:
    """Run number `index`, from 0. It depends on nothing but its arguments.

    `on_round` hears of the rounds as they pass, and may raise to stop the run.
    `learner` takes the place of the one that the settings name.
    """
    splitting, flipping, learning = generators(settings.seed, index)
    train, test = split(data.y, settings.test_size, splitting)
    y_train, y_test = flip(data.y[train] == 1, settings.label_noise, flipping), data.y[test] == 1
    codes = data.codes.T.take(np.concatenate([train, test]), axis=1).T  # each feature stays contiguous
    recorder = Recorder(settings.levels, data.codes) if index == 0 else None
    if recorder and len(recorder.probes):
        codes = np.concatenate([codes, recorder.probes])
    blocks, done = [], 0
    categorical = np.zeros(codes.shape[1], bool) if data.categorical is None else data.categorical
    task = Task(codes, y_train, 2, categorical, learning)
    for scores in (learner or LEARNERS[settings.learner]).fit(task, settings):
        values, counts = measure(scores, y_train, y_test, settings.levels)
        blocks.append(values)
        if recorder:
            recorder.add(scores, counts)
        on_round(done := done + len(scores))
    fixed = geometry(data.identities[train], y_train)
    curves = np.concatenate(blocks, axis=2)
    curves[:, 0] /= fixed.hx or 1
    curves[:, 1] /= fixed.hy
    return Run(curves, fixed, recorder.detail(train, y_train) if recorder else None)


def warm_up() -> None:
    """Compiles the kernels, or loads them from disk, so that no run has to."""
    if sys.stderr and sys.stderr.isatty() and not compiler.is_compiled():
        print("Compiling the booster. This happens once.", file=sys.stderr)
    try:
        _use_every_kernel()
    except Exception:  # a damaged kernel on disk can make numba raise anything
        if compiler.FOLDER:
            shutil.rmtree(compiler.FOLDER, ignore_errors=True)
        _use_every_kernel()


def _use_every_kernel() -> None:
    rows = np.arange(8)
    train_run(Binned(rows.reshape(-1, 1), rows // 2, rows % 2 == 0), Settings(rounds=1), 0)
    levels(np.zeros(1), 0, 2)


def generators(seed: int, index: int) -> list[np.random.Generator]:
    """A run's random numbers for splitting, flipping and learning: apart, so no setting moves another's."""
    return np.random.default_rng([index, seed]).spawn(3)


def split(y: np.ndarray, test_size: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Training and test rows, stratified to the nearest row, with both classes on both sides."""
    negatives, positives = (rng.permutation(np.flatnonzero(y == label)) for label in (False, True))
    # The larger class makes up for the rounding of the smaller, so that the total is right too.
    few, many = sorted((negatives, positives), key=len)
    few_tested = min(max(round(test_size * len(few)), 1), len(few) - 1)
    many_tested = min(max(round(test_size * len(y)) - few_tested, 1), len(many) - 1)
    return (
        np.concatenate([few[few_tested:], many[many_tested:]]),
        np.concatenate([few[:few_tested], many[:many_tested]]),
    )


def flip(y: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """The labels with that share flipped, to the nearest row: fewer than half, and leaving both classes."""
    flips = min(round(share * len(y)), (len(y) - 1) // 2)
    while flips:
        flipped = y.copy()
        flipped[rng.choice(len(y), flips, replace=False)] ^= True
        if flipped.any() and not flipped.all():
            return flipped
    return y
