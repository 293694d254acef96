"""The player, in exported pages: they have the dashboard's markup and scripts, and need no server."""

import re

import pytest
from playwright.sync_api import expect

from lmc_dash import Settings, components, run
from lmc_dash.components import document
from lmc_dash.figures.picture import picture

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def server():
    return type("NoServer", (), {"url": "file:"})


@pytest.fixture(scope="module")
def credit():
    return run("credit", Settings(runs=3), cache=False)


@pytest.fixture
def opened(new_tab, tmp_path):
    def open_page(drawn, round=5, **options):
        (tmp_path / "page.html").write_text(components.standalone(drawn, "test", round=round), "utf-8")
        tab = new_tab(**options)
        tab.page.goto((tmp_path / "page.html").as_uri())
        expect(tab(".panel .js-plotly-plot")).to_have_count(len(drawn["panels"]))
        expect(tab("#histogram-round")).not_to_be_empty()
        return tab

    return open_page


def swipe(tab, selector, across, down):
    tab(selector).scroll_into_view_if_needed()
    box = tab(selector).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    device = tab.page.context.new_cdp_session(tab.page)
    for step in range(11):
        finger = {"x": x + across * step / 10, "y": y + down * step / 10}
        kind = "touchMove" if step else "touchStart"
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    tab.page.wait_for_timeout(150)  # a finger that rests before it lifts does not fling the page
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.mark.parametrize("button", ["#forward", "[data-mark=train_min]"])
def test_space_plays_after_a_click(opened, credit, button):
    tab = opened(picture(credit))
    tab("#speed").select_option("0.25")
    tab(button).click()
    tab.page.keyboard.press("Space")
    expect(tab("#play")).to_have_attribute("aria-label", "Pause")


def test_space_presses_a_button_that_the_keyboard_reached(opened, credit):
    tab = opened(picture(credit))
    tab("#back").click()
    for key in ("Tab", "Tab", "Space"):
        tab.page.keyboard.press(key)
    expect(tab("#round")).to_have_text("5")
    expect(tab("#play")).to_have_attribute("aria-label", "Play")


def test_dragging_on_a_curve_scrubs(opened, credit):
    tab = opened(picture(credit))
    box, mouse = tab("#errors-panel .over").bounding_box(), tab.page.mouse
    mouse.move(box["x"] + 2, box["y"] + 20)
    mouse.down()
    expect(tab("#round")).to_have_text("1")
    mouse.move(box["x"] + box["width"] * 0.495, box["y"] + 30, steps=4)
    expect(tab("#round")).to_have_text("10")
    mouse.up()
    mouse.move(box["x"] + box["width"] - 2, box["y"] + 30)
    expect(tab("#round")).to_have_text("10")


def test_a_finger_scrolls_from_anywhere_and_scrubs_only_sideways(opened, credit):
    tab = opened(picture(credit), **PHONE)
    for start in ("#plane", "[data-mark=lmc]", "#scrubber", "#errors"):
        tab(start).scroll_into_view_if_needed()
        before = tab.page.evaluate("scrollY")
        swipe(tab, start, 3, -60)
        tab.page.wait_for_function("before => scrollY > before", arg=before)
        expect(tab("#round")).to_have_text("5")
        expect(tab("#tip")).to_be_hidden()
    swipe(tab, "#errors", 160, 2)
    expect(tab("#round")).to_have_text("100")


def test_a_tapped_mark_is_explained_clear_of_the_player(opened, credit):
    tab = opened(picture(credit), **PHONE)
    tab("[data-mark=first_model]").tap()
    expect(tab("#round")).to_have_text("1")
    expect(tab("#tip")).to_have_text(tab("[data-mark=first_model]").get_attribute("data-tip"))
    tip = tab("#tip").bounding_box()
    assert tip["y"] + tip["height"] < tab(".player").bounding_box()["y"]
    tab("#forward").tap()
    expect(tab("#tip")).to_be_hidden()


def test_nothing_jumps_or_is_cut_at_any_size(opened):
    tab = opened(picture(run("credit", Settings(runs=2, depth=1, rounds=1000), cache=False)))
    boxes = """() => ["#plane", "#scrubber", "#play", "#speed", "#show-numbers"]
        .map((each) => JSON.stringify(document.querySelector(each).getBoundingClientRect()))"""
    is_whole = "(node) => node.scrollWidth <= node.clientWidth && node.scrollHeight <= node.clientHeight + 2"
    for width, height in [(360, 720), (375, 667), (1100, 768), (1280, 720), (1366, 650)]:
        tab.page.set_viewport_size({"width": width, "height": height})
        tab.page.wait_for_function("plane.firstChild.layout.width == plane.clientWidth")
        places = []
        for key in ("Home", "Shift+ArrowRight", "End"):
            tab.page.keyboard.press(key)
            places.append(tab.page.evaluate(boxes))
            assert tab("#headline").evaluate(is_whole)
        assert places[0] == places[1] == places[2]
        assert tab.page.evaluate("document.documentElement.scrollWidth") == width
        for verdict in tab("#tally .verdict").all() if width > 1060 else []:
            expect(verdict).to_be_in_viewport(ratio=1)


def test_the_table_has_every_round(opened, credit):
    tab = opened(picture(credit))
    tab("#show-numbers").click()
    expect(tab("#numbers tbody tr")).to_have_count(100)
    row = credit.to_frame().iloc[11]
    expect(tab("#numbers tbody tr").nth(11)).to_contain_text(f"12{row['ifx']:.4f}{row['ify']:.4f}")


def test_many_classes_and_held_out_rows_are_played(opened):
    tab = opened(picture(run("spiral", Settings(runs=4, rounds=30, held_out=True), cache=False)), round=1)
    expect(tab("#plane .head")).to_have_count(3)  # training rows, test rows and chance
    expect(tab("#disagreement-round")).to_have_text("round 1")
    drawn = "[...document.querySelectorAll('canvas')].map((each) => each.toDataURL())"
    first = tab.page.evaluate(drawn)
    tab.page.keyboard.press("End")
    assert [a != b for a, b in zip(first, tab.page.evaluate(drawn), strict=True)] == [True, True]

    tab = opened(picture(run("iris", Settings(runs=2, rounds=30), cache=False)), round=30)
    for bars in tab("#histogram-panel .over path").all():
        expect(bars).to_have_attribute("d", re.compile("^M"))


def test_two_players_in_one_document_keep_apart_and_a_third_follows(new_tab, credit, tmp_path):
    names = ["a-", "b-", "c-"]
    contents = [document.static(components.content(picture(credit), prefix=name)) for name in names]
    script = f"""import {{ staticHost }} from "player/static.js"; import {{ Player }} from "player/player.js";
        const [a, b, c] = document.querySelectorAll(".results"), contents = {document.script_json(contents)};
        const first = new Player(a, staticHost);
        const players = [first, new Player(b, staticHost), new Player(c, staticHost, first.cursor)];
        players.forEach((player, at) => player.show(contents[at]));"""
    head = document.styles(document.inline) + document.import_map("player/static.js")
    body = components.render([components.results(name) for name in names])
    body += (
        f'<script src="{document.inline(document.PLOTLY)}"></script><script type="module">{script}</script>'
    )
    (tmp_path / "three.html").write_text(document.document("", head, body, ""), "utf-8")
    tab = new_tab(viewport={"width": 1000, "height": 800})
    tab.page.goto((tmp_path / "three.html").as_uri())
    expect(tab(".head")).to_have_count(3)
    tab("#a-forward").click()
    tab("#b-last").click()
    tab.page.keyboard.press("ArrowLeft")
    expect(tab(".round")).to_have_text(["2", "99", "2"])
