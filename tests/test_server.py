"""A real server's front door, and the callback's protocol."""

import json
import socket

import pytest
from werkzeug import Response
from werkzeug.test import Client

from lmc_dash.errors import InputError
from lmc_dash.web.gate import Gate, clean_prefix
from tests.serving import Program, Server, eventually
from tests.visitor import Lost, Visitor, has_its_turn

SLOW = "dataset=credit&learner=sklearn&rounds=5000&runs=8"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    limits = {"LMC_CONFIRM_SECONDS": 5, "LMC_MAX_MINUTES": 10, "LMC_CORES": 2}
    with Server(tmp_path_factory.mktemp("home"), "--prefix", "/course/lmc", env=limits) as running:
        yield running
        assert "Traceback" not in running.output


@pytest.fixture
def visitor(server):
    return Visitor(f"{server.url}/course/lmc")


def test_it_works_whether_or_not_the_proxy_strips_the_prefix(server, visitor):
    assert f"{server.url}/course/lmc/" in server.output
    for seed, each in enumerate((visitor, Visitor(server.url))):
        status, page = each.fetch("")
        assert status == 200 and b'src="/course/lmc/_dash-component-suites' in page
        assert each.see(f"dataset=heart&runs=3&seed={seed}")["done"] == [3]


def test_it_answers_only_to_local_names(visitor):
    assert visitor.fetch("", headers={"Host": "localhost:8050"})[0] == 200
    status, text = visitor.fetch("api/view", headers={"Host": "rebound.example"})
    assert status == 403 and b"LMC_ALLOWED_HOSTS" in text


def test_progress_is_whole_state_and_only_grows(visitor):
    last = visitor.ask("dataset=credit&runs=60&seed=5", "dataset=heart&runs=7&seed=5").outcome()
    assert last == {"id": 1, "state": "done", "done": [60, 7], "place": None, "seconds": None, "message": ""}
    assert all(state.keys() == last.keys() for state in visitor.states)
    counts = [state["done"][0] for state in visitor.states]
    assert counts == sorted(counts)


@pytest.mark.parametrize(
    "request_",
    [
        None,
        "text",
        {"id": 1},
        {"id": 1, "queries": []},
        {"id": 1, "queries": [7]},
        {"id": 1, "queries": [""] * 25},
        {"id": 1, "queries": ["x" * 9000]},
        {"id": "1", "queries": [""]},
        {"id": 1, "queries": [""], "confirmed": "yes"},
        {"id": 1, "queries": ["runs=501"]},
        {"id": 1, "queries": ["dataset=nothing"]},
        {"id": 1, "queries": ["dataset=musk&learner=sklearn&rounds=5000"], "confirmed": True},
    ],
)
def test_a_bad_request_gets_a_message_and_starts_nothing(visitor, request_):
    ended = visitor.send(request_).outcome()
    assert ended["state"] == "error" and ended["message"]
    assert visitor.load()["requests"] == 0


def test_an_oversize_callback_is_refused(visitor):
    assert visitor.fetch("_dash-update-component", json.dumps({"output": "x" * 10**6}).encode())[0] == 413


def test_a_long_request_is_asked_about_and_a_newer_one_replaces_it(visitor):
    assert visitor.ask(SLOW).outcome()["state"] == "confirm"
    assert visitor.ask(SLOW, confirmed=True).until(has_its_turn)["state"] == "running"
    replaced = visitor.handles
    assert visitor.ask("dataset=heart&runs=2&seed=9").outcome()["id"] == 3
    eventually(lambda: visitor.load()["computing"] == 0, 5)
    visitor.handles = replaced
    with pytest.raises(Lost):
        visitor.poll()


def test_a_request_replaced_before_its_handle_arrived_is_dropped(visitor):
    overtaken, visitor.handles = visitor.ask(SLOW, confirmed=True).handles, {}
    assert visitor.ask("dataset=heart&runs=2&seed=10").outcome()["state"] == "done"
    visitor.handles = overtaken
    with pytest.raises(Lost):
        visitor.poll()
    assert visitor.load()["requests"] == 0


def test_a_job_is_stopped_only_by_the_handle_that_the_server_signed(server, visitor):
    visitor.ask(SLOW, confirmed=True)
    other = Visitor(server.url)
    other.handles = {"job": visitor.handles["job"].partition("~")[0]}
    other.stop()
    assert visitor.until(has_its_turn)["state"] == "running"
    visitor.stop()
    assert visitor.load()["requests"] == 0


def test_a_port_in_use_gets_a_plain_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with Program("app.py", "--port", port, env={}) as second:
            assert second.process.wait(60) == 2
            assert second.output.startswith(f"lmc-dash: Port {port} is already in use.")
            assert len(second.output.splitlines()) == 1


@pytest.mark.parametrize(
    ("bound", "allowed", "answered", "refused"),
    [
        ("127.0.0.1", "", "LOCALHOST:80 127.0.0.1 [::1]:8050 a.localhost", "localhost.example 192.0.2.1"),
        ("::1", "https://Lmc.example/, b.example:443", "lmc.example b.example:1 localhost", "c.example"),
        ("0.0.0.0", "localhost", "localhost:8050 192.0.2.1:8050", "rebound.example 127.0.0.1.example"),
        ("0.0.0.0", "", "any.example", ""),
        ("127.0.0.1", "*", "any.example", ""),
    ],
)
def test_host_names(monkeypatch, bound, allowed, answered, refused):
    monkeypatch.setenv("LMC_ALLOWED_HOSTS", allowed)
    client = Client(Gate(Response("page"), bound, "", dict))
    for names, status in ((answered, 200), (refused, 403)):
        for name in names.split():
            assert client.get(headers={"Host": name}).status_code == status, name


def test_the_prefix_gains_its_last_slash_and_must_be_a_plain_path():
    response = Client(Gate(Response("page"), "127.0.0.1", "lmc", dict)).get("/lmc?depth=2")
    assert (response.status_code, response.location) == (302, "/lmc/?depth=2")
    with pytest.raises(InputError, match="plain path"):
        clean_prefix("https://lmc.example/a")
