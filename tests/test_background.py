"""The manager of background callbacks, in a Dash app of its own."""

import threading
import time

import dash
import flask
import pytest
from dash import Input, Output, dcc

from lmc_dash.web import server
from lmc_dash.web.background import ThreadManager, stop_event
from tests.renderer import Lost, Renderer
from tests.serving import eventually


class Toy:
    """Its callback reports "begun", and then waits until it is released or stopped."""

    def __init__(self):
        self.release, self.stopped = threading.Event(), []
        self.app = dash.Dash(background_callback_manager=ThreadManager(patience_seconds=0.5))
        self.app.layout = [dcc.Store(name) for name in ("ask", "cancel", "news", "end")]
        self.app.callback(
            Output("end", "data"),
            Input("ask", "data"),
            background=True,
            progress=Output("news", "data"),
            cancel=Input("cancel", "data"),
        )(self.body)

    def body(self, set_progress, given):
        stop = stop_event(given.get("tab"))
        set_progress("begun")
        while not self.release.wait(0.01):
            if stop.is_set():
                self.stopped.append(given["name"])
                return None
        return [given["name"], dash.ctx.triggered_id, flask.request.path]


@pytest.fixture
def toy():
    toy = Toy()
    running = server.serve_in_background(toy.app.server)
    toy.open = lambda: Renderer(running.url).open()
    yield toy
    toy.release.set()
    running.stop()


def ask(page, name, **more):
    page.begin("end.data", {"ask.data": {"name": name, **more}})
    return page


def test_a_poll_is_held_until_there_is_news_and_the_body_has_its_context(toy):
    page = ask(toy.open(), "a")
    assert page.poll() == {"news.data": "begun"}
    began = time.monotonic()
    assert page.poll() == {} and time.monotonic() - began > 0.5
    toy.release.set()
    assert eventually(page.poll) == {"end.data": ["a", "ask", "/_dash-update-component"]}
    assert not page.job


def test_cancelling_or_asking_again_stops_the_body(toy):
    page = ask(ask(toy.open(), "replaced"), "cancelled")
    eventually(lambda: page.poll() is None or toy.stopped == ["replaced"])
    page.cancel("cancel.data")
    eventually(lambda: toy.stopped == ["replaced", "cancelled"])


def test_a_call_whose_handle_never_arrived_is_stopped_by_the_next_of_its_tab(toy):
    page, other = ask(toy.open(), "overtaken", tab="mine"), ask(toy.open(), "other", tab="theirs")
    overtaken, page.job = page.job, None
    ask(page, "latest", tab="mine").poll()
    page.job = overtaken
    with pytest.raises(Lost):
        eventually(lambda: page.poll() is None or other.poll() is None)
    eventually(lambda: toy.stopped)
    assert toy.stopped[0] == "overtaken"


def test_another_page_cannot_stop_it_but_silence_does(toy):
    page, other = ask(toy.open(), "mine"), toy.open()
    other.job = page.job
    other.cancel("cancel.data")
    for _ in range(4):
        page.poll()
    assert not toy.stopped
    eventually(lambda: toy.stopped == ["mine"])


def test_a_failure_is_logged_and_is_no_success(toy, caplog):
    page = toy.open()
    page.begin("end.data", {"ask.data": {}})
    toy.release.set()
    with pytest.raises(AssertionError, match="500"):
        eventually(lambda: page.poll() is None)
    assert "KeyError" in caplog.text
