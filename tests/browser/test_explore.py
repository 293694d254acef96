import re

import pytest
from playwright.sync_api import expect

from lmc_dash import Settings, run
from tests.serving import Server


def path_of(name="credit", **settings):
    return pytest.approx(run(name, Settings(**settings), cache=False).to_dict()["mean"]["ifx"], abs=1e-5)


def test_the_first_visit_plays_credit_to_the_star(tab):
    rounds = tab.record("#round")
    tab.open()
    assert tab.drawn() == path_of()
    expect(tab("#facts")).to_contain_text(
        re.compile("1,000 rows × 24 features.*30% bad risk.*Noiseless at 100 bins")
    )
    for part in ("#plane", "#play", "#dataset", "#depth", "#rounds", "#bins", "#claims"):
        expect(tab(part)).to_be_in_viewport(ratio=1)
    tab("#speed").select_option("4")
    expect(tab("#round")).to_have_text("100")
    assert len(rounds()) > 5, "it played, and did not jump"
    expect(tab("#headline")).to_contain_text("on the star")


def test_each_main_control_changes_the_picture(tab):
    tab.open("runs=5")
    tab("#dataset").select_option("heart")
    assert tab.wait().drawn() == path_of("heart", runs=5)
    tab("#depth-slider").press("ArrowLeft")
    assert tab.wait().drawn() == path_of("heart", runs=5, depth=5)
    assert tab.type("rounds", 17).wait().drawn() == path_of("heart", runs=5, depth=5, rounds=17)
    assert tab.type("bins", 2).wait().drawn() == path_of("heart", runs=5, depth=5, rounds=17, bins=2)
    expect(tab("#facts")).to_contain_text("Noisy at 2 bins")
    expect(tab("#aside")).to_contain_text("out of reach")
    expect(tab("#legend")).to_contain_text("Margin maximiser")


def test_the_player_needs_no_server(tab):
    tab.open("round=14")
    expect(tab("#play")).to_have_attribute("aria-label", "Play")
    expect(tab("#headline")).to_have_text("Round 14: lossless, now compressing.")
    assert tab.marks_shown() == ["square", "circle", "star"]
    tab.page.wait_for_load_state("networkidle")
    asked = len(tab.requests)
    for key, number in [("ArrowRight", 15), ("Shift+ArrowLeft", 5), ("End", 100), ("Home", 1)]:
        tab.page.keyboard.press(key)
        expect(tab("#round")).to_have_text(str(number))
    assert tab.marks_shown() == ["square", "star"]
    tab("#scrubber").click()  # its middle, on a log scale
    expect(tab("#round")).to_have_text("10")
    tab("[data-mark=lmc]").click()
    expect(tab("#round")).to_have_text(str(run("credit").to_dict()["lmc"]["round"]))
    box = tab("#errors-panel .over").bounding_box()
    tab.page.mouse.click(box["x"] + box["width"] * 0.495, box["y"] + 20)
    expect(tab("#round")).to_have_text("10")
    expect(tab("#histogram-round")).to_have_text("round 10")
    tab("#play").click()
    expect(tab("#round")).not_to_have_text("10")
    tab("#play").click()
    assert tab.address["round"] == tab("#round").inner_text()
    assert [url for url in tab.requests[asked:] if not url.startswith("blob:")] == []


def test_the_head_is_on_its_round_and_hover_gives_the_values(tab):
    tab.open("round=3")
    head, dot = tab("#plane .head").bounding_box(), tab("#plane .tracen1 .point").nth(2).bounding_box()
    centre = [head["x"] + head["width"] / 2, head["y"] + head["height"] / 2]
    assert centre == pytest.approx([dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2], abs=0.6)
    tab.page.mouse.move(*centre)
    expect(tab("#plane .hovertext")).to_contain_text(re.compile(f"Round 3.*{tab.drawn()[2]:.3f}"[:-1]))


def test_the_histogram_ends_in_two_spikes_and_the_surface_moves(tab):
    tab.open("dataset=spiral&runs=3&round=2")
    bars = tab("#histogram-panel path.positive")
    surface = "document.querySelector('#surface-panel canvas').toDataURL()"
    assert bars.get_attribute("d").count("M") > 2
    first = tab.page.evaluate(surface)
    tab.page.keyboard.press("End")
    assert re.fullmatch(r"M0\.98,0v-1h0\.02V0z", bars.get_attribute("d"))
    assert tab.page.evaluate(surface) != first


def test_a_copied_link_shows_the_same_picture(new_tab):
    tab = new_tab(permissions=["clipboard-read", "clipboard-write"]).open(
        "dataset=wdbc&runs=7&depth=2&round=9"
    )
    tab("[name=scale][value=range]").check()
    tab.wait()("[name=show][value=grid]").check()
    tab.wait()("#copy-link").click()
    other = new_tab()
    other.page.goto(tab.page.evaluate("navigator.clipboard.readText()"))
    assert other.wait().page.evaluate("plane.data") == tab.page.evaluate("plane.data")
    expect(other("#round")).to_have_text("9")
    expect(other("#plane .subplot")).to_have_count(6)
    assert other.jobs == []


def test_a_switch_to_all_runs_dims_none_of_them(tab):
    tab.open("runs=3&round=2")("[name=show][value=runs]").check()
    lines = tab.wait()("#plane .tracen0 .js-line")
    assert lines.evaluate_all("all => all.map(line => getComputedStyle(line).opacity)") == ["1"] * 3


def test_the_mean_sharpens_as_runs_arrive(tab):
    statuses = tab.record("#status")
    tab.open("dataset=musk&runs=200&seed=6&round=2", until="running")
    expect(tab("#plane .head")).to_be_attached()
    early = tab.drawn()
    tab.page.wait_for_function("early => String(plane.data[0].x) != early", arg=",".join(map(str, early)))
    later = tab.drawn()
    assert tab.wait().drawn() not in (early, later)
    assert len([each for each in statuses() if re.match(r"1?\d?\d of 200 runs", each)]) > 2
    assert len([url for url in tab.jobs if "cacheKey" not in url]) == 1, "one job, never lost"


def test_stop_keeps_the_runs_so_far_and_resume_finishes(tab):
    tab.open("dataset=musk&runs=200&seed=5", until="running")
    expect(tab("#plane .head")).to_be_attached()
    tab("#stop").click()
    tab.wait("stopped")
    expect(tab("#status")).to_have_text(re.compile(r"Stopped at 1?\d?\d of 200 runs"))
    tab("#resume").click()
    expect(tab.wait()("#status")).to_have_text("200 of 200 runs")


def test_a_cache_hit_after_a_restart_starts_no_job(new_tab, tmp_path):
    with Server(tmp_path) as first:
        before = new_tab(first.url).open("dataset=sonar&round=5")
        assert before.jobs
    with Server(tmp_path) as second:
        after = new_tab(second.url).open("dataset=sonar&round=5")
        assert (after.drawn(), after.jobs) == (before.drawn(), [])
        after("[name=scale][value=window]").check()
        assert after.wait().drawn() != before.drawn()
        assert after.jobs == []


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("depth=99", "depth must be a whole number from 1 to 12"),
        ("dataset=<img src=x>", "<img src=x>"),
        ("round=0", "round must be"),
    ],
)
def test_a_bad_link_is_named_and_the_rest_is_shown(tab, query, message):
    tab.open(f"runs=3&{query}")
    expect(tab("[role=alert]")).to_contain_text(message)
    assert tab.drawn() == path_of(runs=3)


def test_a_bad_field_keeps_the_picture_until_it_is_mended(tab):
    tab.open("runs=3").type("rounds", 9000).wait("error")
    expect(tab("[role=alert]")).to_contain_text("rounds must be a whole number from 1 to 5,000")
    assert len(tab.drawn()) == 100
    assert len(tab.type("rounds", "1").wait().drawn()) == 1
    expect(tab("[role=alert]")).to_have_count(0)


def test_a_phone_gets_one_column(new_tab):
    for query in ("runs=3", "view=compare&runs=3", "lesson=two-phases"):
        tab = new_tab(viewport={"width": 375, "height": 740}).open(query)
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 375
        assert tab("#plane").bounding_box()["width"] > 330
