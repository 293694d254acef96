"""A real server's front door, and the page's job on the wire."""

import json
import re
import socket
import time
from types import SimpleNamespace

import flask
import pytest

from lmc_dash.errors import InputError
from lmc_dash.web import hosting
from tests.serving import Program, Server, eventually, free_port
from tests.visitor import Visitor, has_its_turn

SLOW = "dataset=musk&rounds=5000&runs=40&label_noise=0.2"
TABLE = b"a,b,label\n" + "".join(f"{row % 7},{row % 5},{'xy'[row % 2]}\n" for row in range(60)).encode()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    limits = {"LMC_CONFIRM_SECONDS": 3, "LMC_CORES": 2}
    with Server(tmp_path_factory.mktemp("home"), "--prefix", "/course/lmc", env=limits) as running:
        yield running
        assert "Traceback" not in running.output


@pytest.fixture
def visitor(server):
    visitor = Visitor(f"{server.url}/course/lmc").open()
    yield visitor
    eventually(lambda: visitor.load()["requests"] == visitor.load()["computing"] == 0, 5)


def test_it_works_whether_or_not_the_proxy_strips_the_prefix(server, visitor):
    assert f"{server.url}/course/lmc/" in server.output
    for seed, each in enumerate((visitor, Visitor(server.url).open())):
        assert 'src="/course/lmc/_dash-component-suites' in each.index
        assert each.see(f"dataset=heart&runs=3&seed={seed}").status["done"] == 3


def test_it_answers_only_to_local_names(visitor):
    assert visitor.fetch("", headers={"Host": "localhost:8050"})[0] == 200
    assert visitor.fetch("_dash-layout")[0] == 200  # and so it is kept in memory
    status, text = visitor.fetch("_dash-layout", headers={"Host": "rebound.example"})
    assert status == 403 and b"LMC_ALLOWED_HOSTS" in text


def test_a_file_kept_in_memory_still_suits_each_request(visitor):
    path = re.search(r'href="(assets/[^"]*dashboard.css)"', visitor.index)[1]
    unzipped = visitor.read(path)
    assert visitor.response.getheader("Content-Encoding") == "gzip"
    assert visitor.read(path, headers={"Accept-Encoding": "identity"}, unzip=False) == unzipped
    visitor.read("assets/icon.svg")
    assert (
        visitor.fetch("assets/icon.svg", headers={"If-None-Match": visitor.response.getheader("ETag")})[0]
        == 304
    )


def test_an_upload_may_come_in_chunks_but_not_in_part(server, visitor):
    whole = visitor.upload("whole.csv", iter([TABLE[:100], TABLE[100:]]))
    assert json.loads(visitor.read(f"api/preview?dataset={whole}"))["rows"] == 60
    head = (
        f"PUT /api/uploads?filename=half.csv HTTP/1.1\r\nHost: localhost\r\nContent-Length: {2 * len(TABLE)}"
    )
    with socket.create_connection(("127.0.0.1", server.port)) as cut:
        cut.sendall(f"{head}\r\nCookie: {visitor.headers['Cookie']}\r\n\r\n".encode() + TABLE + b"2,2,y\n")
        time.sleep(0.3)  # for the server to read that much
    visitor.upload("later.csv", TABLE + b"1,1,x\n")
    menu = visitor.read("api/menu")
    assert b"whole" in menu and b"later" in menu and b"half" not in menu


def test_runs_begin_while_the_browser_is_still_loading_the_page(visitor):
    before = visitor.load()["runs_computed"]
    visitor.open("dataset=heart&runs=3&seed=31")
    eventually(lambda: visitor.load()["runs_computed"] > before)


def test_progress_is_whole_state_and_only_grows(visitor):
    last = visitor.ask("view=compare&dataset=credit&runs=40&seed=5&sweep=depth&values=3,6").outcome()
    assert (last["state"], last["done"], last["share"]) == ("done", 80, 1)
    assert all(state.keys() == last.keys() for state in visitor.states)
    for name in ("done", "share"):
        assert (values := [state[name] for state in visitor.states]) == sorted(values)


@pytest.mark.parametrize(
    "query", ["runs=501", "dataset=nothing", "dataset=musk&learner=sklearn&rounds=5000&runs=500"]
)
def test_a_bad_or_endless_request_gets_a_message(visitor, query):
    ended = visitor.ask(query).outcome()
    assert ended["state"] == "error" and ended["message"]


def test_an_oversize_callback_is_refused(visitor):
    assert visitor.fetch("_dash-update-component", json.dumps({"output": "x" * 2**21}).encode())[0] == 413


def test_a_long_request_is_asked_about_and_a_newer_one_replaces_it(visitor):
    assert visitor.ask(SLOW, confirmed=False).outcome()["state"] == "confirm"
    assert visitor.ask(SLOW).until(has_its_turn)["state"] == "running"
    assert visitor.ask("dataset=heart&runs=2&seed=9").outcome()["state"] == "done"


def test_removing_an_upload_ends_its_job(visitor):
    name = visitor.upload("mine.csv", TABLE)
    visitor.ask(f"dataset={name}&rounds=5000&runs=500").until(lambda state: state["done"])
    visitor.read(f"api/uploads/{name}", method="DELETE")
    assert "removed" in visitor.outcome()["message"]


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_cookie_is_secure_behind_a_tls_proxy(visitor, scheme):
    visitor.headers["X-Forwarded-Proto"] = scheme
    visitor.upload("mine.csv", TABLE)
    assert ("Secure" in visitor.response.getheader("Set-Cookie")) == (scheme == "https")


def test_a_wsgi_host_can_serve_it(private_home):
    arguments = ["-m", "waitress", f"--listen=127.0.0.1:{(port := free_port())}", "--threads=8", "app:server"]
    with Program(*arguments, env={"LMC_PREFIX": "/lmc"}) as host:
        eventually(lambda: "Serving on" in host.output, 60)
        visitor = Visitor(f"http://127.0.0.1:{port}/lmc").open()
        assert visitor.see("dataset=heart&runs=3").status["done"] == 3
        assert visitor.fetch("", headers={"Host": "rebound.example"})[0] == 403


def test_a_port_in_use_gets_a_plain_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with Program("app.py", "--port", port, env={}) as second:
            assert second.process.wait(60) == 2
            assert second.output.startswith(f"lmc-dash: Port {port} is already in use.")
            assert len(second.output.splitlines()) == 1


def client(bound, prefix="/"):
    app = flask.Flask(__name__)
    app.config[hosting.BOUND] = bound
    hosting.prepare(app, SimpleNamespace(load=dict), prefix)
    return app.test_client()


@pytest.mark.parametrize(
    ("bound", "allowed", "answered", "refused"),
    [
        ("127.0.0.1", "", "LOCALHOST:80 127.0.0.1 [::1]:8050 a.localhost", "localhost.example 192.0.2.1"),
        ("::1", "https://Lmc.example/, b.example:443", "lmc.example b.example:1 localhost", "c.example"),
        ("0.0.0.0", "localhost", "localhost:8050 192.0.2.1:8050", "rebound.example 127.0.0.1.example"),
        ("0.0.0.0", "", "any.example", ""),
        ("127.0.0.1", "*", "any.example", ""),
        (None, "", "localhost 192.0.2.1", "rebound.example"),
        (None, "lmc.example", "lmc.example", "rebound.example"),
    ],
)
def test_host_names(monkeypatch, bound, allowed, answered, refused):
    monkeypatch.setenv("LMC_ALLOWED_HOSTS", allowed)
    for names, status in ((answered, 200), (refused, 403)):
        for name in names.split():
            assert client(bound).get("/healthz", headers={"Host": name}).status_code == status, name


def test_the_prefix_gains_its_last_slash_and_must_be_a_plain_path():
    response = client("127.0.0.1", "lmc").get("/lmc?depth=2")
    assert (response.status_code, response.location) == (302, "/lmc/?depth=2")
    with pytest.raises(InputError, match="plain path"):
        hosting.clean_prefix("https://lmc.example/a")
