"""Measures the compute targets, side by side with the peers, and prints them as Markdown.

pip install -e ".[benchmark]"
python benchmarks/speed.py [peers] [cores] [scaling] [memory]
"""

import gc
import multiprocessing
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from statistics import geometric_mean, mean
from time import perf_counter, process_time
from typing import Any

import generated
import numpy as np
import psutil

import lmc_dash
from lmc_dash import Settings
from lmc_dash.data import catalogue
from lmc_dash.experiment.training import generators, split, warm_up
from lmc_dash.settings import DEFAULTS
from lmc_dash.theory.binning import bin_features

SECONDS = 1.5  # each peer gets about this long on each data set, and at least one run
LARGE = (100_000, 50)


def experiment(data: Any, jobs: int = 1, clock: Callable[[], float] = process_time, **settings: int) -> float:
    """The seconds that a whole experiment takes, binning and measures included."""
    gc.collect()
    start = clock()
    lmc_dash.run(data, Settings(**settings), jobs=jobs, cache=False).to_dict()
    return clock() - start


def tables() -> Iterator[tuple[str, generated.Pair]]:
    for name, entry in catalogue.CATALOGUE.items():
        if not entry.synthetic:
            dataset = catalogue.load(name)
            yield name, (dataset.X, dataset.y)
    yield "sparse", generated.sparse(4000, 500)
    yield "wide", generated.dense(400, 2000)
    yield "categorical", generated.categorical(5000, 30)
    yield "large", generated.dense(*LARGE)


def our_runs(data: generated.Pair, runs: int) -> np.ndarray:
    """The seconds of each run from the second on, with its share of the rest of a 100-run experiment."""
    ends: list[float] = []
    gc.collect()
    start = process_time()
    lmc_dash.run(
        data, Settings(runs=runs + 1), jobs=1, cache=False, progress=lambda: ends.append(process_time())
    ).to_dict()
    whole, times = process_time() - start, np.diff(ends)
    # Binning, the first run's close-up and the averaging happen once.
    return times + max(whole - times.sum() - times.mean(), 0) / DEFAULTS.runs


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


def against_peers() -> None:
    import peers  # here, so that their libraries stay out of the processes whose memory is measured

    rivals = {
        "scikit-learn": (peers.scikit_learn, 40, 15),
        "LightGBM": (peers.light_gbm, 5, 2),
        "XGBoost": (peers.xg_boost, 5, 2),
    }
    ratios: dict[str, dict[str, float]] = {rival: {} for rival in rivals}
    header("Data", "Size", "ms a run", *rivals)
    for name, (X, y) in tables():
        codes = bin_features(X, np.zeros(X.shape[1], bool), DEFAULTS.bins).astype(np.float32)
        ours: list[float] = []
        for rival, (peer, *_) in rivals.items():
            theirs = peer_runs(peer, codes, y)
            # Ours follows each peer at once, in case the machine's speed drifts.
            repeats = [our_runs((X, y), len(theirs)) for _ in range(3 if len(theirs) < 10 else 1)]
            paired = np.median(repeats, axis=0)
            ratios[rival][name] = sum(theirs) / paired.sum()
            ours.extend(paired)
        times = (f"{each[name]:.1f}x" for each in ratios.values())
        row(name, f"{len(X):,} x {X.shape[1]:,}", f"{1000 * mean(ours):.1f}", *times)
    header("Against", "Geometric mean", "Target", "Least", "Target")
    for rival, (_, typical, least) in rivals.items():
        middle = geometric_mean(ratios[rival].values())
        name, worst = min(ratios[rival].items(), key=lambda item: item[1])
        row(
            rival,
            f"{middle:.1f}x",
            f"{typical}x: {verdict(middle >= typical)}",
            f"{worst:.1f}x ({name})",
            f"{least}x: {verdict(worst >= least)}",
        )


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


PARTS = {"peers": against_peers, "cores": cores, "scaling": scaling, "memory": memory}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        raise SystemExit(f"There is no part called {unknown.pop()}. The parts are {', '.join(PARTS)}.")
    warm_up()
    experiment("heart", runs=1)  # pays for the imports
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
