import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from lmc_dash.lessons import load_lessons


def test_a_whole_lesson(new_tab):
    tab, lesson = new_tab(reduced_motion="reduce"), load_lessons()["label-noise"]
    tab.page.goto(f"{tab.url}/lessons")
    tab.page.get_by_text(lesson.title).click()
    expect(tab.wait()("#lesson-text")).to_have_text(lesson.steps[0].text)
    tab("#lesson-next").click()
    expect(tab.wait()("#label_noise")).to_have_value("0.2")
    expect(tab("#round")).to_have_text("2")
    expect(tab("#lesson-reveal")).to_be_empty()
    for spoiler in ("[data-mark=lmc] small", "#aside"):
        expect(tab(spoiler)).to_be_hidden()
    tab("#lesson-choices button").nth(1).click()
    expect(tab("#lesson-reveal")).to_have_text(f"Not this time. {lesson.steps[1].reveal}")
    expect(tab("#headline")).to_contain_text("Round 300: on the star")
    tab.page.reload()
    expect(tab.wait()("#lesson-reveal")).to_contain_text("Not this time.")
    tab("#lesson-next").click()
    expect(tab("[data-claim=lmc_generalises] .fails")).to_be_visible()
    tab("#lesson-back").click()
    tab("#lesson-choices button").nth(2).click()
    expect(tab("#lesson-reveal")).to_contain_text("Right.")
    tab("#lesson-next").click()
    tab("#lesson-next").click()
    expect(tab("#lesson-title")).to_have_text("Truly noisy data")


def test_a_revealed_answer_is_played_up_to_its_round(tab):
    rounds = tab.record("#round")
    tab.open("lesson=reading-the-plane&step=2&speed=4").page.keyboard.press("PageDown")
    expect(tab("#round")).to_have_text("10")
    expect(tab("#play")).to_have_attribute("aria-label", "Play")
    assert rounds()[-1] == "10" and len(rounds()) > 3


def test_present_mode_by_keys_alone(tab):
    tab.open("runs=5&round=1")
    small = tab.drawn("marker.size", trace=2)
    tab.page.keyboard.press("p")
    for hidden in ("#dataset", "#errors", "#claims", "nav"):
        expect(tab(hidden)).to_be_hidden()
    expect(tab("#histogram")).to_be_in_viewport(ratio=1)
    tab.page.wait_for_function(f"plane.data[2].marker.size > 1.3 * {small}")
    for key, words in [("ArrowDown", "depth 5"), ("s", "scale range"), ("d", "musk")]:
        tab.page.keyboard.press(key)
        expect(tab.wait()("#presenting-caption")).to_contain_text(words)
    tab.page.keyboard.press(" ")
    expect(tab("#play")).to_have_attribute("aria-label", "Pause")
    tab.page.keyboard.press("Escape")
    expect(tab("#dataset")).to_be_visible()


def test_an_embedded_page_shows_only_the_chosen_controls(new_tab):
    tab = new_tab(viewport={"width": 800, "height": 520}).open("runs=5&embed=1&controls=depth,label_noise")
    assert tab("[data-control]:visible").evaluate_all("all => all.map(c => c.dataset.control)") == [
        "depth",
        "label_noise",
    ]
    expect(tab("nav")).to_be_hidden()
    expect(tab("#play")).to_be_in_viewport(ratio=1)


def test_reduced_motion_does_not_play_and_the_table_has_the_numbers(new_tab):
    tab = new_tab(reduced_motion="reduce").open("runs=5&rounds=30")
    expect(tab("#play")).to_have_attribute("aria-label", "Play")
    assert tab("#round").inner_text() == "30"
    tab("#show-numbers").press("Enter")
    column = [float(cell) for cell in tab("#numbers tbody td:nth-child(2)").all_inner_texts()]
    assert column == pytest.approx(tab.drawn(), abs=6e-5)


def test_terms_are_explained_in_place_and_formulas_are_typeset(tab):
    tab.open("runs=5")("#bins-label .term").focus()
    expect(tab("#tip")).to_contain_text("equal steps")
    tab("#to-method").click()
    expect(tab("math[display=block] mfrac").first).to_be_visible()
    assert "$" not in tab("main").inner_text()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_serious_fault(new_tab, theme):
    tab = new_tab(color_scheme=theme, reduced_motion="reduce")

    def check():
        faults = Axe().run(tab.page).response["violations"]
        serious = [each for each in faults if each["impact"] in ("serious", "critical")]
        assert [(each["id"], [node["html"][:150] for node in each["nodes"]]) for each in serious] == []

    for query in (
        "dataset=gaussians&seed=1&runs=9&depth=0",
        "view=compare&runs=4",
        "lesson=two-phases",
        "present=1",
    ):
        tab.open(query)
        check()
    tab.open("runs=5")("#upload").click()
    tab("#file").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": b"a,b\n1,x\n5,y\n2,x\n5,y\n"}
    )
    expect(tab("#use-data")).to_be_enabled()
    check()
    for path in ("lessons", "method"):
        tab.page.goto(f"{tab.url}/{path}")
        check()
