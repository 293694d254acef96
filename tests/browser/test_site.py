"""A published site, and a notebook's cells."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from lmc_dash import Settings, dashboard, publishing, run, sweep
from lmc_dash.web.lesson_check import checked_lessons

GRID = {"dataset": ["heart", "moons"], "depth": [2, 6], "rounds": [10, 30], "bins": [4, 100], "runs": [3]}
LESSON = """
title = "Ours <b>alone</b>"
summary = "A lecturer's own."

[[steps]]
link = "dataset=heart&runs=3&rounds=30&round=1"
text = "One tree."
question = "Where next?"
choices = ["Up", "Down"]
answer = 1
then = "round=3"
reveal = "It learns the labels."

[[steps]]
link = "dataset=heart&runs=3&rounds=30&view=compare&values=1 2&round=30"
text = "Two depths."
"""


@pytest.fixture
def server():
    return type("NoServer", (), {"url": "file:"})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With one lesson, a lecturer's own. test_teaching.py plays the bundled ones."""
    root = tmp_path_factory.mktemp("course")
    (root / "ours.toml").write_text(LESSON, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(publishing, "checked_lessons", lambda *given: {"ours": checked_lessons(*given)["ours"]})
        publishing.publish(root / "week 3", GRID, lessons=root)
    return root / "week 3"


@pytest.fixture
def visit(new_tab, folder):
    def open_site(query="", **options):
        tab = new_tab(offline=True, **options)
        tab.page.goto(f"{(folder / 'index.html').as_uri()}?{query}")
        return tab.wait()

    return open_site


def path_of(name, **settings):
    return pytest.approx(run(name, Settings(runs=3, **settings)).to_dict()["mean"]["ifx"], abs=1e-5)


def test_it_plays_from_a_disk_and_each_control_moves(visit):
    tab = visit()
    expect(tab("#round")).to_have_text("10")
    files = {Path(url2pathname(urlsplit(url).path)) for url in tab.requests if url.startswith("file:")}
    assert sum(file.stat().st_size for file in files) < 2_000_000
    assert tab.drawn() == path_of("heart", rounds=10)
    expect(tab("#depth a")).to_have_text(["2", "6"])
    tab("#dataset").select_option("moons")
    for name, value in [("depth", "2"), ("rounds", "30"), ("bins", "4")]:
        tab.wait()(f"#{name}").get_by_text(value, exact=True).click()
    assert tab.wait().drawn() == path_of("moons", depth=2, rounds=30, bins=4)
    expect(tab("#bins [aria-current=true]")).to_be_focused()
    tab.page.go_back()
    expect(tab("#bins [aria-current=true]")).to_have_text("100")
    assert tab.wait().drawn() == path_of("moons", depth=2, rounds=30)
    assert Axe().run(tab.page, options={"preload": False}).violations_count == 0


def test_play_is_on_a_phones_first_screen(visit):
    expect(visit("round=3", viewport={"width": 390, "height": 720})("#play")).to_be_in_viewport(ratio=1)


def test_a_link_that_was_not_computed_says_so(visit):
    tab = visit("dataset=moons&depth=9&round=4")
    expect(tab("[role=alert]")).to_contain_text("does not have depth=9")
    expect(tab("#round")).to_have_text("4")
    assert tab.drawn() == path_of("moons", rounds=10)


def test_a_lecturers_lesson_is_played_and_every_tab_opens(visit):
    tab = visit()
    tab("#to-lessons").click()
    tab.page.get_by_text("Ours <b>alone</b>").click()
    tab.wait()("#lesson-choices").get_by_text("Up").click()
    expect(tab("#lesson")).to_contain_text("It learns the labels.")
    expect(tab("#round")).to_have_text("3")
    tab.page.keyboard.press("PageDown")
    expect(tab("#lesson")).to_contain_text("Two depths.")
    tab("#to-compare").click()
    tab("#comparison").get_by_text("depth 2").click()
    expect(tab("#depth [aria-current=true]")).to_have_text("2")
    expect(tab("#notice")).to_be_hidden()
    tab("#to-inside").click()
    tab.wait()("#depth").get_by_text("1").click()
    tab.wait()("#dataset").select_option("heart")
    expect(tab.wait()("#inside")).to_be_attached()
    assert (tab.address["depth"], tab("#notice").is_hidden()) == ("1", True)
    tab("#to-method").click()
    expect(tab("math").first).to_be_visible()


def test_pictures_are_exported_and_the_keys_present(visit, tmp_path):
    tab = visit("round=3")
    assert "Round 3 of 10" in tab.export("svg", tmp_path).read_text("utf-8")
    tab("#export").click()
    tab("#show-code").click()
    expect(tab("#code-iframe")).to_contain_text(re.compile(r'src="https://[A-Z-]+/index.html\?.*round=3"'))
    for key in ("Escape", "p", "ArrowDown"):
        tab.page.keyboard.press(key)
    expect(tab("#presenting-caption")).to_contain_text("depth 2")
    expect(tab("#app")).to_contain_class("present")


def test_its_snippets_work_under_a_sub_path(new_tab, folder):
    files = partial(SimpleHTTPRequestHandler, directory=folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            tab = new_tab(f"http://127.0.0.1:{host.server_port}/week%203/")
            tab.page.goto(f"{tab.url}about.html")
            expect(tab("pre").first).to_contain_text(tab.url)
            explore, *_, lesson = tab("pre").all_text_contents()
            tab.page.set_content(explore + lesson)
            first, second = (tab("iframe").nth(place).content_frame for place in (0, 1))
            expect(second.locator("#lesson")).to_contain_text("Where next?")
            expect(first.locator("#dataset")).to_be_hidden()
            first.locator("#rounds").get_by_text("30").click()
            expect(first.locator("#last-round")).to_have_text("30")
            expect(first.locator("#play")).to_be_in_viewport()
        finally:
            host.shutdown()


def test_a_notebooks_cells_play_offline_and_apart(new_tab):
    settings = Settings(runs=3, rounds=8)
    cells = [run("heart", settings), sweep("heart", "depth", [1, 2], settings)]
    tab = new_tab(offline=True, viewport={"width": 900, "height": 1500})
    tab.page.set_content("".join(each._repr_html_() for each in cells))
    result, compared = (tab("iframe").nth(place).content_frame for place in (0, 1))
    for frame in (result, compared):
        expect(frame.locator("#round")).to_have_text("8")
    expect(result.locator("#claims li").last).to_be_in_viewport(ratio=1)
    expect(compared.locator("#comparison tbody tr")).to_have_count(2)
    compared.locator("#first").click()
    tab.page.keyboard.press("ArrowRight")
    expect(compared.locator("#round")).to_have_text("2")
    expect(result.locator("#round")).to_have_text("8")


def test_the_live_dashboard_opens_on_a_data_frame(new_tab):
    frame = pd.DataFrame({"kind": ["a", "b", "b"] * 20, "size": [n * 7 % 11 for n in range(60)], "age": 1.5})
    settings = Settings(runs=2, rounds=5)
    live = dashboard(frame, settings, target="kind")
    try:
        tab = new_tab(re.sub(r"\?.*", "", live.url))
        tab.page.goto(live.url)
        right = run(frame, settings, target="kind").to_dict()["mean"]["ifx"]
        assert tab.wait().drawn() == pytest.approx(right, abs=1e-5)
        tab.page.goto("about:blank")
    finally:
        live.stop()
