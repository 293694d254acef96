"""Whatever goes wrong, the page ends in a right picture or a message with Retry."""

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
    tab.page.route(lambda url: "api/view" in url and "rounds=30" in url, lambda route: held.append(route))
    tab.type("rounds", 30).type("rounds", 10).wait()
    with tab.page.expect_response(lambda response: "rounds=30" in response.url):
        held[0].continue_()
    tab.page.wait_for_timeout(300)
    assert len(tab.drawn()) == 10


def test_a_dropped_poll_is_recovered(tab):
    tab.page.route("**/_dash-update-component?*cacheKey*", lambda route: route.abort(), times=1)
    expect(tab.open("dataset=heart&seed=41")("#status")).to_have_text("100 of 100 runs")
    assert tab.errors
    forgive_failed_requests(tab)


def test_a_restart_in_mid_job_ends_in_retry_and_then_the_right_numbers(new_tab, tmp_path):
    with Server(tmp_path, env={"LMC_CORES": 2}) as first:
        tab = new_tab(first.url).open("dataset=musk&runs=200", until="running")
        expect(tab("#plane .head")).to_be_attached()
        first.process.kill()
        tab.wait("error")
    expect(tab("[role=alert]")).to_contain_text("cannot be reached")
    with Server(tmp_path, port=first.port):
        tab("#notices").get_by_text("Retry").click()
        right = run("musk", Settings(runs=200), cache=False).to_dict()["mean"]["ifx"]
        assert tab.wait().drawn() == pytest.approx(right, abs=1e-5)
    forgive_failed_requests(tab)


def test_a_very_long_experiment_asks_first(tab):
    tab.open("dataset=musk&rounds=5000&runs=200", until="stopped")
    expect(tab("[role=alert]")).to_contain_text("min")
    tab("#notices").get_by_text("Run it").click()
    expect(tab.wait("running")("#status")).to_contain_text("left")
    tab("#stop").click()
    expect(tab("#resume")).to_have_text("Resume")
    tab("#resume").click()
    expect(tab("#resume")).to_have_text("Run")
    tab("#resume").click()
    expect(tab.wait("running")("#status")).to_contain_text("left")
    tab("#stop").click()
    tab.wait("stopped")


def test_it_works_under_a_prefix(new_tab, tmp_path):
    with Server(tmp_path, "--prefix", "/course/lmc") as server:
        tab = new_tab(f"{server.url}/course/lmc").open("dataset=heart&runs=4")
        assert tab.jobs
        tab("#to-lessons").click()
        tab(".lessons a").first.click()
        expect(tab.wait()("#lesson-title")).to_have_text("Reading the plane")


def test_a_busy_server_shows_the_queue_and_a_slow_run_is_not_taken_for_lost(new_tab, tmp_path):
    slow = "dataset=musk&learner=sklearn&rounds=1000&runs=1&learning_rate=0.01"
    with Server(tmp_path, env={"LMC_CORES": 1, "LMC_QUEUE": 2, "LMC_CONFIRM_SECONDS": 900}) as server:
        first = new_tab(server.url).open(slow, until="running")
        expect(first("#status")).to_contain_text("left")
        second = new_tab(server.url).open(f"{slow}&seed=1", until="queued")
        expect(second("#status")).to_have_text("Waiting: number 1 in the queue")
        third = new_tab(server.url).open(f"{slow}&seed=2", until="error")
        expect(third("[role=alert]")).to_contain_text("queue is full")
        second.page.wait_for_timeout(7000)  # longer than the page's patience with silence
        assert len([url for url in second.jobs if "cacheKey" not in url]) == 1
        for tab in (first, second, third):
            tab.page.goto("about:blank")
