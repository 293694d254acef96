"""Measures the compute targets, side by side with the peers, and prints them as Markdown.

pip install -e ".[benchmark]"
python benchmarks/speed.py [scikit-learn] [lightgbm] [xgboost] [forest] [cores] [scaling] [memory]
"""

import gc
import multiprocessing
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from statistics import geometric_mean, mean, median
from time import perf_counter, process_time
from typing import Any

import generated
import numpy as np
import psutil

import lmc_dash
from lmc_dash import Settings
from lmc_dash.data import catalogue, sources
from lmc_dash.experiment.training import generators, split, warm_up
from lmc_dash.settings import DEFAULTS
from lmc_dash.theory.binning import bin_features

SECONDS = 1.5  # each peer gets about this long on each data set, and at least one run
LARGE = (100_000, 50)


def experiment(data: Any, jobs: int = 1, clock: Callable[[], float] = process_time, **settings: Any) -> float:
    """The seconds that a whole experiment takes, binning and measures included."""
    gc.collect()
    start = clock()
    lmc_dash.run(data, Settings(**settings), jobs=jobs, cache=False).to_dict()
    return clock() - start


def known_tables() -> Iterator[tuple[str, generated.Pair]]:
    for name in catalogue.PAPER_SETS:
        dataset = catalogue.load(name)
        yield name, (dataset.X, dataset.y == 1)
    yield "sparse", generated.sparse(4000, 500)
    yield "wide", generated.dense(400, 2000)
    yield "categorical", generated.categorical(5000, 30)
    yield "large", generated.dense(*LARGE)


def unseen_tables() -> Iterator[tuple[str, generated.Pair]]:
    yield "counts", generated.counts(20_000, 15)
    yield "correlated", generated.correlated(2000, 120)
    yield "mixed", generated.mixed(10_000, 18)


def our_run(data: generated.Pair, runs: int, learner: str) -> float:
    """The mean seconds of that many runs from the second on, plus a hundredth of what happens only once."""
    dataset, estimates = sources.load(data), []
    while len(estimates) < (3 if runs < 10 else 1):
        first, whole = (experiment(dataset, learner=learner, runs=count) for count in (1, 1 + runs))
        each = (whole - first) / runs
        estimates.append(each + max(first - each, 0) / DEFAULTS.runs)
    return median(estimates)


def peer_runs(peer: Callable[..., float], codes: np.ndarray, y: np.ndarray) -> list[float]:
    """A peer's seconds on the same splits. Binning and splitting are done for it, off the clock."""
    times: list[float] = []
    while sum(times) < SECONDS and len(times) < DEFAULTS.runs - 1:
        train, test = split(y, DEFAULTS.test_size, generators(DEFAULTS.seed, len(times) + 1)[0])
        times.append(peer(codes[train], y[train], codes[test], y[test]))
    return times


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def against(peer: str, learner: str, typical: float, least: float | None) -> None:
    """The targets are for the geometric mean of the ratios, and for the least of them."""
    import peers  # here, so that their libraries stay out of the processes whose memory is measured

    experiment("heart", learner=learner, runs=1)  # pays for compiling
    for title, tables in (("Data", known_tables), ("Unseen data", unseen_tables)):
        header(title, "Size", "ms a run", peer)
        ratios = {}
        for name, (X, y) in tables():
            codes = bin_features(list(X.T), np.zeros(X.shape[1], bool), DEFAULTS.bins).astype(np.float32)
            theirs = peer_runs(getattr(peers, peer), codes, y)
            ours = our_run((X, y), len(theirs), learner)  # at once, in case the machine's speed drifts
            ratios[name] = mean(theirs) / ours
            row(name, f"{len(X):,} x {X.shape[1]:,}", f"{1000 * ours:.1f}", f"{ratios[name]:.1f}x")
        middle, worst = geometric_mean(ratios.values()), min(ratios.values())
        row("Geometric mean", "", "", f"{middle:.1f}x; {typical}x: {verdict(middle >= typical)}")
        row("Least", "", "", f"{worst:.1f}x" + (f"; {least}x: {verdict(worst >= least)}" if least else ""))


def one_core(_: object = None) -> float:
    warm_up()
    return experiment("musk", 1, perf_counter)


def cores() -> None:
    """Virtual cores may share a real one, so two separate programs show the most that the machine gives."""
    with multiprocessing.get_context("spawn").Pool(2) as programs:
        trials = [
            (one_core(), experiment("musk", 2, perf_counter), max(programs.map(one_core, range(2))) / 2)
            for _ in range(3)
        ]
    one, two, apart = np.min(trials, axis=0)
    header("musk, 100 runs", "One core", "Two cores", "Ratio", "Target", "Two separate programs")
    target = f"1.8x: {verdict(one / two >= 1.8)}"
    row(
        "wall time, best of 3",
        f"{one:.2f} s",
        f"{two:.2f} s",
        f"{one / two:.2f}x",
        target,
        f"{one / apart:.2f}x",
    )


def scaling() -> None:
    def least(data: Any, **settings: int) -> float:
        return min(experiment(data, **settings) for _ in range(2))

    rows, features = LARGE
    small, large = generated.dense(rows // 10, features), generated.dense(rows, features)
    pairs = {
        f"rows: {rows // 10:,} to {rows:,}, {features} features": (
            least(small, runs=3),
            least(large, runs=3),
        ),
        "rounds: 100 to 1,000, credit": (least("credit", runs=20), least("credit", runs=20, rounds=1000)),
        "rounds: 500 to 5,000, credit": tuple(least("credit", runs=4, rounds=n) for n in (500, 5000)),
        "runs: 50 to 500, credit": (least("credit", runs=50), least("credit", runs=500)),
    }
    header("Ten times the", "Before", "After", "Ratio", "Target")
    for name, (before, after) in pairs.items():
        ratio = after / before
        row(name, f"{before:.2f} s", f"{after:.2f} s", f"{ratio:.1f}x", f"12x: {verdict(ratio <= 12)}")


def _large_experiment(rounds: int) -> None:
    experiment(generated.dense(*LARGE), jobs=2, runs=2, rounds=rounds)


def memory() -> None:
    header(f"{LARGE[0]:,} x {LARGE[1]}, two runs at once", "Peak memory of the process", "Target")
    for rounds in (100, 1000):
        child = multiprocessing.get_context("spawn").Process(target=_large_experiment, args=(rounds,))
        child.start()
        watched, peak = psutil.Process(child.pid), 0
        while child.is_alive():
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, watched.memory_info().rss)
            child.join(0.002)
        if child.exitcode:
            raise SystemExit("The experiment failed.")
        row(f"{rounds:,} rounds", f"{peak / 1e6:.0f} MB", f"1 GB: {verdict(peak < 1e9)}")


PARTS = {
    "scikit-learn": partial(against, "scikit_learn", "boosting", 100, 30),
    "lightgbm": partial(against, "light_gbm", "boosting", 8, 3),
    "xgboost": partial(against, "xg_boost", "boosting", 5, 2),
    "forest": partial(against, "random_forest", "forest", 10, None),
    "cores": cores,
    "scaling": scaling,
    "memory": memory,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        raise SystemExit(f"There is no part called {unknown.pop()}. The parts are {', '.join(PARTS)}.")
    warm_up()
    experiment("heart", runs=1)  # pays for the imports
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
