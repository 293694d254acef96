"""One run: split the rows, train, and measure each round as it is made."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from threading import Condition

import numpy as np
from cachetools import cached

from lmc_dash import compiler
from lmc_dash.experiment.detail import Recorder
from lmc_dash.experiment.held_out import HeldOutRecorder
from lmc_dash.experiment.records import Binned, Run
from lmc_dash.learners import LEARNERS, Learner
from lmc_dash.learners.task import Task
from lmc_dash.settings import Settings
from lmc_dash.theory.generalisation import baseline_error
from lmc_dash.theory.geometry import geometry
from lmc_dash.theory.measures import IFX, IFY, levels, measure


def train_run(data: Binned, settings: Settings, index: int, learner: Learner | None = None) -> Run:
    """Run number `index`, from 0. It depends on nothing but its arguments.

    `learner` takes the place of the one that the settings name.
    """
    return next(step for step in train_in_steps(data, settings, index, learner) if isinstance(step, Run))


def train_in_steps(
    data: Binned, settings: Settings, index: int, learner: Learner | None = None
) -> Iterator[int | Run]:
    """How many rounds each block has added, and last the run. It trains only as far as it is read."""
    task, train, test = set_up(data, settings, index)
    y_train, y_test = task.y, data.y[test].astype(np.uint8)
    recorder = held_out = None
    if index == 0:
        recorder = Recorder(settings.levels, data.codes if data.last_codes is None else data.last_codes[None])
        if len(recorder.probes):
            task = replace(task, codes=np.concatenate([task.codes, recorder.probes]))
    if settings.held_out:
        shuffled = np.random.default_rng([index, settings.seed]).permutation(y_train)
        held_out = HeldOutRecorder(settings, test, y_test, shuffled)
    fit = (learner or LEARNERS[settings.learner]).fit(task, settings)
    blocks = []
    for scores in fit:
        values, counts = measure(scores, y_train, y_test, settings.levels, all_counts=recorder is not None)
        blocks.append(values)
        if recorder:
            recorder.add(scores, counts)
        if held_out:
            held_out.add(scores)
        yield len(scores)
    fixed = geometry(data.identities[train], y_train)
    curves = np.concatenate(blocks, axis=2)
    curves[:, IFX] /= fixed.hx or 1
    curves[:, IFY] /= fixed.hy
    yield Run(
        curves,
        fixed,
        recorder.detail(data, train, y_train) if recorder else None,
        baseline_error(y_train, y_test),
        fit.stopped_at,
        held_out.run(data.identities[test]) if held_out else None,
    )


def set_up(data: Binned, settings: Settings, index: int) -> tuple[Task, np.ndarray, np.ndarray]:
    """A run's task, whose codes are those of its training rows and then its test rows; and those rows."""
    splitting, flipping, learning = generators(settings.seed, index)
    train, test = split(data.y, settings.test_size, splitting, data.row_keys)
    y_train = flip(data.y[train].astype(np.uint8), settings.label_noise, flipping)
    codes = data.codes.T.take(np.concatenate([train, test]), axis=1).T  # each feature stays contiguous
    categorical = np.zeros(codes.shape[1], bool) if data.categorical is None else data.categorical
    return Task(codes, y_train, int(data.y.max()) + 1, categorical, learning), train, test


@cached({}, condition=Condition())
def warm_up() -> None:
    """Compiles the kernels, or loads them from disk, so that no run has to."""
    if sys.stderr and sys.stderr.isatty() and not compiler.is_compiled():
        print("Compiling the booster. This happens once.", file=sys.stderr)
    rows = np.arange(8)
    for classes in (2, 3):
        data = Binned(rows.reshape(-1, 1), rows // 2, rows % classes)
        train_run(data, Settings(rounds=1, held_out=True), 0)
    levels(np.zeros(1), 0, 2)


def generators(seed: int, index: int) -> list[np.random.Generator]:
    """A run's random numbers for splitting, flipping and learning: apart, so no setting moves another's."""
    return np.random.default_rng([index, seed]).spawn(3)


def split(
    y: np.ndarray, test_size: float, rng: np.random.Generator, row_keys: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Training and test rows, stratified to the nearest row, with every class on both sides.

    With `row_keys`, a row's draw depends on its key alone, so a change to some rows moves few others across.
    """
    classes = [np.flatnonzero(y == label) for label in range(int(y.max()) + 1)]
    if row_keys is None:
        classes = [rng.permutation(rows) for rows in classes]
    else:
        draws = rng.random(int(row_keys.max()) + 1)[row_keys]
        classes = [rows[np.argsort(draws[rows], kind="stable")] for rows in classes]
    train, test, seen, tested = [], [], 0, 0
    # Each class makes up for the rounding of the smaller ones, so that the total is right too.
    for rows in sorted(classes, key=len):
        seen += len(rows)
        count = min(max(round(test_size * seen) - tested, 1), len(rows) - 1)
        tested += count
        train.append(rows[count:])
        test.append(rows[:count])
    return np.concatenate(train), np.concatenate(test)


def flip(y: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """The labels, with that share given another class: to the nearest row, under half, losing no class."""
    classes = int(y.max()) + 1
    flips = min(round(share * len(y)), (len(y) - 1) // 2, len(y) - classes)
    while flips:
        flipped, chosen = y.copy(), rng.choice(len(y), flips, replace=False)
        flipped[chosen] = (y[chosen] + rng.integers(1, classes, flips)) % classes
        if np.bincount(flipped, minlength=classes).all():
            return flipped
    return y
