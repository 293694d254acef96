"""The Inside view and its drawing tools, as a user meets them."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from lmc_dash import Settings, load, publishing, run
from lmc_dash.data import drawing
from lmc_dash.data.drawing import Point
from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.inside import inside
from lmc_dash.lessons import load_lessons

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}
CORNERS = [Point(20 + 150 * (n // 4), 20 + 40 * (n % 4), n // 4) for n in range(8)]
DRAWN = f"view=inside&dataset={drawing.name_of(CORNERS)}"


def exact(round, data="moons", of=None, **settings):
    return inside(Experiment(load(data), Settings(**{"depth": 2, "rounds": 50} | settings)), round, of)


def number(words):
    return float(words.replace("−", "-"))


def leaves(tab):
    return [number(each) for each in tab("#diagram [data-kind=leaf] text:first-of-type").all_text_contents()]


def pixels(tab, name):
    return tab(f"#{name}-map").evaluate("canvas => canvas.toDataURL()")


def spot(tab, across, up, name="after"):
    """Where a place of the drawing, from 0 to 200, is on screen."""
    return tab(f"#{name}-map").evaluate(
        """async (canvas, [across, up]) => {
          const script = (name) => import(new URL(`assets/inside/${name}.js`, location.href));
          const [maps, sheet] = await Promise.all([script("maps"), script("sheet")]);
          const { left, top, width, height } = canvas.getBoundingClientRect();
          const box = maps.boxOf(maps.proportioned({ width, height, unit: sheet.styleAt(canvas).unit }));
          const [x, y] = maps.within(box, across / 200, up / 200);
          return [left + x, top + y];
        }""",
        [across, up],
    )


def points(tab):
    address = tab.wait().address
    return drawing.points_of(address["draw"] if drawing.is_drawing(address["draw"]) else address["dataset"])


def drag(tab, start, end):
    tab.page.mouse.move(*spot(tab, *start))
    tab.page.mouse.down()
    tab.page.mouse.move(*spot(tab, *end), steps=4)
    tab.page.mouse.up()


def test_it_opens_on_an_example_and_steps_with_no_request(tab):
    tab.page.goto(tab.url)
    expect(tab("#plane .scatterlayer .trace").first).to_be_attached()
    assert not [url for url in tab.requests if "inside" in url]
    tab("#to-inside").click()
    expect(tab("#inside-headline")).to_contain_text("Round")
    assert (tab.wait().address["dataset"], tab.address["depth"]) == ("moons", "2")
    tab("#first").click()
    asked = len(tab.requests)
    for _ in range(6):
        tab.page.keyboard.press("ArrowRight")
    expect(tab("#inside-headline")).to_contain_text("Round 7:")
    seen = exact(7)
    assert sorted(leaves(tab)) == pytest.approx(sorted(seen.tree.step.dropna()), abs=0.005)
    expect(tab("#diagram [data-node='0']")).to_have_text(f"{seen.tree.question[0]}?")
    assert number(tab("#total-weight").inner_text()) == pytest.approx(seen.total_weight, 0.005)
    assert len(tab.requests) == asked
    for part in ("#before-map", "#diagram", "#heaviest", "#plane", "#play"):
        expect(tab(part)).to_be_in_viewport(ratio=1)

    tab("#to-explore").click()
    expect(tab.wait()("#claims")).to_be_visible()
    tab.page.go_back()
    expect(tab.wait()("#diagram [data-kind=leaf]").first).to_be_visible()


def test_a_leaf_lights_its_region_and_a_row_lights_its_path(tab):
    tab.open("view=inside&round=7")
    calm = pixels(tab, "before")
    tab("#diagram [data-kind=leaf]").first.hover()
    expect(tab("#diagram .lit")).to_have_count(1)
    assert pixels(tab, "before") != calm
    tab.page.mouse.move(*spot(tab, 190, 190, "tree"))
    expect(tab("#diagram [data-kind=leaf]").last).to_have_class(re.compile("lit"))

    rows = exact(7).rows
    heaviest = rows.loc[rows.weight.idxmax()]
    tab("#heaviest button").first.click()
    expect(tab("#row-title")).to_contain_text(f"Row {heaviest.row},")
    assert (tab.wait().address["row"], tab.address["round"]) == (str(heaviest.row), "7")
    lit = tab("#diagram .on-path[data-kind=leaf] text").first.text_content()
    shown = [number(lit), number(tab("#after-value").inner_text())]
    assert shown == pytest.approx([heaviest.step, heaviest.after], abs=0.005)

    X = load("moons").X
    lowest = int(X[:, 1].argmin())
    tab.page.mouse.click(*spot(tab, *(200 * (X[lowest] - X.min(axis=0)) / np.ptp(X, axis=0)).tolist()))
    expect(tab("#row-title")).to_contain_text(f"ow {lowest},")
    tab.wait().page.reload()
    expect(tab.wait()("#row-title")).to_contain_text(f"ow {lowest},")


def test_a_deep_tree_opens_down_to_a_rows_leaf_in_a_late_round(tab):
    settings = {"depth": 12, "rounds": 300, "label_noise": 0.3}
    tab.open("view=inside&dataset=gaussians&depth=12&rounds=300&label_noise=0.3&row=5&round=251")
    for round in (251, 2):
        if round == 2:
            tab("#first").click()
            tab("#forward").click()
        expect(tab("#inside-headline")).to_contain_text(f"Round {round}:")
        while (closed := tab("#diagram .on-path[data-kind=closed]")).count():
            above = tab("#diagram").inner_html()
            closed.press("Enter")
            tab.page.wait_for_function(
                "above => document.querySelector('#diagram').innerHTML != above", arg=above
            )
        lit = tab("#diagram .on-path[data-kind=leaf] text").first.text_content()
        assert number(lit) == pytest.approx(exact(round, "gaussians", **settings).rows.step[5], abs=0.005)
    while tab("#tree-up").is_visible():
        tab("#tree-up").click()
    expect(tab("#diagram [data-node='0']")).to_be_visible()


def test_with_many_classes_the_user_picks_whose_tree(tab):
    name = load("iris").classes[2]
    tab.open("view=inside&dataset=iris&round=2").choose("class", name).wait()
    expect(tab("#inside-sentence")).to_contain_text(name)
    assert sorted(leaves(tab)) == pytest.approx(sorted(exact(2, "iris", name).tree.step.dropna()), abs=0.005)
    expect(tab.choose("dataset", "Wine").wait()("#notice")).to_be_hidden()


def test_a_learner_without_trees_shows_what_it_has(tab):
    tab.open("view=inside&learner=network&rounds=5&round=3")
    expect(tab("#inside-headline")).to_contain_text("Epoch 3")
    expect(tab("#diagram-hint")).to_contain_text("no trees")
    expect(tab("#total-weight")).to_be_hidden()
    assert pixels(tab, "before") != pixels(tab, "after")


def test_drawing_with_a_mouse(tab):
    tab.open("view=inside&round=9")("#draw").click()
    expect(tab("#inside-sentence")).to_contain_text("2 orange points and 2 blue points")
    area = tab.wait()("#after-map").bounding_box()
    drag(tab, (30, 30), (30, 170))
    orange = points(tab)
    assert len(orange) > 20
    assert all(each.label == 0 and abs(each.across - 30) <= 9 for each in orange)
    tab("#pad").get_by_role("button", name="Blue").click()
    tab.page.mouse.click(*spot(tab, 150, 100))
    assert points(tab) == [*orange, Point(150, 100, 1)]
    expect(tab("#inside-sentence")).to_contain_text("1 more blue point")

    drag(tab, (170, 30), (170, 170))
    both = points(tab)
    expect(tab("#inside-headline")).to_contain_text("Round 9:")
    expect(tab("#diagram [data-node='0']")).to_contain_text("across <")
    assert tab("#after-map").bounding_box() == area
    alone = run(tab.address["dataset"], Settings(depth=2, rounds=50, runs=1), cache=False)
    assert tab.drawn() == pytest.approx(alone.trajectories.mean["ifx"].tolist(), abs=1e-4)

    tab("[data-tool=flip]").click()
    tab.page.mouse.click(*spot(tab, 151, 101))
    assert set(points(tab)) ^ set(both) == {Point(150, 100, 1), Point(150, 100, 0, True)}
    expect(tab(".dot-key")).to_contain_text("flipped")
    tab("[data-tool=erase]").click()
    drag(tab, (30, 10), (30, 100))
    assert min(each.up for each in points(tab) if each.across < 100) > 100
    tab("#undo").click()
    tab.page.keyboard.press("Control+z")
    assert points(tab) == both
    tab.page.reload()
    assert points(tab) == both
    tab("#done-drawing").click()
    expect(tab("#heaviest")).to_be_visible()


def test_drawing_with_a_finger(new_tab):
    tab = new_tab(**PHONE).open(f"{DRAWN}&draw=1")
    touch = tab.page.context.new_cdp_session(tab.page)
    tab("#after-map").scroll_into_view_if_needed()
    scrolled = tab.page.evaluate("scrollY")
    for kind, up in [("Start", 30), ("Move", 70), ("Move", 120), ("Move", 170), ("End", None)]:
        at = [dict(zip("xy", spot(tab, 80, up), strict=True))] if up else []
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": at})
    painted = points(tab)[len(CORNERS) :]
    assert np.ptp([each.up for each in painted]) > 110
    assert tab.page.evaluate("scrollY") == scrolled
    tab("[data-tool='1']").tap()
    tab.page.touchscreen.tap(*spot(tab, 120, 100))
    assert points(tab)[-1] == pytest.approx(Point(120, 100, 1), abs=1)
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 390


def test_drawing_with_the_keyboard_from_a_bundled_set(tab):
    tab.open("view=inside&draw=1&round=4")("#start-from").select_option("circles")
    start = points(tab)
    assert start == drawing.traced(load("circles"))
    tab("#done-drawing").focus()
    while not tab("#after-map:focus").count():
        tab.page.keyboard.press("Tab")
    for key in ("Shift+ArrowRight", "ArrowUp", "Enter"):
        tab.page.keyboard.press(key)
    assert points(tab)[-1] == Point(120, 102, 0)
    expect(tab("#round")).to_have_text("4")


def test_a_drawing_can_be_pinned_and_compared(tab):
    tab.open(f"{DRAWN}&runs=2")("#pin").click()
    tab.wait().choose("dataset", "Moons").wait()("#pin").click()
    tab.wait()("#to-compare").click()
    expect(tab.wait()("#comparison tbody th")).to_contain_text(["drawing", "moons"])


def test_the_exports_show_this_view(tab, new_tab, tmp_path):
    tab.open("view=inside&rounds=4&round=3")
    headline, steps = tab("#inside-headline").inner_text(), leaves(tab)
    offline = new_tab()
    offline.page.goto(tab.export("html", tmp_path).as_uri())
    expect(offline("#inside-headline")).to_have_text(headline)
    assert leaves(offline) == steps
    offline("#forward").click()
    expect(offline("#inside-headline")).to_contain_text("Round 4:")

    gif = Image.open(io.BytesIO(tab.export("gif", tmp_path).read_bytes()))
    first = gif.convert("RGB")
    gif.seek(gif.n_frames - 1)
    changed = (np.array(first) != np.array(gif.convert("RGB"))).any(axis=2)
    assert gif.n_frames >= 4
    assert all(third.mean() > 0.3 for third in np.array_split(changed[110:370], 3, axis=1))


@pytest.mark.parametrize(
    ("mode", "size"), [("present=1", (1024, 768)), ("embed=1&controls=depth", (760, 600))]
)
def test_presented_or_embedded_it_fits_its_window(new_tab, mode, size):
    tab = new_tab(viewport=dict(zip(("width", "height"), size, strict=True))).open(
        f"view=inside&round=7&{mode}"
    )
    for part in ("#inside-headline", "#before-map", "#after-map", "#diagram", "#play"):
        expect(tab(part)).to_be_in_viewport(ratio=1)
    assert len(leaves(tab)) == 4


def test_a_student_flips_a_label_without_leaving_the_lesson(tab):
    tab.open("lesson=one-wrong-label&step=2").page.mouse.click(*spot(tab, 47, 74))
    assert Point(47, 74, 1, True) in points(tab)
    expect(tab("#inside-sentence")).to_contain_text("on 3 of 44 test rows")
    expect(tab("#lesson-text")).to_contain_text("flip its label")


def test_a_published_site_plays_its_lessons_from_a_disk(new_tab, tmp_path, monkeypatch):
    ours = {name: load_lessons()[name] for name in ("what-is-boosting", "one-wrong-label")}
    monkeypatch.setattr(publishing, "checked_lessons", lambda *given: ours)
    publishing.publish(tmp_path / "site", {"dataset": ["heart"], "depth": [6], "rounds": [10], "bins": [100]})
    tab, index = new_tab("file:", reduced_motion="reduce"), (tmp_path / "site" / "index.html").as_uri()
    tab.page.goto(f"{index}?lesson=what-is-boosting&step=3")
    expect(tab("#diagram [data-node='0']")).to_have_text("up < 32?")
    tab("#lesson-choices a").nth(1).click()
    expect(tab("#diagram [data-node='0']")).to_have_text("up < 75?")
    tab.page.goto(f"{index}?lesson=one-wrong-label&step=2")
    expect(tab("#inside-headline")).to_contain_text("Round 30:")
    expect(tab("#pad")).to_be_hidden()
    tab("#lesson-next").click()
    expect(tab("#row-title")).to_have_text("Row 29, flipped to blue")
