"""A class against a real server on loopback, in the page's own protocol: python benchmarks/load.py

It prints one line for each target, and exits with status 1 if any is missed. The simulated students share
the cores with the server, so the figures err on the slow side.
"""

import argparse
import multiprocessing
import os
import random
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import psutil

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.serving import Server, alive, eventually
from tests.visitor import Visitor, alone, numbers

CLASS = 60
SMALL = ("credit", "heart", "wdbc", "sonar", "ionosphere", "congress")

missed: list[str] = []


class View(msgspec.Struct):
    done: list[int]
    total: list[int]
    queries: list[str]


class Student(Visitor):
    def view(self, query: str) -> dict[str, Any]:
        """It fetches the picture but does not parse it, which a student's own machine would do."""
        status, content = self.fetch(f"api/view?{query}")
        assert status == 200, content
        return msgspec.structs.asdict(msgspec.json.decode(content, type=View))

    def open(self, query: str) -> None:
        assert self.fetch(f"?{query}")[0] == 200
        self.see(query)


def report(what: str, measured: str, target: str, met: bool) -> None:
    print(f"{'ok    ' if met else 'MISSED'} {what}: {measured}  (target: {target})", flush=True)
    if not met:
        missed.append(what)


def timed(server: Server, queries: list[str], at_once: int) -> float:
    began = time.perf_counter()
    with ThreadPoolExecutor(at_once) as students:
        list(students.map(lambda query: Student(server.url).open(query), queries))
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


def _open_cached_pages(url: str, pipe: Any) -> None:
    student, seconds = Student(url), []
    student.open("dataset=credit")
    pipe.send(None)
    while not pipe.poll(0.1):
        began = time.perf_counter()
        student.open("dataset=credit")
        seconds.append(time.perf_counter() - began)
    pipe.send(seconds)


@contextmanager
def cached_pages(server: Server) -> Iterator[list[float]]:
    """The times to fetch a cached page and its picture, taken in a process that the class cannot delay."""
    ours, theirs = multiprocessing.Pipe()
    context, seconds = multiprocessing.get_context("spawn"), []
    context.Process(target=_open_cached_pages, args=(server.url, theirs), daemon=True).start()
    theirs.close()
    ours.recv()
    yield seconds
    ours.send(None)
    seconds += ours.recv()


def same_experiment(server: Server) -> None:
    for dataset in ("musk", "credit"):
        timed(server, [f"dataset={dataset}&runs=2&seed=99"], 1)
        one = timed(server, [f"dataset={dataset}&seed=1"], 1)
        before = Student(server.url).load()["runs_computed"]
        many = timed(server, [f"dataset={dataset}&seed=2"] * CLASS, CLASS)
        runs = Student(server.url).load()["runs_computed"] - before
        measured = f"{runs} runs computed, {many:.2f} s against {one:.2f} s for one, {many / one:.1f}x"
        report(f"{CLASS} open {dataset}", measured, "100 runs, 3x", runs == 100 and many <= 3 * one)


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
    usual, slow = 1000 * np.median(idle), 1000 * np.percentile(busy, 95)
    measured = f"95% within {slow:.1f} ms against a median of {usual:.1f} ms idle, {slow / usual:.1f}x"
    report("Cached pages meanwhile", measured, "5x", slow <= 5 * usual)


def stops_and_kills(server: Server) -> None:
    chance = random.Random(0)

    def job(number: int) -> str:
        student, fate = Student(server.url), random.Random(number).random()
        query = f"dataset={SMALL[number % len(SMALL)]}&runs=30&seed={1000 + number}"
        if fate < 0.03:
            query = f"dataset=credit&learner=sklearn&rounds=5000&runs=2&seed={number}"
        student.ask(query, confirmed=True)
        if fate < 0.2 or (fate < 0.3 and student.poll()["state"] != "done"):
            if student.handles:
                student.stop()
            return "stopped"
        if 0.3 <= fate < 0.35:
            return "left"
        state = student.outcome()["state"] if student.handles else "done"
        if state == "done":
            assert student.see(query)["done"] == [30]
            assert number % 50 or numbers(student, query) == alone(query)
        return state

    def kill() -> None:
        if workers := server.workers():
            with suppress(psutil.NoSuchProcess):
                chance.choice(workers).kill()

    ends, memory, watcher = [], [], Student(server.url)
    with every(0.25, kill) as kills, ThreadPoolExecutor(10) as students:
        for fifth in range(5):
            ends += students.map(job, range(100 * fifth, 100 * fifth + 100))  # a stuck page raises
            memory.append(psutil.Process(server.process.pid).memory_info().rss / 2**20)
    eventually(lambda: watcher.load()["requests"] == watcher.load()["computing"] == 0, 30)
    tally = ", ".join(f"{ends.count(end)} {end}" for end in sorted(set(ends)))
    report(f"500 jobs, {len(kills)} kills", tally, "none stuck", len(ends) == 500)
    measured = " ".join(f"{each:.0f}" for each in memory)
    report("Server's MB after each 100 jobs", measured, "flat, within 5%", memory[-1] <= 1.05 * memory[1])
    family, workers, cores = server.family(), len(server.workers()), watcher.load()["cores"]
    server.process.terminate()
    time.sleep(3)
    left = sum(map(alive, family))
    measured = f"{workers} workers before the end, {left} processes after"
    report("Leftovers", measured, f"at most {cores + 1}, and 0", workers <= cores + 1 and not left)


def main() -> None:
    parts = {"same": same_experiment, "different": different_experiments, "chaos": stops_and_kills}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as home:
        os.environ["LMC_HOME"] = home
        with Server(home) as server:
            for name, part in parts.items():
                if only in (None, name):
                    part(server)
            report("Errors in the server's log", str(n := server.output.count("Traceback")), "0", n == 0)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
