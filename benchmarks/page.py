"""How long the page and the command line keep a user waiting. Prints a Markdown table.

    python benchmarks/page.py [PART ...] [--beside CHECKOUT]

With a checkout of another commit, each figure is taken from the two in turn, and given as a ratio too.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

sys.path.insert(0, str(Path(__file__).parent.parent))
from lmc_dash import Settings, run
from lmc_dash.experiment.grid import SWEEPS
from tests.serving import ROOT, Server

REPEATS = 5
LONG = "dataset=gaussians&depth=2&rounds=5000&runs=10"
LESSONS = ("reading-the-plane", "two-phases", "weak-trees", "label-noise", "shrinkage")

# From Enter in a field to the frame after the plane is first redrawn, and to the frame after the last run is.
WATCH_CHANGE = """() => { window.change = new Promise((resolve) => {
  const plot = () => document.querySelector("#plane.js-plotly-plot, #plane .js-plotly-plot");
  const old = String(plot().data[0].x), status = document.getElementById("status"), times = [];
  addEventListener("keydown", ({ timeStamp: began }) => {
    (function look() {
      const isNew = String(plot().data[0].x) !== old;
      const seen = [isNew, isNew && status.dataset.state === "done"];
      requestAnimationFrame(() => {
        seen.forEach((is, at) => is && (times[at] ??= (performance.now() - began) / 1000));
        times[1] ? resolve(times) : look();
      });
    })();
  }, { once: true, capture: true });
}); }"""

# From Enter in a field until the status has left "done" and is back there.
WATCH_STATUS = """() => { window.change = new Promise((resolve) => {
  const status = document.getElementById("status");
  let hasLeft = false;
  addEventListener("keydown", ({ timeStamp: began }) => new MutationObserver(() => {
    if (status.dataset.state !== "done") hasLeft = true;
    else if (hasLeft) resolve((performance.now() - began) / 1000);
  }).observe(status, { attributeFilter: ["data-state"] }), { once: true, capture: true });
}); }"""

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

Figures = Iterator[tuple[str, float, str]]  # what, how much, and of which unit


@dataclass
class Product:
    checkout: Path
    home: Path
    browser: Browser
    url: str

    @contextmanager
    def tab(self) -> Iterator[Page]:
        """In a new profile, which has nothing cached."""
        with self.browser.new_context(viewport={"width": 1366, "height": 768}) as context:
            context.set_default_timeout(120_000)
            yield context.new_page()

    def open(self, page: Page, query: str) -> None:
        page.goto(f"{self.url}/?{query}", wait_until="commit")
        # Waiting for a selector would look only twice a second.
        page.wait_for_function(
            "document.querySelector('#status:is([data-state=done], [data-state=stopped])')"
        )
        if page.get_attribute("#status", "data-state") == "stopped":  # it asks before a long job
            page.click("#resume")
        page.wait_for_function(
            "document.querySelector('[data-state=done]') && plane.querySelector('.trace, .hm')"
        )

    def command(self, *words: object, home: Path | None = None) -> float:
        line = [sys.executable, "-m", "lmc_dash", *map(str, words)]
        env = os.environ | environment(self.checkout, home or self.home)
        return seconds(
            lambda: subprocess.run(line, cwd=self.checkout, env=env, check=True, capture_output=True)
        )

    def table(self) -> Path:
        path = self.home / "table.csv"
        if not path.exists():
            X = np.random.default_rng(0).normal(size=(200_000, 30))
            np.savetxt(path, np.column_stack([X, X[:, 0] * X[:, 1] + X[:, 2] > 0]), "%.5f", ",")
        return path


def environment(checkout: Path, home: Path) -> dict[str, str]:
    return {"PYTHONPATH": str(checkout), "LMC_HOME": str(home)}


def served(checkout: Path, home: Path) -> Server:
    with patch("tests.serving.ROOT", checkout):
        return Server(home, "--data", home, env=environment(checkout, home))


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def visits(product: Product) -> Figures:
    first, again, sizes = [], [], []
    for _ in range(REPEATS):
        with product.tab() as page:
            network, received = page.context.new_cdp_session(page), []
            network.on(
                "Network.loadingFinished", lambda end, to=received: to.append(end["encodedDataLength"])
            )
            network.send("Network.enable")
            first.append(seconds(partial(product.open, page, "round=5")))
            page.wait_for_load_state("networkidle")
            sizes.append(sum(received) / 1e6)
            again.append(seconds(partial(product.open, page, "round=6")))
    began = time.perf_counter()
    with served(product.checkout, product.home):
        started = time.perf_counter() - began
    yield "Start-up, once compiled", started, "s"
    yield "A first visit, on the wire", median(sizes), "MB"
    yield "A first visit, to the cached picture", median(first), "s"
    yield "A later visit, to the cached picture", median(again), "s"


def controls(product: Product) -> Figures:
    def change(page: Page, seed: int) -> list[float]:
        page.fill("#seed", str(seed))
        page.wait_for_timeout(300)
        page.evaluate(WATCH_CHANGE)
        page.keyboard.press("Enter")
        return page.evaluate("window.change")

    for name in ("credit", "musk"):
        with product.tab() as page:
            product.open(page, f"dataset={name}&round=5")
            page.evaluate("document.getElementById('more').open = true")
            timings = [[change(page, seed) for seed in range(1, REPEATS + 1)] for _ in range(2)]
        (first, whole), (_, cached) = np.median(timings, axis=1)
        yield f"Control change to the first trajectory, {name}", first, "s"
        yield f"Control change to all 100 runs, {name}", whole, "s"
        yield f"A cached experiment drawn, {name}", cached, "s"


def dragging(product: Product) -> Figures:
    """Each stop is a new experiment. The hand goes to and fro, too fast for any to be finished."""
    count = """() => { window.paths = [];
      const plot = document.querySelector("#plane.js-plotly-plot, #plane .js-plotly-plot");
      const path = () => String(plot.data[0].x);
      plot.on("plotly_afterplot", () => paths.at(-1) === path() || paths.push(path()));
    }"""
    rates = []
    for seed in range(101, 104):
        with product.tab() as page:
            product.open(page, f"seed={seed}&round=100")
            box = page.locator("#depth-slider").bounding_box() or {}
            left, width, y = box["x"] + 4, box["width"] - 8, box["y"] + box["height"] / 2
            page.mouse.move(left, y)
            page.mouse.down()
            page.evaluate(count)
            began = time.perf_counter()
            while (passed := time.perf_counter() - began) < 1.6:
                page.mouse.move(left + width * (1 - abs(1 - passed / 0.8)), y)
            rates.append(page.evaluate("paths.length") / (time.perf_counter() - began))
    yield "Depth dragged on credit", median(rates), "pictures a second"


def playback(product: Product) -> Figures:
    for what, query in [
        ("100 rounds, four panels, single runs behind", "dataset=spiral&show=runs"),
        ("5,000 rounds, four panels", LONG),
        ("six single runs", "show=grid"),
        ("a sweep of six", "view=compare"),
    ]:
        with product.tab() as page:
            product.open(page, f"{query}&round=1&speed=2")
            page.wait_for_timeout(1000)
            requests: list[object] = []
            page.on("request", lambda request, to=requests: to.append(request))
            rate = page.evaluate(FRAMES)
        yield f"Playback, {what}", rate, "frames a second"
        yield "Requests meanwhile", len(requests), ""


def lessons(product: Product) -> Figures:
    with product.tab() as page:
        times = [seconds(partial(product.open, page, f"lesson={name}")) for name in LESSONS]
    yield "A lesson opened, not precomputed: median", median(times), "s"
    yield "A lesson opened, not precomputed: slowest", max(times), "s"


def exports(product: Product) -> Figures:
    def export(page: Page, kind: str) -> None:
        page.click("#export")
        with page.expect_download():
            page.click(f"[data-export={kind}]")

    for what, query in [("100 rounds", "round=100"), ("5,000 rounds", f"{LONG}&round=5000")]:
        with product.tab() as page:
            product.open(page, query)
            for kind in ("svg", "png", "gif", "html", "csv", "json"):
                yield f"Export of {what} as {kind.upper()}", seconds(partial(export, page, kind)), "s"


def tables(product: Product) -> Figures:
    table = product.table()

    def upload(page: Page) -> None:
        page.set_input_files("#file", table)
        page.wait_for_selector("#use-data:enabled")

    with product.tab() as page:
        product.open(page, "round=5")
        page.click("#upload")
        yield (
            f"Upload of {table.stat().st_size / 1e6:.0f} MB, to its preview",
            seconds(partial(upload, page)),
            "s",
        )
        sweep = partial(product.open, page, "dataset=file-table-csv&runs=2&view=compare&round=5")
        yield "Sweep of six depths on that table, 2 runs, on the page", seconds(sweep), "s"
    yield "`lmc-dash run` on that table, 2 runs", product.command("run", table, "--runs", 2, "--seed", 3), "s"


def commands(product: Product) -> Figures:
    yield "`lmc-dash --help`", product.command("--help"), "s"
    yield "`lmc-dash run sonar`, new", product.command("run", "sonar"), "s"
    yield "`lmc-dash run sonar`, cached", product.command("run", "sonar"), "s"
    yield "`lmc-dash sweep heart --over depth`", product.command("sweep", "heart", "--over", "depth"), "s"
    with product.tab() as page:
        sweep = partial(product.open, page, "dataset=heart&seed=1&view=compare&round=5")
        yield "The same sweep on the page", seconds(sweep), "s"


def overheads(product: Product) -> Figures:
    """The page against plain Python, in this process, on seeds that neither has seen."""
    rates = (0.03, 0.1, 0.3, 0.5, 1)
    grid = f"view=compare&sweep=depth&sweep2=learning_rate&values2={','.join(map(str, rates))}&runs=20"
    cells = [
        Settings(depth=depth, learning_rate=rate, runs=20) for depth in SWEEPS["depth"] for rate in rates
    ]
    for what, query, name, settings in [
        ("A grid of 30 on credit", grid, "credit", cells),
        ("All 100 runs of musk", "dataset=musk", "musk", [Settings()]),
    ]:
        run(name, Settings(runs=1), cache=False)
        with product.tab() as page:
            product.open(page, f"{query}&seed=200&round=5")
            page.evaluate("document.getElementById('more').open = true")
            page.fill("#seed", "201")
            page.evaluate(WATCH_STATUS)
            page.keyboard.press("Enter")
            shown = page.evaluate("window.change")
        began = time.perf_counter()
        for each in settings:
            run(name, replace(each, seed=201), cache=False)
        plain = time.perf_counter() - began
        yield f"{what}, on the page", shown, "s"
        yield "That, over a Python loop of `run`", shown / plain, "times"


def scikit_learn(product: Product) -> Figures:
    words = ("run", "credit", "--learner", "sklearn", "--jobs", 1, "--no-cache")
    yield "All 100 runs of credit by scikit-learn, on one core", product.command(*words), "s"


def precompute(product: Product) -> Figures:
    yield (
        "`lmc-dash precompute`, from an empty cache",
        product.command("precompute", home=product.home / "new"),
        "s",
    )


def site(product: Product) -> Figures:
    folder = product.home / "site"
    yield (
        "`lmc-dash publish`, from an empty cache",
        product.command("publish", folder, home=product.home / "empty"),
        "s",
    )
    yield "The default site", sum(path.stat().st_size for path in folder.rglob("*.*")) / 1e6, "MB"
    with product.tab() as page:
        sizes: list[int] = []
        page.on(
            "response",
            lambda response: response.url.startswith("file:") and sizes.append(len(response.body())),
        )
        page.goto((folder / "index.html").as_uri())
        page.wait_for_selector("#status[data-state=done]")
        page.wait_for_load_state("networkidle")
    yield "Its first picture, uncompressed", sum(sizes) / 1e6, "MB"


COMPARED = (visits, controls, dragging, playback, lessons, exports, tables, commands)
PARTS = {part.__name__: part for part in (*COMPARED, overheads, scikit_learn, precompute, site)}


def start(stack: ExitStack, checkout: Path, browser: Browser) -> Product:
    """With its kernels compiled, and the default view in its cache."""
    home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    server = stack.enter_context(served(checkout, home))
    product = Product(checkout, home, browser, server.url)
    with product.tab() as page:
        product.open(page, "round=5")
    return product


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {unknown.pop()}")
    checkouts = [ROOT, *([options.beside.resolve()] if options.beside else [])]
    print(
        "| What | Here | Beside it | Ratio |\n|---|---|---|---|"
        if options.beside
        else "| What | Here |\n|---|---|"
    )
    with sync_playwright() as playwright, ExitStack() as stack:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        products = [start(stack, checkout, browser) for checkout in checkouts]
        for name in options.parts or PARTS:
            measured = products if PARTS[name] in COMPARED else products[:1]
            for figures in zip(*map(PARTS[name], measured), strict=True):
                (what, here, _), *other = figures
                cells = [f"{value:.3g} {unit}".strip() for _, value, unit in figures]
                cells += [f"{here / value:.2f}x" for _, value, _ in other if value]
                print(f"| {what} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
