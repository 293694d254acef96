"""How long the Inside view keeps its user waiting, in Chromium against a real server.

    python benchmarks/inside.py

Each figure is a median, timed in the page up to the frame that shows the result.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

sys.path.insert(0, str(Path(__file__).parent.parent))
from lmc_dash import load
from lmc_dash.data import drawing
from tests.serving import Server

DONE = "#status[data-state=done]"
MUSK = "dataset=musk&depth=6&rounds=100&runs=1"
# From an event until the page has been busy and is done again.
TIME_FROM = """name => {
  const status = document.querySelector("#status");
  window.waited = new Promise((resolve) => addEventListener(name, ({ timeStamp }) => {
    const observer = new MutationObserver(() => {
      if (status.dataset.state !== "done") return;
      observer.disconnect();
      requestAnimationFrame(() => resolve((performance.now() - timeStamp) / 1000));
    });
    observer.observe(status, { attributeFilter: ["data-state"] });
  }, { once: true, capture: true }));
}"""
STEPS = """async () => {
  const times = [];
  document.querySelector("#first").click();
  for (let round = 2; round <= 100; round++) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    document.querySelector("#forward").click();
    await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
    if (!document.querySelector("#inside-headline").textContent.includes(` ${round}:`)) throw Error(round);
    times.push((performance.now() - start) / 1000);
  }
  return times;
}"""


def visit(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_selector(DONE, timeout=120_000)
    page.keyboard.press("End")


def strokes(page: Page, url: str) -> list[float]:
    visit(page, f"{url}/?view=inside&draw=1&dataset={drawing.name_of(drawing.traced(load('moons')))}")
    box, times = page.locator("#after-map").bounding_box(), []
    assert box
    for stroke in range(9):
        page.evaluate(TIME_FROM, "pointerup")
        page.mouse.move(box["x"] + 80 + 30 * stroke, box["y"] + 40)
        page.mouse.down()
        page.mouse.move(box["x"] + 80 + 30 * stroke, box["y"] + 60)
        page.mouse.up()
        times.append(page.evaluate("waited"))
    return times


def openings(page: Page, url: str) -> list[float]:
    """Each has a seed of its own, so its run is cached and its frames are not."""
    times = []
    for seed in range(5):
        visit(page, f"{url}/?{MUSK}&seed={seed}")
        page.evaluate(TIME_FROM, "click")
        page.click("#to-inside")
        times.append(page.evaluate("waited"))
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Server(Path(home)) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        figures = {"From a stroke's end to the new picture, at 300 points": strokes(page, server.url)}
        figures["Opening musk from Explore, with its run cached"] = openings(page, server.url)
        figures["A step through musk's first 100 rounds"] = page.evaluate(STEPS)
        visit(page, f"{server.url}/?view=inside&rounds=100")
        figures["A step through the first 100 rounds of moons"] = page.evaluate(STEPS)
    for name, times in figures.items():
        print(f"{name}: {median(times):.3f} s (longest {max(times):.3f} s)")


if __name__ == "__main__":
    main()
