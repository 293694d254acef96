"""A class against a real server on loopback, in the page's own protocol: python benchmarks/load.py [PART...]

It prints one line for each target, and exits with status 1 if any is missed. The simulated students share
the cores with the server, so the figures err on the slow side. It needs Chromium, to see what a page fetches.
"""

import argparse
import multiprocessing
import random
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.generated import dense
from lmc_dash import Settings
from lmc_dash.data import sources
from lmc_dash.experiment.definition import Experiment
from lmc_dash.jobs import Progress, get_runs
from lmc_dash.learners import LEARNERS
from tests.serving import Server, eventually
from tests.visitor import Visitor, alone, numbers

CLASS = 60
TRIALS = 5
SMALL = ("credit", "heart", "wdbc", "sonar", "ionosphere", "congress")

missed: list[str] = []
files: list[str] = []  # the scripts, styles and fonts of a first visit


class Student(Visitor):
    def visit(self, query: str) -> None:
        """A first visit, with nothing in the browser's cache."""
        self.open(query)
        for path in files:
            self.read(path, unzip=False)
        self.see(query)


def find_files(server: Server) -> None:
    Student(server.url).open().see("dataset=credit", seconds=600)  # a first start compiles
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests: list[Any] = []
        page.on("request", lambda request: requests.append(request))
        page.goto(f"{server.url}/?dataset=credit")
        page.wait_for_selector("#status[data-state=done]", timeout=120_000)
        paths = [each.url.removeprefix(server.url) for each in requests[1:] if each.method == "GET"]
    files[:] = [path for path in paths if path.startswith("/") and path != "/_dash-dependencies"]


def report(what: str, measured: str, target: str, met: bool) -> None:
    print(f"{'ok    ' if met else 'MISSED'} {what}: {measured}  (target: {target})", flush=True)
    if not met:
        missed.append(what)


def timed(server: Server, queries: list[str], at_once: int) -> float:
    began = time.perf_counter()
    with ThreadPoolExecutor(at_once) as students:
        list(students.map(lambda query: Student(server.url).visit(query), queries))
    return time.perf_counter() - began


def megabytes(server: Server) -> float:
    """Of the server and all its processes, with shared pages counted once where the system can tell."""
    total = 0
    for process in server.family():
        with suppress(psutil.Error):
            memory = process.memory_full_info() if sys.platform == "linux" else process.memory_info()
            total += getattr(memory, "pss", memory.rss)
    return total / 2**20


@contextmanager
def every(seconds: float, action: Callable[[], Any]) -> Iterator[list]:
    """What `action` returns, again and again, while the block runs."""
    results, over = [], threading.Event()

    def repeat() -> None:
        while not over.wait(seconds):
            results.append(action())

    with ThreadPoolExecutor(1) as thread:
        repeating = thread.submit(repeat)
        try:
            yield results
        finally:
            over.set()
        repeating.result()


def _open_cached_pages(url: str, their_files: list[str], pipe: Any) -> None:
    files[:] = their_files
    student, seconds = Student(url), []
    student.visit("dataset=credit")
    pipe.send(None)
    while not pipe.poll(0.1):
        began = time.perf_counter()
        student.visit("dataset=credit")
        seconds.append(time.perf_counter() - began)
    pipe.send(seconds)


@contextmanager
def cached_pages(server: Server) -> Iterator[list[float]]:
    """The times of first visits to a cached page, taken in a process that the class cannot delay."""
    ours, theirs = multiprocessing.Pipe()
    context, seconds = multiprocessing.get_context("spawn"), []
    context.Process(target=_open_cached_pages, args=(server.url, files, theirs), daemon=True).start()
    theirs.close()
    ours.recv()
    yield seconds
    ours.send(None)
    seconds += ours.recv()


def same_experiment(server: Server) -> None:
    """The middle one of several trials, since credit takes a fifth of a second."""

    def trial(dataset: str, seed: int) -> tuple[float, float, int]:
        one = timed(server, [f"dataset={dataset}&seed={seed}"], 1)
        before = Student(server.url).load()["runs_computed"]
        many = timed(server, [f"dataset={dataset}&seed={100 + seed}"] * CLASS, CLASS)
        return many / one, one, Student(server.url).load()["runs_computed"] - before

    for dataset in ("musk", "credit"):
        timed(server, [f"dataset={dataset}&runs=2&seed=99"], 1)
        trials = sorted(trial(dataset, seed) for seed in range(1, TRIALS + 1))
        (ratio, one, _), runs = trials[TRIALS // 2], max(runs for *_, runs in trials)
        measured = (
            f"{runs} runs computed, {ratio * one:.2f} s against {one:.2f} s for one, {ratio:.1f}x "
            f"({trials[0][0]:.1f} to {trials[-1][0]:.1f})"
        )
        report(f"{CLASS} open {dataset}", measured, "100 runs, 3x", runs == 100 and ratio <= 3)


def different_experiments(server: Server) -> None:
    def queries(first_seed: int) -> list[str]:
        return [f"dataset={SMALL[k % len(SMALL)]}&seed={first_seed + k}" for k in range(CLASS)]

    alone("dataset=heart&runs=1")
    began = time.perf_counter()
    for query in queries(200):
        alone(query)
    bare = time.perf_counter() - began
    in_turn = timed(server, queries(100), 1)
    with cached_pages(server) as idle:
        time.sleep(3)
    with cached_pages(server) as busy, every(1, lambda: megabytes(server)) as memory:
        together = timed(server, queries(200), CLASS)
    for how, seconds in (("through the server", in_turn), ("in Python, on all cores", bare)):
        measured = f"{together:.1f} s against {seconds:.1f} s back to back {how}, {together / seconds:.2f}x"
        report(f"{CLASS} different experiments", measured, "1.5x", together <= 1.5 * seconds)
    report("Memory meanwhile", f"{max(memory):.0f} MB", "2,000 MB", max(memory) < 2000)
    report_cached_pages("Cached pages meanwhile", idle, busy)


def report_cached_pages(what: str, idle: list[float], busy: list[float]) -> None:
    usual, slow = 1000 * np.median(idle), 1000 * np.percentile(busy, 95)
    measured = f"95% within {slow:.0f} ms against a median of {usual:.0f} ms idle, {slow / usual:.1f}x"
    report(what, measured, "5x", slow <= 5 * usual)


@contextmanager
def computing(server: Server, query: str, student: Student | None = None) -> Iterator[None]:
    """A page that watches this job for as long as the block runs, and then presses Stop."""
    page, over = student or Student(server.url).open(), threading.Event()
    with ThreadPoolExecutor(1) as thread:
        page.ask(query).until(lambda state: state["share"] or state["state"] == "running")
        watching = thread.submit(page.until, lambda _: over.is_set(), 600)
        try:
            yield
        finally:
            over.set()
        assert watching.result()["state"] in ("running", "queued"), watching.result()
    page.stop()


def beside_python_learners(server: Server) -> None:
    """On small data these spend most of their time in Python, and hold the GIL."""
    with cached_pages(server) as idle:
        time.sleep(3)
    for learner in ("sklearn", "network"):
        timed(server, [f"dataset=heart&learner={learner}&runs=1&rounds=1"], 1)
        with computing(server, f"dataset=heart&learner={learner}&runs=500"), cached_pages(server) as busy:
            time.sleep(5)
        report_cached_pages(f"Cached pages beside {learner}", idle, busy)


def stops(server: Server) -> None:
    def job(number: int) -> str:
        student, fate = Student(server.url).open(), random.Random(number).random()
        query = f"dataset={SMALL[number % len(SMALL)]}&runs=30&seed={1000 + number}"
        if fate < 0.03:
            query = f"dataset=credit&learner=sklearn&rounds=5000&runs=2&seed={number}"
        student.ask(query)
        if fate < 0.2 or (fate < 0.3 and student.until(bool)["state"] != "done"):
            student.stop()
            return "stopped"
        if 0.3 <= fate < 0.35:
            return "left"
        if (state := student.outcome()["state"]) == "done":
            assert student.see(query).status["done"] == 30
            assert number % 50 or numbers(student, query) == alone(query)
        return state

    ends, memory, watcher = [], [], Student(server.url)
    with ThreadPoolExecutor(10) as students:
        for fifth in range(5):
            ends += students.map(job, range(100 * fifth, 100 * fifth + 100))  # a stuck page raises
            memory.append(megabytes(server))
    eventually(lambda: watcher.load()["requests"] == watcher.load()["computing"] == 0, 30)
    tally = ", ".join(f"{ends.count(end)} {end}" for end in sorted(set(ends)))
    report("500 jobs", tally, "none stuck or failed", "error" not in ends)
    measured = " ".join(f"{each:.0f}" for each in memory)
    report("Server's MB after each 100 jobs", measured, "flat, within 5%", memory[-1] <= 1.05 * memory[1])


def upload_million_rows(student: Student, columns: int) -> str:
    X, y = dense(1_000_000, columns - 1)
    frame = pd.DataFrame(X.round(2), columns=[f"x{k}" for k in range(columns - 1)]).assign(label=y)
    return student.upload("large.parquet", frame.to_parquet())


def six_pins(server: Server) -> None:
    """Each pin leaves out another column."""
    heavy = Student(server.url).open()
    with every(0.25, lambda: megabytes(server)) as memory:
        name = upload_million_rows(heavy, 50)
        pins = [("pin", f"dataset={name}&drop=x{k}&runs=10") for k in range(6)]
        heavy.view(query := urlencode([("view", "compare"), *pins]))
        with computing(server, query, heavy):
            time.sleep(10)
            seconds = timed(server, [f"dataset={SMALL[k % 6]}&seed={300 + k}" for k in range(20)], 20)
            time.sleep(15)
    report(
        "20 others beside six pins of 1,000,000 x 50", f"all served, in {seconds:.1f} s", "none refused", True
    )
    report("Memory meanwhile", f"{max(memory):,.0f} MB", "3,000 MB", max(memory) < 3000)
    time.sleep(60)
    report("Memory a minute after Stop", f"{(after := megabytes(server)):,.0f} MB", "1,000 MB", after < 1000)


def behind_a_forest(server: Server) -> None:
    heavy, other = Student(server.url).open(), Student(server.url).open()
    heavy.view(query := f"dataset={upload_million_rows(heavy, 20)}&learner=forest&runs=4")
    with computing(server, query, heavy):
        time.sleep(5)
        assert (load := other.load())["computing"] == min(load["cores"], 4)
        began = time.perf_counter()
        other.ask("dataset=musk&learner=sklearn&runs=2").until(lambda state: state["share"])
        seconds = time.perf_counter() - began
        other.stop()
    report("First rounds behind a forest on 1,000,000 x 20", f"{seconds:.1f} s", "3 s", seconds <= 3)


def time_left(_: Server) -> None:
    """The middle one of three trials, since a shared machine can slow down for the whole of a tenth."""

    def estimate_over_truth(experiment: Experiment) -> float:
        reports: list[tuple[float, Progress]] = []
        get_runs([experiment], cache=False, progress=lambda state: reports.append((time.monotonic(), state)))
        at, state = next(each for each in reports if each[1].fraction >= 0.1)
        return (state.seconds_left or 0) / (reports[-1][0] - at)

    small, large = sources.load("credit"), sources.load(dense(200_000, 20))
    for name in (name for name, learner in LEARNERS.items() if learner.installed):
        # Enough work for a few seconds, found by a trial.
        ratios = []
        for data, unit, least in ((small, "runs", 20), (large, "rounds", 20)):
            trial = {"learner": name, "runs": 2, unit: 4}
            get_runs([Experiment(small, Settings(learner=name, runs=1, rounds=1))], cache=False)
            began = time.perf_counter()
            get_runs([Experiment(data, Settings.parse(trial))], cache=False)
            count = min(max(int(16 / (time.perf_counter() - began)), least), 500)
            experiment = Experiment(data, Settings.parse(trial | {unit: count}))
            ratios.append(sorted(estimate_over_truth(experiment) for _ in range(3)))
        words = (f"{middle:.2f}x ({least:.2f} to {most:.2f})" for least, middle, most in ratios)
        measured = "{} the truth on credit, {} on 200,000 x 20".format(*words)
        met = all(1 / 1.5 <= middle <= 1.5 for _, middle, _ in ratios)
        report(f"Time left at a tenth, {name}", measured, "within 1.5x", met)


def fewer_rounds(server: Server) -> None:
    def seconds(query: str) -> float:
        began = time.perf_counter()
        student.see(f"dataset=musk&seed=3&{query}")
        return time.perf_counter() - began

    student = Student(server.url).open()
    seconds("rounds=100")
    before = student.load()["runs_computed"]
    # Each is a picture that the server has yet to draw.
    cached = np.median([seconds(f"rounds=100&runs={runs}") for runs in range(95, 100)])
    fewer = np.median([seconds(f"rounds={rounds}") for rounds in range(48, 53)])
    runs = student.load()["runs_computed"] - before
    measured = f"{runs} runs computed, {1000 * fewer:.0f} ms against {1000 * cached:.0f} ms cached"
    report("Musk from 100 rounds to 50", measured, "as quick", runs == 0 and fewer <= 1.1 * cached)


PARTS = {
    "same": same_experiment,
    "different": different_experiments,
    "python": beside_python_learners,
    "stops": stops,
    "pins": six_pins,
    "forest": behind_a_forest,
    "time": time_left,
    "rounds": fewer_rounds,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    chosen = parser.parse_args().parts or list(PARTS)
    if unknown := set(chosen) - PARTS.keys():
        parser.error(f"there is no part called {unknown.pop()}")
    for name in chosen:
        with tempfile.TemporaryDirectory() as home, Server(home, env={"LMC_MAX_MINUTES": 600}) as server:
            find_files(server)
            PARTS[name](server)
            if errors := server.output.count("Traceback"):
                report("Errors in the server's log", str(errors), "0", False)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
