"""A short visit in the system's Firefox, over WebDriver BiDi. Playwright drives only its own build of it."""

import json
import os
import shutil
import subprocess
from contextlib import suppress
from itertools import count

import pytest
from websockets.sync.client import connect

from lmc_dash import Settings, run
from tests.serving import eventually, free_port

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
ENTER = "\ue007"


class Firefox:
    def __init__(self, socket):
        self.socket, self.numbers, self.errors = socket, count(), []
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.send("session.subscribe", events=["log.entryAdded"], contexts=[self.context])

    def send(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(120))).get("id") != number:
            if message["params"].get("level") == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def evaluate(self, expression):
        script = {"expression": f"JSON.stringify(({expression}) ?? null)", "awaitPromise": False}
        return json.loads(
            self.send("script.evaluate", target={"context": self.context}, **script)["result"]["value"]
        )

    def press(self, *keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.send(
            "input.performActions",
            context=self.context,
            actions=[{"type": "key", "id": "keys", "actions": actions}],
        )


@pytest.fixture
def firefox(tmp_path):
    def reach():
        with suppress(OSError):
            return connect(f"ws://127.0.0.1:{port}/session", proxy=None)

    port = free_port()
    command = [FIREFOX, "--headless", "--profile", tmp_path, "--remote-debugging-port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            with eventually(reach, 120) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


@pytest.mark.skipif(not FIREFOX and not os.environ.get("CI"), reason="Firefox is not installed")
def test_a_change_and_back(firefox, server):
    def shows(depth):
        right = run("moons", Settings(runs=3, seed=23, depth=depth), cache=False).to_dict()["mean"]["ifx"]
        drawn = "document.querySelector('#plane .js-plotly-plot')?.data?.[0]?.x"
        eventually(lambda: firefox.evaluate(drawn) == pytest.approx(right, abs=1e-5), 60)
        eventually(lambda: firefox.evaluate("document.querySelector('#status').dataset.state") == "done", 60)
        assert firefox.evaluate("document.querySelector('#depth').value") == str(depth)

    url = f"{server.url}/?dataset=moons&runs=3&seed=23&round=5"
    firefox.send("browsingContext.navigate", context=firefox.context, url=url, wait="complete")
    shows(6)
    firefox.evaluate("(depth.focus(), depth.select())")
    firefox.press("2", ENTER)
    shows(2)
    firefox.evaluate("history.back()")
    shows(6)
    assert firefox.evaluate("document.querySelector('#round').textContent") == "5"
    assert firefox.errors == []
