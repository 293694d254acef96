"""Whatever goes wrong, the page ends in a right picture or a message with Retry."""

import json
import re

import pytest
from playwright.sync_api import expect

from lmc_dash import Settings, run
from tests.serving import Server


def forgive_failed_requests(tab):
    tab.errors[:] = [
        each
        for each in tab.errors
        if not any(w in each for w in ("net::", "Callback failed", "did not respond"))
    ]


def test_a_late_answer_never_replaces_a_newer_picture(tab):
    tab.open("runs=3&rounds=30").type("rounds", 20).wait()
    held = []
    tab.page.route("**/_dash-update-component*", lambda route: held.append(route), times=1)
    with tab.page.expect_request("**/_dash-update-component*"):
        tab.type("rounds", 30)
    tab.type("rounds", 10).wait()
    with tab.page.expect_response("**/_dash-update-component*"):
        held[0].continue_()
    tab.page.wait_for_timeout(300)
    assert len(tab.drawn()) == 10


def test_a_dropped_poll_is_recovered(tab):
    tab.page.route("**/_dash-update-component?*cacheKey*", lambda route: route.abort(), times=1)
    expect(tab.open("dataset=musk&seed=41")("#status")).to_have_text("100 of 100 runs")
    assert tab.errors
    forgive_failed_requests(tab)


def test_a_restart_in_mid_job_ends_in_retry_and_then_the_right_numbers(new_tab, tmp_path):
    with Server(tmp_path, env={"LMC_CORES": 2}) as first:
        tab = new_tab(first.url).open("dataset=musk&runs=160&round=2", until="running")
        expect(tab("#plane .head")).to_be_attached()
        first.process.kill()
        tab.wait("error")
    expect(tab("[role=alert]")).to_contain_text("cannot be reached")
    with Server(tmp_path, port=first.port):
        tab("#notices").get_by_text("Retry").click()
        right = run("musk", Settings(runs=160), cache=False).to_dict()["mean"]["ifx"]
        assert tab.wait().drawn() == pytest.approx(right, abs=1e-5)
    forgive_failed_requests(tab)


def test_a_very_long_experiment_asks_once(new_tab, tmp_path):
    with Server(tmp_path, env={"LMC_CORES": 1, "LMC_CONFIRM_SECONDS": 2}) as server:
        tab = new_tab(server.url).open("dataset=musk&runs=500&round=2", until="stopped")
        expect(tab("[role=alert]")).to_contain_text(re.compile("second|minute"))
        tab("#notices").get_by_text("Run it").click()
        expect(tab.wait("running")("#status")).to_contain_text(re.compile(r"[1-9]\d* of 500 runs"))
        tab("#stop").click()
        tab.wait("stopped")("#resume").click()
        tab.page.reload()
        expect(tab.wait("running")("#status")).to_contain_text(re.compile(r"[1-9]\d* of 500 runs.* left"))
        assert json.loads(tab.jobs[-1])["inputs"][0]["value"]["confirmed"]
        tab.page.goto("about:blank")


def test_nothing_of_the_last_picture_stays_under_a_new_name(tab):
    tab.open("dataset=heart&runs=3&round=2")
    tab.page.route(lambda url: "cacheKey" in url, lambda route: None)  # no news of the next job comes
    tab.page.evaluate(
        "history.pushState(null, '', '?dataset=musk&learner=sklearn&rounds=5000&learning_rate=0.01')"
    )
    tab.page.evaluate("dispatchEvent(new PopStateEvent('popstate'))")
    expect(tab("#facts")).to_contain_text("6,598 rows")
    expect(tab("#claims")).to_have_css("opacity", "0.4")
    tab("#stop").click()
    expect(tab.wait("stopped")("#empty")).to_contain_text("Stopped at 0 of 100 runs")
    expect(tab("#results")).to_be_hidden()


def test_it_works_under_a_prefix(new_tab, tmp_path):
    with Server(tmp_path, "--prefix", "/course/lmc") as server:
        tab = new_tab(f"{server.url}/course/lmc").open("dataset=musk")
        assert tab.jobs
        tab("#to-lessons").click()
        tab(".lessons a").first.click()
        expect(tab.wait()("#lesson-title")).to_be_visible()


def test_a_full_server_says_so(new_tab, tmp_path):
    slow = "dataset=musk&learner=sklearn&rounds=1000&runs=1&learning_rate=0.01"
    with Server(tmp_path, env={"LMC_CORES": 1, "LMC_QUEUE": 1, "LMC_CONFIRM_SECONDS": 9000}) as server:
        first = new_tab(server.url).open(slow, until="running")
        expect(first("#status")).to_contain_text("left")
        second = new_tab(server.url).open(f"{slow}&seed=1", until="error")
        expect(second("[role=alert]")).to_contain_text("queue is full")
        assert len(first.jobs) == 1, "a slow run is not taken for lost"
        for tab in (first, second):
            tab.page.goto("about:blank")
