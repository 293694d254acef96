"""Remakes the README's pictures: the product's own GIF export, and two screenshots."""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.serving import ROOT, Server


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Server(home) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        for name, query in (("inside", "view=inside&round=7"), ("dashboard", "show=runs&round=8")):
            page.goto(f"{server.url}/?{query}")
            page.wait_for_selector("#status[data-state=done]")
            page.screenshot(path=ROOT / "docs" / f"{name}.png")
        page.click("#export")
        with page.expect_download(timeout=120_000) as download:
            page.click("[data-export=gif]")
        download.value.save_as(ROOT / "docs" / "credit.gif")


if __name__ == "__main__":
    main()
