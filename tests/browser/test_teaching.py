"""A student's way through a lesson, a lecturer's clicker, and frames in course notes."""

import csv
import io
import re
import tomllib

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.serving import Server

PHONE, PROJECTOR = {"width": 390, "height": 720}, {"width": 1024, "height": 768}
# Only the fields that the first release had.
OWN = f'''
title = "Stumps & <b>boards</b>"
summary = "Trees that ask one question."

[[steps]]
link = "dataset=checkerboard&depth=1&runs=3&round=1"
look = "surface"
text = "Each tree can only paint a stripe."
question = "Will stripes add up to the board?"
choices = ["Yes", "No"]
answer = 2
then = "round=100"
reveal = "No sum of stripes is a checkerboard."

[[steps]]
link = "dataset=credit&runs=3&round=30"
look = "errors"
text = "Here is round 30."
question = "And later?"
choices = ["Much the same", "No error at all"]
answer = 1
then = "round=60"
reveal = "{"It stays much the same, for a long time. " * 40}The end."
'''


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "1-stumps.toml").write_text(OWN, "utf-8")
    (folder / "2-last.toml").write_text(OWN.replace("Stumps", "Last"), "utf-8")
    with Server(folder / "home", "--lessons", folder) as server:
        yield server.url


@pytest.fixture
def visitor(new_tab, course):
    return lambda **options: new_tab(course, **{"reduced_motion": "reduce"} | options)


def assert_accessible(tab):
    faults = Axe().run(tab.page).response["violations"]
    serious = [each for each in faults if each["impact"] in ("serious", "critical")]
    assert [(each["id"], [node["html"][:150] for node in each["nodes"]]) for each in serious] == []


def test_a_newcomer_is_shown_where_to_begin_until_they_have(visitor):
    tab = visitor(viewport=PHONE, has_touch=True).open()
    expect(tab("#begin")).to_be_in_viewport(ratio=1)
    tab("#begin").tap()
    expect(tab("#lesson-title")).to_have_text("What is boosting?")
    tab.wait().type("depth", 2)
    expect(tab("#lesson-return")).to_be_visible()
    expect(tab("#after-map")).to_be_visible()
    tab.open("runs=2")
    expect(tab("#begin")).to_be_hidden()


def test_a_student_comes_back_finishes_and_hands_in(visitor):
    tab = visitor(viewport=PHONE, has_touch=True).open("lesson=stumps")
    tab("#lesson-choices a").first.tap()
    expect(tab("#lesson-reveal")).to_have_text("Not this time. No sum of stripes is a checkerboard.")
    tab("#lesson-next").dblclick(delay=80)
    expect(tab.wait()("#lesson-text")).to_have_text("Here is round 30.")
    expect(tab("#lesson-reveal")).to_be_empty()
    tab("#lesson-back").tap()
    tab("#lesson-choices a").filter(has_text="No").tap()
    expect(tab("#lesson-reveal")).to_contain_text("Right.")
    expect(tab("#lesson-resume")).to_have_text("Go on from step 2")

    tab("#lesson-all").tap()
    expect(tab("[data-lesson=stumps] small")).to_have_text("At step 2 of 2")
    tab("#continue").tap()
    tab("#lesson-choices a").filter(has_text="Much the same").tap()
    tab("#lesson-answers").tap()
    tab("#student").fill("Zoë Ng")
    assert_accessible(tab)
    with tab.page.expect_download() as download:
        tab("#save-answers").tap()
    assert download.value.suggested_filename == "lmc-answers-stumps-Zoë-Ng.csv"
    rows = list(csv.reader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    who = ["Zoë Ng", "Stumps & <b>boards</b>"]
    assert [row[:-1] for row in rows] == [
        ["student", "lesson", "step", "question", "prediction", "right answer", "result"],
        [*who, "1", "Will stripes add up to the board?", "Yes", "No", "wrong"],
        [*who, "2", "And later?", "Much the same", "Much the same", "right"],
    ]

    tab.page.goto(f"{tab.url}/lessons")
    expect(tab("[data-lesson=stumps] small")).to_have_text("Finished · 1 of 2 right")
    expect(tab("#continue")).to_contain_text("Last")
    tab("#answers-all").tap()
    tab.page.once("dialog", lambda question: question.accept())
    tab("#forget").tap()
    expect(tab("[data-lesson=stumps] small")).to_have_text("2 steps")


def test_a_phone_swaps_its_one_chart_and_has_the_controls_below(visitor):
    tab = visitor(viewport=PHONE, has_touch=True).open("lesson=stumps")
    expect(tab("#plane")).to_be_hidden()
    tab("#lesson-swap").tap()
    expect(tab("#plane .main-svg").first).to_be_in_viewport(ratio=1)
    expect(tab("#surface")).to_be_hidden()
    tab("#lesson-next").tap()
    expect(tab("#surface")).to_be_in_viewport(ratio=1)
    tab.type("depth", 3)
    expect(tab("#lesson-return")).to_be_in_viewport(ratio=1)


def test_words_never_stand_beside_other_settings_or_rounds_unmarked(visitor):
    tab = visitor().open("lesson=stumps&answer=2")
    tab.page.keyboard.press("Home")
    tab.page.get_by_role("button", name="Back to round 100").click()
    expect(tab("#round")).to_have_text("100")
    tab.type("depth", 4)
    expect(tab("#lesson-left")).to_be_in_viewport(ratio=1)
    expect(tab("#lesson")).not_to_contain_text("Right.")
    tab("#lesson-return").click()
    expect(tab("#lesson-reveal")).to_contain_text("Right.")
    expect(tab("#depth")).to_have_value("1")


def test_nothing_gives_an_answer_away(visitor):
    tab = visitor().open("lesson=stumps&step=2&round=90")
    for key in ("", "End", "ArrowRight", "Shift+ArrowRight", *"2345"):
        if key:
            tab.page.keyboard.press(key)
        assert int(tab("#round").inner_text()) <= 30, key
    tab("#last").click()
    expect(tab("#round")).to_have_text("30")
    expect(tab("#toast")).to_contain_text("Predict first")
    for spoiler in ("[data-mark=lmc] small", "#aside", "#show-numbers", "#claims", "#plane [data-hindsight]"):
        expect(tab(spoiler).first).to_be_hidden()
    tab("#lesson-next").click()
    expect(tab("#round")).to_have_text("60")
    expect(tab("#plane [data-hindsight]").first).to_be_visible()


def test_a_revealed_answer_is_played_up_to_its_round(visitor):
    tab = visitor(reduced_motion="no-preference")
    rounds = tab.record("#round")
    tab.open("lesson=stumps&step=2").page.keyboard.press("PageDown")
    expect(tab("#round")).to_have_text("60")
    expect(tab("#play")).to_have_attribute("aria-label", "Play")
    assert rounds()[-1] == "60" and any(30 < int(each) < 60 for each in rounds())


def test_a_clicker_is_enough(visitor):
    tab = visitor(viewport=PROJECTOR).open("lesson=last&present=1")
    press = tab.page.keyboard.press

    def is_at(place):
        expect(tab.page).to_have_url(re.compile(f"present=1.*lesson={place}($|&round)"))
        tab.wait()

    press("F5")
    tab.page.wait_for_function("document.fullscreenElement")
    press("PageUp")
    is_at("stumps&step=2&answer=0")
    press("PageUp")
    is_at("stumps&step=2")
    press(".")
    expect(tab("html")).to_have_class(re.compile("blank"))
    press("PageDown")  # only ends the blank screen
    press("PageDown")
    is_at("stumps&step=2&answer=0")

    # A reveal that is too long for the screen is read to its end before the next step comes.
    unread = "words => words.scrollHeight - words.clientHeight - words.scrollTop"
    assert tab("#lesson-words").evaluate(unread) > 100
    while tab("#lesson-words").evaluate(unread) > 2:
        press("PageDown")
    for place in ("last&step=1", "last&step=1&answer=0", "last&step=2", "last&step=2&answer=0"):
        press("PageDown")
        is_at(place)
    for _ in range(12):
        press("PageDown")
    expect(tab("#toast")).to_have_text("That was the last step.")
    assert tab.page.evaluate("Boolean(document.fullscreenElement)")


def test_present_mode_by_keys_alone(visitor):
    tab = visitor(viewport=PROJECTOR).open("dataset=moons&runs=5&round=1")
    tab.page.keyboard.press("p")
    for hidden in ("#dataset", "#errors", "#claims", "#tabs"):
        expect(tab(hidden)).to_be_hidden()
    for shown in ("#plane", "#histogram", "#surface", "#play", "#presenting-caption"):
        expect(tab(shown)).to_be_in_viewport(ratio=1)
    tab.page.wait_for_function(
        "parseFloat(document.querySelector('#plane .xtick text').style.fontSize) >= 17"
    )
    tab.open("dataset=chess&runs=3&present=1")
    expect(tab(".class-name").filter(has_text="cannot")).to_have_text("White cannot win")
    assert tab(".class-name").evaluate_all("all => all.every(name => name.scrollWidth <= name.clientWidth)")
    for key, words in [("ArrowDown", "depth 5"), ("s", "scale range")]:
        tab.page.keyboard.press(key)
        expect(tab.wait()("#presenting-caption")).to_contain_text(words)
    tab.page.keyboard.press("d")
    expect(tab("#presenting-caption")).not_to_contain_text("chess")
    tab.page.keyboard.press("Escape")
    expect(tab("#dataset")).to_be_visible()


@pytest.mark.parametrize("query", ["runs=3", "lesson=stumps"])
def test_a_frame_of_any_size_holds_the_player_and_the_chosen_controls(visitor, query):
    tab = visitor().open(f"{query}&embed=1&controls=depth,label_noise")
    names = tab("[data-control]:visible").evaluate_all("all => all.map(c => c.dataset.control)")
    assert names == ["depth", "label_noise"]
    expect(tab("#tabs")).to_be_hidden()
    chart = tab("#surface" if "lesson" in query else "#plane")
    for width, height in [(1200, 600), (800, 520), (600, 600), (600, 420), (360, 640)]:
        tab.page.set_viewport_size({"width": width, "height": height})
        for part in (chart, tab("#play"), tab("#scrubber"), tab("#depth"), tab("#label_noise")):
            expect(part, f"{width}x{height}").to_be_in_viewport(ratio=0.99)
        assert chart.bounding_box()["height"] > 150, (width, height)


def test_a_copied_step_plays_what_was_on_screen(visitor):
    tab = visitor(permissions=["clipboard-read", "clipboard-write"])
    tab.open("dataset=moons&depth=2&runs=3&round=7&pin=dataset%3Dheart")
    tab("#export").click()
    tab("#copy-step").click()
    expect(tab("#toast")).to_have_text("Copied")
    copied = tab.page.evaluate("navigator.clipboard.readText()")
    (step,) = tomllib.loads(copied)["steps"]
    assert step["link"] == "dataset=moons&depth=2&rounds=100&bins=100&runs=3&round=7"
    assert step["text"].startswith("Round 7: ") and "surface" in copied
    (asking,) = tomllib.loads(re.sub(r"(?m)^# ", "", copied))["steps"]
    assert asking["then"] == "round=100" and asking["choices"]
