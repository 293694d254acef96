"""What the dashboard's page says to the server, without a browser."""

import json
import secrets
import time
from urllib.parse import parse_qsl

import msgspec

from lmc_dash.web.status import POLL_MS
from tests.renderer import Renderer

RESTING = 3  # as in assets/page/main.js: a new picture waits some times as long as the last one took


class Answer(msgspec.Struct):
    """The picture is fetched but not parsed, which a student's own machine would do."""

    status: dict
    work: str | None
    message: str
    held: dict[str, str]


class _Store(msgspec.Struct):
    data: Answer


class _Outputs(msgspec.Struct):
    answer: _Store


class _Reply(msgspec.Struct):
    response: _Outputs


class Visitor(Renderer):
    def __init__(self, url):
        super().__init__(url)
        self.tab, self.held, self.states, self.views = secrets.token_hex(8), {}, [], 0

    def open(self, query=""):
        self.held, self.views = {}, 0
        return super().open(query)

    def view(self, query):
        self.views += 1
        request = {"number": self.views, "query": query, "held": self.held}
        body = self.body("answer.data", {"request.data": request})
        answer = msgspec.json.decode(self.post(body), type=_Reply).response.answer.data
        self.held |= answer.held
        return answer

    def upload(self, filename, content):
        return json.loads(self.read(f"api/uploads?filename={filename}", content, method="PUT"))["name"]

    def load(self):
        return json.loads(self.read("healthz"))

    def ask(self, query, confirmed=True):
        job = {"number": 1, "query": query, "confirmed": confirmed, "tab": self.tab}
        self.begin("job-end.data", {"job.data": job})
        self.states = []
        return self

    def until(self, reached, seconds=60):
        """Poll until a state is `reached`, or the job ends."""
        deadline = time.monotonic() + seconds
        while self.job:
            assert time.monotonic() < deadline, f"stuck at {self.states[-1:]}"
            time.sleep(POLL_MS / 1000)
            news = self.poll()
            if state := news.get("job-end.data") or news.get("job-progress.data"):
                self.states.append(state)
            if self.states and reached(self.states[-1]):
                break
        return self.states[-1]

    def outcome(self, seconds=60):
        return self.until(lambda _: False, seconds)

    def stop(self):
        self.cancel("cancel.data")

    def see(self, query, seconds=120):
        """Follow a link as the page does, and return its finished answer."""
        answer, rest_until = self.view(query), 0
        assert not answer.message, answer.message

        def redraw(state):
            nonlocal answer, rest_until
            if (
                self.job
                and state["done"] > answer.status["done"]
                and (began := time.monotonic()) > rest_until
            ):
                answer = self.view(query)
                rest_until = time.monotonic() + RESTING * (time.monotonic() - began)

        if answer.work:
            end = self.ask(query).until(redraw, seconds)
            assert end["state"] == "done", end
            answer = self.view(query)
        assert answer.work is None
        return answer


def has_its_turn(state):
    return state["state"] != "queued"


def numbers(visitor, query):
    """The mean curves that the server exports."""
    return json.loads(visitor.read(f"api/export.json?{query}"))["mean"]


def alone(query):
    """The same from this process, with no server or cache."""
    from lmc_dash import Settings, run

    given = dict(parse_qsl(query))
    return run(given.pop("dataset"), Settings.parse(given), cache=False).to_dict()["mean"]
