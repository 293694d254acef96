"""Measures what each feature costs beside the plain experiment, in CPU time, and prints it as Markdown.

python benchmarks/features.py [held-out] [classes] [more-rounds] [python] [commands]
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import process_time

import generated
import psutil
from speed import experiment, header, row, verdict

import lmc_dash
from lmc_dash import Settings
from lmc_dash.experiment.training import warm_up
from lmc_dash.settings import SCALES
from lmc_dash.theory.records import MEASURES

REPEATS = 7
RUNS = {"musk": 10, "digits": 4, "spiral3": 20}  # the others have 100


def fastest(*timers: Callable[[], float], repeats: int = REPEATS) -> list[float]:
    """Each one's least time. They take turns, so that a busy moment slows them all."""
    return [
        min(times) for times in zip(*([timer() for timer in timers] for _ in range(repeats)), strict=True)
    ]


def held_out() -> None:
    header("Data", "Off", "On", "Ratio", "Target")
    for name in ("heart", "credit", "musk", "iris", "wine", "digits", "spiral3"):
        timer = partial(experiment, name, runs=RUNS.get(name, 100))
        off, on = fastest(timer, partial(timer, held_out=True))
        row(name, f"{off:.2f} s", f"{on:.2f} s", f"{on / off:.2f}", f"1.5: {verdict(on / off <= 1.5)}")


def classes() -> None:
    header("Data", "Classes", "All of them", "One against the rest, mean", "Ratio over K", "Target")
    for name in ("iris", "wine", "digits", "spiral3"):
        dataset = lmc_dash.load(name)
        tasks = [dataset, *(lmc_dash.load(name, positive=each) for each in dataset.classes)]
        whole, *parts = fastest(*(partial(experiment, task, runs=RUNS.get(name, 100)) for task in tasks))
        ratio, one = whole / sum(parts), sum(parts) / len(parts)
        row(
            name,
            len(parts),
            f"{whole:.2f} s",
            f"{one:.2f} s",
            f"{ratio:.2f}",
            f"1.3: {verdict(ratio <= 1.3)}",
        )


def more_rounds() -> None:
    """Carrying on from stored scores could save no more than the time of the rounds that are stored."""
    header("Data", "100 rounds", "Most saved at 200", "At 1,000", "Scores to store, over the curves")
    for name in ("credit", "musk", "waveform"):
        timer = partial(experiment, name, runs=10)
        first, *longer = fastest(*(partial(timer, rounds=rounds) for rounds in (100, 200, 1000)), repeats=3)
        stored = len(lmc_dash.load(name).y) / (len(SCALES) * len(MEASURES) * 100)
        row(name, f"{first:.2f} s", *(f"{first / each:.0%}" for each in longer), f"{stored:.1f}x")


def seconds(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return process_time() - start


def calls(pair: generated.Pair, folder: Path) -> dict[str, Callable[[], object]]:
    data, few = lmc_dash.load(pair), Settings(runs=2)
    result = lmc_dash.run(data, few, cache=False)
    scores = [(pair[1] - 0.5) * number + pair[0][:, 0] for number in range(few.rounds)]
    grid = {"depth": [2, 6], "label_noise": [0, 0.2]}
    return {
        "`load`": partial(lmc_dash.load, pair),
        "`run`, 2 runs": partial(lmc_dash.run, data, few, cache=False),
        "`sweep`, 2 × 2": partial(lmc_dash.sweep, data, grid, settings=few, cache=False),
        "`trace`, 100 rounds": partial(lmc_dash.trace, *pair, scores),
        "`inside(7).rows`": lambda: result.inside(7).rows,
        "`figure`": result.figure,
        **{f"`save`, {kind}": partial(result.save, folder / f"a.{kind}") for kind in ("json", "html", "pdf")},
    }


def python() -> None:
    header("Call", "500 × 10", "100,000 × 20")
    with tempfile.TemporaryDirectory() as folder:
        small, large = (calls(generated.dense(*shape), Path(folder)) for shape in ((500, 10), (100_000, 20)))
        for name in small:
            times = fastest(partial(seconds, small[name]), partial(seconds, large[name]), repeats=2)
            row(name, *(f"{each:.3f} s" for each in times))


def command(arguments: str, folder: str) -> float:
    def used() -> float:
        times = psutil.Process().cpu_times()
        return times.children_user + times.children_system

    start = used()
    words = [sys.executable, "-m", "lmc_dash", *arguments.split()]
    subprocess.run(words, cwd=folder, check=True, capture_output=True)
    return used() - start


def commands() -> None:
    header("Command", "With its runs stored")
    with tempfile.TemporaryDirectory() as folder:
        outputs = (f"run sonar -o a.{kind}" for kind in ("html", "pdf"))
        for arguments in (
            "--help",
            "run sonar",
            "run sonar --held-out",
            *outputs,
            "sweep sonar --over depth",
        ):
            (least,) = fastest(partial(command, arguments, folder), repeats=3)
            row(f"`lmc-dash {arguments}`", f"{least:.2f} s")


PARTS = {
    "held-out": held_out,
    "classes": classes,
    "more-rounds": more_rounds,
    "python": python,
    "commands": commands,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        raise SystemExit(f"There is no part called {unknown.pop()}. The parts are {', '.join(PARTS)}.")
    warm_up()
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
