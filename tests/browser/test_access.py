"""The page by keyboard, by touch and to a screen reader."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}


def swipe(tab, part, across=0, down=0):
    """Gives how far the part has moved up the screen."""
    tab(part).evaluate("part => part.scrollIntoView({block: 'center'})")
    box, touch = tab(part).bounding_box(), tab.page.context.new_cdp_session(tab.page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for step in range(11):
        points = [{"x": x + across * step / 10, "y": y + down * step / 10}]
        touch.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points}
        )
        tab.page.wait_for_timeout(16)
    tab.page.wait_for_timeout(150)  # a finger that rests before it lifts does not fling the page
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    return box["y"] - tab(part).bounding_box()["y"]


def test_a_finger_scrolls_from_anywhere_and_slides_sideways(new_tab):
    tab = new_tab(**PHONE).open("runs=3&round=5")
    before = tab.address
    for part in ("#rounds-slider", "#depth-slider [role=slider]", "#errors", "#legend", "#scrubber"):
        assert swipe(tab, part, across=25, down=-120) > 50, part
    assert tab.wait().address == before
    expect(tab("#tip")).to_be_hidden()
    assert swipe(tab, "#depth-slider [role=slider]", across=-150) == pytest.approx(0, abs=1)
    expect(tab("#depth")).to_have_value("1")


def test_a_phone_gets_one_column(new_tab):
    tab = new_tab(**PHONE)
    for query in ("runs=3", "view=compare&runs=3"):
        assert tab.open(query).page.evaluate("document.documentElement.scrollWidth") == 375
        assert tab("#plane").bounding_box()["width"] > 330


def test_reduced_motion_does_not_play_and_the_table_has_the_numbers(new_tab):
    tab = new_tab(reduced_motion="reduce").open("runs=5&rounds=30")
    expect(tab("#play")).to_have_attribute("aria-label", "Play")
    assert tab("#round").inner_text() == "30"
    tab("#show-numbers").press("Enter")
    column = [float(cell) for cell in tab("#numbers tbody td:nth-child(2)").all_inner_texts()]
    assert column == pytest.approx(tab.drawn(), abs=6e-5)


def test_the_menus_work_by_keyboard(tab):
    tab.open("runs=2&round=2")("#upload").focus()
    for key in ("Tab", "Enter"):
        tab.page.keyboard.press(key)
    expect(tab(".dash-dropdown-option.selected input")).to_be_focused()
    for key in ("ArrowDown", "Enter"):
        tab.page.keyboard.press(key, delay=50)
    assert tab.wait().address["dataset"] != "credit"
    tab("#scale :checked").press("ArrowRight")
    assert tab.wait().address["scale"] == "range"
    expect(tab("#scale :checked")).to_be_focused()


def test_terms_are_explained_in_place_and_the_method_has_contents(tab):
    tab.open("runs=5")("[data-control=bins] .term").focus()
    expect(tab("#tip")).to_contain_text("equal steps")
    tab("#to-method").click()
    expect(tab("math[display=block] mfrac").first).to_be_visible()
    assert "$" not in tab("main").inner_text()
    tab(".contents a").last.click()
    expect(tab("main h2").last).to_be_in_viewport()
    for href in tab("main a[href]").evaluate_all("all => all.map(a => a.getAttribute('href'))"):
        assert href.startswith("http") or tab(f"[id='{href.removeprefix('#')}']").count() == 1, href


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_serious_fault(new_tab, theme):
    tab = new_tab(color_scheme=theme, reduced_motion="reduce")

    def check(*known):
        faults = Axe().run(tab.page).response["violations"]
        serious = [
            each for each in faults if each["impact"] in ("serious", "critical") and each["id"] not in known
        ]
        assert [(each["id"], [node["html"][:150] for node in each["nodes"]]) for each in serious] == []

    for query in (
        "dataset=gaussians&seed=1&runs=9&depth=0",
        "view=compare&runs=4",
        "lesson=two-phases",
        "present=1",
    ):
        tab.open(query)
        check()
    tab.open("runs=5")("#dataset").click()
    check("nested-interactive")  # an open dcc.Dropdown has a radio button inside each option
    tab.page.keyboard.press("Escape")
    tab("#upload").click()
    tab("#file").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": b"a,b\n1,x\n5,y\n2,x\n5,y\n"}
    )
    expect(tab("#use-data")).to_be_enabled()
    check()
    for path in ("lessons", "method"):
        tab.page.goto(f"{tab.url}/{path}")
        check()
