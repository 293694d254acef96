import json
import re

import pytest
from playwright.sync_api import expect

from lmc_dash import Settings, run
from lmc_dash.learners import LEARNERS
from tests.serving import Server, eventually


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
    tab.choose("dataset", "Heart")
    assert tab.wait().drawn() == path_of("heart", runs=5)
    tab("#depth-slider [role=slider]").press("ArrowLeft")
    assert tab.wait().drawn() == path_of("heart", runs=5, depth=5)
    assert tab.type("rounds", 17).wait().drawn() == path_of("heart", runs=5, depth=5, rounds=17)
    assert tab.type("bins", 2).wait().drawn() == path_of("heart", runs=5, depth=5, rounds=17, bins=2)
    expect(tab("#facts")).to_contain_text("Noisy at 2 bins")
    expect(tab(".aside")).to_contain_text("out of reach")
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
    bars = tab("#histogram-panel .over path").last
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
    tab.choose("scale", "range")
    tab.wait().choose("show", "six runs")
    tab.wait()("#copy-link").click()
    other = new_tab()
    other.page.goto(tab.page.evaluate("navigator.clipboard.readText()"))
    assert other.wait().traces() == tab.traces()
    expect(other("#round")).to_have_text("9")
    expect(other("#plane .subplot")).to_have_count(6)
    assert other.jobs == []


def test_a_switch_to_all_runs_dims_none_of_them(tab):
    tab.open("runs=3&round=2").choose("show", "all runs")
    lines = tab.wait()("#plane .tracen0 .js-line")
    assert lines.evaluate_all("all => all.map(line => getComputedStyle(line).opacity)") == ["1"] * 3


def test_the_mean_sharpens_as_runs_arrive(tab):
    statuses = tab.record("#status")
    # A slow browser redraws seldom, so the job must outlast several of its pauses.
    tab.open("dataset=musk&seed=6&runs=300&round=2", until="running")
    expect(tab("#plane .head")).to_be_attached()
    early = tab.drawn()
    tab.page.wait_for_function(
        "early => String(plane.querySelector('.js-plotly-plot').data[0].x) != early",
        arg=",".join(map(str, early)),
    )
    later = tab.drawn()
    assert tab.wait().drawn() not in (early, later)
    assert len([each for each in statuses() if re.match(r"[12]?\d?\d of 300 runs", each)]) > 2
    assert len(tab.jobs) == 1, "one job, never lost"


def test_stop_keeps_the_runs_so_far_and_resume_finishes(tab):
    tab.open("dataset=musk&runs=200&seed=5&round=2", until="running")
    expect(tab("#plane .head")).to_be_attached()
    tab("#stop").click()
    tab.wait("stopped")
    expect(tab("#status")).to_have_text(re.compile(r"Stopped at 1?\d?\d of 200 runs"))
    tab("#resume").click()
    expect(tab.wait()("#status")).to_have_text("200 of 200 runs")


def test_a_cache_hit_after_a_restart_starts_no_job(new_tab, tmp_path):
    with Server(tmp_path) as first:
        before = new_tab(first.url).open("dataset=musk&round=5")
        assert before.jobs
    with Server(tmp_path) as second:
        after = new_tab(second.url).open("dataset=musk&round=5")
        assert (after.drawn(), after.jobs) == (before.drawn(), [])
        after.choose("scale", "window")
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


def test_a_bad_value_is_refused_and_the_field_shows_what_is_computed(tab):
    tab.open("runs=3&round=2").type("rounds", 9000).wait()
    expect(tab("[role=alert]")).to_contain_text("rounds must be a whole number from 1 to 5,000")
    expect(tab("#rounds")).to_have_value("100")
    assert len(tab.drawn()) == 100
    assert len(tab.type("rounds", "1").wait().drawn()) == 1
    expect(tab("[role=alert]")).to_have_count(0)


def test_fields_and_links_have_one_parser(tab):
    tab.open("dataset=heart&runs=7&runs=2&round=2").type("rounds", "1,000").wait()
    expect(tab("#runs")).to_have_value("2")
    expect(tab("#rounds")).to_have_value("1000")
    expect(tab.type("learning_rate", "0,5").wait()("#learning_rate")).to_have_value("0.5")
    expect(tab("#status")).to_have_text("2 of 2 runs")
    assert tab.address.items() >= {"rounds": "1000", "learning_rate": "0.5", "runs": "2"}.items()


def test_a_cached_change_is_one_request_and_no_job(tab):
    tab.open("runs=3&depth=2&round=2").type("depth", 3).wait()
    tab.callbacks.clear()
    assert tab.type("depth", 2).wait().drawn() == path_of(runs=3, depth=2)
    assert len(tab.callbacks) == 1


def test_the_controls_are_those_that_the_learner_obeys(tab):
    tab.open("dataset=heart&runs=2&rounds=5").choose("learner", LEARNERS["network"].words.label).wait()
    expect(tab("#depth")).to_have_count(0)
    expect(tab("#width")).to_be_visible()
    expect(tab("[data-control=rounds] .label")).to_have_text("Epochs")
    tab("#held_out input").check()
    assert tab.wait().address["held_out"] == "1"
    tab("#reset").click()
    expect(tab("#depth")).to_have_value("6")
    expect(tab("#held_out input")).not_to_be_checked()


def test_back_and_forward_move_through_experiments_and_views(tab):
    tab.open("runs=3&round=4").type("depth", 2).wait()("#pin").click()
    tab.wait().page.keyboard.press("Home")
    tab("#to-compare").click()
    expect(tab.wait()("#comparison")).to_be_visible()
    tab.page.go_back()
    expect(tab.wait()("#claims")).to_be_visible()
    expect(tab("#round")).to_have_text("1")
    tab.page.go_back()
    expect(tab("#depth")).to_have_value("6")
    assert tab.wait().drawn() == path_of(runs=3)
    expect(tab("#round")).to_have_text("4")
    tab.page.go_forward()
    expect(tab("#depth")).to_have_value("2")
    assert tab.wait().drawn() == path_of(runs=3, depth=2)


def test_the_picture_follows_a_dragged_slider_and_the_drag_is_one_step_back(tab):
    tab.open("dataset=heart&runs=20&seed=17&round=100")
    box, thumb = tab("#depth-slider").bounding_box(), tab("#depth-slider [role=slider]")
    thumb.hover()
    tab.page.mouse.down()
    tab("#plane .js-plotly-plot").evaluate(
        "plot => { window.paths = []; plot.on('plotly_afterplot', () => paths.push(plot.data[0].x)) }"
    )
    whole = path_of("heart", runs=20, depth=1, seed=17)
    for depth in (4, 2, 1):
        tab.page.mouse.move(box["x"] + box["width"] * (depth - 1) / 11, box["y"] + 10, steps=3)
        expect(tab("#depth")).to_have_value(str(depth))
        tab.page.wait_for_url(re.compile(f"depth={depth}&"))
    eventually(lambda: tab.drawn() == whole, 60)  # at rest, though the thumb is still held
    tab.page.mouse.up()
    first = [path_of("heart", runs=runs, depth=depth, seed=17) for depth in (4, 2) for runs in range(1, 21)]
    assert any(path in first for path in tab.page.evaluate("paths")), "it showed exact pictures on the way"
    assert tab.wait().drawn() == whole
    tab.page.go_back()
    expect(tab("#depth")).to_have_value("6")


def test_quick_steps_of_a_slider_are_all_taken(tab):
    tab.open("dataset=heart&runs=2&round=2")("#depth-slider [role=slider]").focus()
    for _ in range(4):
        tab.page.keyboard.press("ArrowLeft", delay=40)
    assert tab.wait().drawn() == path_of("heart", runs=2, depth=2)
    expect(tab("#depth-slider [role=slider]")).to_have_attribute("aria-valuetext", "2")


def test_exports_after_stop_hold_the_runs_on_screen(tab, tmp_path):
    tab.open("dataset=musk&runs=300&seed=8&round=2", until="running")
    expect(tab("#plane .head")).to_be_attached()
    tab("#stop").dblclick()
    tab.page.wait_for_load_state("networkidle")
    shown = int(tab.wait("stopped")("#status").inner_text().split()[2])
    assert len(tab.jobs) == 1, "the second click did not resume it"
    other = tab.page.context.new_page()  # someone else carries the same experiment further
    other.goto(tab.page.url.replace("runs=300", f"runs={shown + 2}"))
    expect(other.locator("#status")).to_have_attribute("data-state", "done")
    other.close()
    file = tab.export("json", tmp_path)
    assert (file.name, json.loads(file.read_text())["settings"]["runs"]) == (
        "lmc-musk-unfinished.json",
        shown,
    )
    tab("#export").click()
    tab("#show-code").click()
    expect(tab("#code-command")).to_contain_text(f"--runs {shown} ")


def test_the_frame_opens_where_the_player_was_paused_or_else_plays(new_tab):
    tab = new_tab(reduced_motion="reduce").open("runs=3&rounds=20")
    for key, rounds in (("End", []), ("ArrowLeft", ["19"])):
        tab.page.keyboard.press(key)
        tab("#export").click()
        tab("#show-code").click()
        expect(tab("#code-iframe")).to_contain_text("embed=1")
        assert re.findall(r"round=(\d+)", tab("#code-iframe").inner_text()) == rounds
        expect(tab("#code")).to_contain_text("https")
        tab.page.keyboard.press("Escape")


def test_a_menu_closes_when_its_choice_is_confirmed(tab):
    tab.open("runs=3&round=2").choose("dataset", "German credit")
    expect(tab(".dash-dropdown-content")).to_have_count(0)


def test_more_is_filled_when_it_is_opened(tab):
    tab.open("round=2")("#more summary").click()
    assert tab.type("runs", 4).wait().drawn() == path_of(runs=4)
