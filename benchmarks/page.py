"""How long the page, the command line and Python keep a user waiting. Prints Markdown tables."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

sys.path.insert(0, str(Path(__file__).parent.parent))
from lmc_dash import Settings, run, sweep
from lmc_dash.lessons import load_lessons
from tests.serving import ROOT, Server

REPEATS = 5

# From a field's change to the frame after the plane is first redrawn, and to the frame after the last run is.
CHANGE = """([name, value]) => new Promise((resolve) => {
  const began = performance.now(), old = plane.data, times = [];
  const status = document.getElementById("status"), field = document.getElementById(name);
  field.value = value;
  field.dispatchEvent(new Event("change"));
  (function look() {
    const seen = [plane.data !== old, status.dataset.state === "done"];
    requestAnimationFrame(() => {
      seen.forEach((is, at) => is && (times[at] ??= (performance.now() - began) / 1000));
      times[1] ? resolve(times) : look();
    });
  })();
})"""

FRAMES = """() => new Promise((resolve) => {
  document.getElementById("play").click();
  const began = performance.now();
  let frames = 0;
  (function count() {
    frames++;
    if (document.getElementById("play").ariaLabel === "Pause") requestAnimationFrame(count);
    else resolve((1000 * frames) / (performance.now() - began));
  })();
})"""


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def row(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)


def visit(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_selector("#status[data-state=done]", state="attached", timeout=300_000)


def export(page: Page, kind: str) -> None:
    page.click("#export")
    with page.expect_download(timeout=120_000):
        page.click(f"[data-export={kind}]")


def controls(page: Page, url: str) -> None:
    reference = Settings(learner="sklearn")
    run("credit", Settings(learner="sklearn", runs=1), cache=False)
    sklearn = seconds(lambda: run("credit", reference, jobs=1, cache=False))
    for name in ("credit", "musk"):
        visit(page, f"{url}/?dataset={name}")
        timings = [
            [page.evaluate(CHANGE, ["seed", seed]) for seed in range(1, REPEATS + 1)] for _ in range(2)
        ]
        (first, whole), (_, cached) = np.median(timings, axis=1)
        row(f"Control change to the first trajectory, {name}", f"{first:.2f} s")
        against = f", {sklearn / whole:.0f}x sooner than scikit-learn's {sklearn:.1f} s" * (name == "credit")
        row(f"Control change to all 100 runs, {name}", f"{whole:.2f} s{against}")
        row(f"A cached experiment drawn, {name}", f"{cached:.2f} s")


def playback(page: Page, url: str) -> None:
    requests: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    for what, query in [
        ("100 rounds, all four panels, single runs behind", "dataset=spiral&show=runs"),
        ("5,000 rounds, all four panels", "dataset=gaussians&depth=2&rounds=5000&runs=10"),
        ("six single runs", "show=grid"),
        ("a sweep of six", "view=compare"),
    ]:
        visit(page, f"{url}/?{query}&round=1")
        page.wait_for_timeout(500)
        requests.clear()
        row(f"Playback, {what}", f"{page.evaluate(FRAMES):.0f} frames a second, {len(requests)} requests")


def features(page: Page, url: str, table: Path) -> None:
    row(
        "A visit, to the cached picture",
        f"{statistics.median(seconds(partial(visit, page, url)) for _ in range(3)):.2f} s",
    )
    lessons = [seconds(partial(visit, page, f"{url}/?lesson={name}")) for name in load_lessons()]
    row(
        "A lesson opened, not precomputed: median, slowest",
        f"{statistics.median(lessons):.1f} s, {max(lessons):.1f} s",
    )
    for what, query in [
        ("100 rounds", ""),
        ("5,000 rounds", "dataset=gaussians&depth=2&rounds=5000&runs=10"),
    ]:
        visit(page, f"{url}/?{query}&round=1")
        kinds = ("svg", "png", "gif", "html", "csv", "json")
        row(
            f"Export, {what}",
            ", ".join(f"{kind.upper()} {seconds(partial(export, page, kind)):.1f} s" for kind in kinds),
        )

    def upload() -> None:
        page.click("#upload")
        page.set_input_files("#file", table)
        page.wait_for_selector("#use-data:enabled", timeout=120_000)

    row(f"Upload of {table.stat().st_size / 1e6:.0f} MB, to its preview", f"{seconds(upload):.1f} s")


def command(*words: str) -> float:
    line = [sys.executable, "-m", "lmc_dash", *words]
    return seconds(lambda: subprocess.run(line, cwd=ROOT, check=True, capture_output=True))


def sweeps(page: Page, url: str, table: Path) -> None:
    """Each interface has a seed of its own, so that none finds another's runs in the cache."""
    for what, data, name, runs in [
        ("heart", "heart", "heart", 100),
        ("that table, 2 runs", str(table), "file-table-csv", 2),
    ]:
        times = {
            "page": seconds(partial(visit, page, f"{url}/?dataset={name}&runs={runs}&view=compare")),
            "command": command("sweep", data, "--over", "depth", "--runs", str(runs), "--seed", "1"),
            "Python": seconds(partial(sweep, data, settings=Settings(runs=runs, seed=2))),
        }
        row(f"Sweep of six depths, {what}", ", ".join(f"{how} {each:.1f} s" for how, each in times.items()))


def commands(table: Path) -> None:
    row("`lmc-dash --help`", f"{command('--help'):.2f} s")
    row(
        "`lmc-dash run sonar`: new, cached",
        f"{command('run', 'sonar'):.1f} s, {command('run', 'sonar'):.1f} s",
    )
    row(
        "`lmc-dash run` on that table, 2 runs",
        f"{command('run', str(table), '--runs', '2', '--seed', '3'):.1f} s",
    )
    with tempfile.TemporaryDirectory() as empty:
        os.environ["LMC_HOME"] = empty
        row("`lmc-dash precompute`, from an empty cache", f"{command('precompute'):.0f} s")


def main() -> None:
    print("| What | Measured |\n|---|---|")
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        os.environ["LMC_HOME"] = home
        X = np.random.default_rng(0).normal(size=(200_000, 30))
        table = Path(home) / "table.csv"
        np.savetxt(table, np.column_stack([X, X[:, 0] * X[:, 1] + X[:, 2] > 0]), "%.5f", ",")
        run("heart", Settings(runs=1), cache=False)  # compiles, if nothing has yet
        began = time.perf_counter()
        with Server(home, "--data", home) as server:
            row("Start-up, once compiled", f"{time.perf_counter() - began:.1f} s")
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            controls(page, server.url)
            playback(page, server.url)
            features(page, server.url, table)
            sweeps(page, server.url, table)
        commands(table)


if __name__ == "__main__":
    main()
