"""What the page and Dash's renderer say to the server, without a browser."""

import gzip
import http.client
import json
import secrets
import time
from urllib.parse import parse_qsl, urlencode, urlsplit

from lmc_dash.web.background import POLL_MS

POLL_SECONDS = POLL_MS / 1000


class Lost(Exception):
    """The server knows nothing of the job: the page's watchdog would ask again."""


class Visitor:
    def __init__(self, url):
        address = urlsplit(url)
        self.base = address.path.rstrip("/")
        self.connection = http.client.HTTPConnection(address.hostname, address.port, timeout=60)
        self.handles = {}
        self.page = secrets.token_hex(8)
        self.number = 0
        self.states = []

    def fetch(self, path, body=None, headers=None, method=None):
        """The status and body of one request."""
        headers = {"Content-Type": "application/json", "Accept-Encoding": "gzip", **(headers or {})}
        self.connection.request(method or ("POST" if body else "GET"), f"{self.base}/{path}", body, headers)
        response = self.connection.getresponse()
        content = response.read()
        return response.status, gzip.decompress(content) if response.getheader(
            "Content-Encoding"
        ) else content

    def get(self, path, body=None):
        status, content = self.fetch(path, body)
        assert status in (200, 204), (status, content[:300])
        return json.loads(content) if content else None

    def view(self, query):
        return self.get(f"api/view?{query}")

    def upload(self, filename, text):
        status, content = self.fetch(f"api/uploads?filename={filename}", text.encode(), method="PUT")
        assert status == 200, content
        return json.loads(content)["name"]

    def load(self):
        return self.get("healthz")

    def ask(self, *queries, confirmed=False):
        self.number += 1
        return self.send({"id": self.number, "queries": queries, "confirmed": confirmed})

    def send(self, request):
        replaced = {"oldJob": self.handles["job"]} if self.handles else {}
        answer = self._callback("outcome.data", "request", request, replaced)
        self.handles = {name: answer[name] for name in ("cacheKey", "job")}
        self.states = []
        return self

    def poll(self):
        """The job's next state."""
        time.sleep(POLL_SECONDS)
        answer = self._callback("outcome.data", "request", None, self.handles)
        if answer is None:
            raise Lost
        if "response" in answer:
            self.handles = {}
            self.states.append(answer["response"]["outcome"]["data"])
        elif "progress" in answer:
            self.states.append(answer["progress"]["progress.data"])
        return self.states[-1]

    def until(self, reached, seconds=60):
        """Poll until a state is `reached`, or the job ends."""
        deadline = time.monotonic() + seconds
        while not reached(state := self.poll()) and self.handles:
            assert time.monotonic() < deadline, f"stuck at {state}"
        return state

    def outcome(self, seconds=60):
        return self.until(lambda _: False, seconds)

    def stop(self):
        self._callback("cancel.id", "cancel", self.number, {"cancelJob": self.handles["job"]})
        self.handles = {}

    def see(self, query, seconds=120):
        """Follow a link as the page does, and return its finished view."""
        view = self.view(query)
        deadline = time.monotonic() + seconds
        if view["done"] != view["total"]:
            self.ask(*view["queries"], confirmed=True)
        while view["done"] != view["total"]:
            assert self.handles and time.monotonic() < deadline, f"stuck at {self.states[-1:]}"
            state = self.poll()
            assert state["state"] != "error", state
            if sum(state["done"]) > sum(view["done"]):
                view = self.view(query)
        return view

    def _callback(self, output, source, value, arguments):
        body = {
            "output": output,
            "outputs": dict(zip(("id", "property"), output.split("."), strict=True)),
            "inputs": [{"id": source, "property": "data", "value": value}],
            "changedPropIds": [f"{source}.data"],
        }
        return self.get(
            f"_dash-update-component?{urlencode(arguments | {'endId': self.page})}", json.dumps(body).encode()
        )


def has_its_turn(state):
    return state["state"] != "queued"


def numbers(visitor, query):
    """The mean curves that the server exports."""
    return visitor.get(f"api/export.json?{query}")["mean"]


def alone(query):
    """The same from this process, with no server, worker or cache."""
    from lmc_dash import Settings, run

    given = dict(parse_qsl(query))
    return run(given.pop("dataset"), Settings.parse(given), cache=False).to_dict()["mean"]
