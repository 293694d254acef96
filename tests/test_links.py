"""From a link, and a user's edits of it, to the link that is shown."""

import gzip
import re
from urllib.parse import urlencode

import pytest

from lmc_dash import InputError
from lmc_dash.data.library import Library
from lmc_dash.experiment.store import Store
from lmc_dash.lessons import load_lessons
from lmc_dash.web.edits import Edit, Remembered, remember, resolve
from lmc_dash.web.links import Address
from lmc_dash.web.site import Site, read_link

USUAL = "dataset=credit&depth=6&rounds=100&bins=100"


def pins(*depths):
    return urlencode([("pin", f"dataset=credit&depth={depth}") for depth in depths])


@pytest.fixture
def site():
    return Site(Library(), load_lessons(), Store())


def edited(site, query, *edits, remembered=None):
    return resolve(site, query, list(edits), remembered or Remembered(), site.library.menu(None))


def test_an_address_survives_being_written_and_read():
    address = Address.read("dataset=heart&depth=2&label_noise=0.1&drop=a%26b&drop=c&utm_source=mail")
    assert Address.read(address.query) == address
    assert address.choices.drop == ("a&b", "c")


@pytest.mark.parametrize(
    ("query", "spelling"),
    [
        ("", USUAL),
        ("?Dataset=CREDIT&depth=&show=mean&held_out=0&present=no&utm_source=mail", USUAL),
        ("runs=3&runs=7&learning-rate=0,5&held_out=on", f"{USUAL}&runs=7&learning_rate=0.5&held_out=1"),
        ("round=1,000&rounds=1,000&sweep=bins", "dataset=credit&depth=6&rounds=1000&bins=100&round=1000"),
    ],
)
def test_a_link_has_one_spelling(query, spelling):
    assert sorted(read_link(query).query.split("&")) == sorted(spelling.split("&"))
    assert read_link(read_link(query).query) == read_link(query)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("round=101", "round must be a whole number from 1 to 100"),
        ("dept=3", "Did you mean depth"),
        ("show=all", "show must be mean, runs or grid"),
        ("view=compare&sweep=colour", "A sweep goes over one of"),
        ("view=compare&sweep=depth&values=1 99", "depth must be"),
        (pins(*range(1, 8)), "Up to 6"),
        ("controls=depth,colour", "controls must be"),
    ],
)
def test_a_bad_link_is_explained(query, message):
    with pytest.raises(InputError, match=message):
        read_link(query)


def test_the_good_part_of_a_bad_link_is_kept(site):
    link, message = edited(site, "round=150&dataset=nope&depth=99&rounds=200&axes=x&lesson=none")
    assert link == read_link("rounds=200&round=150")
    assert message.endswith("The link is shown without it.")


def test_a_refused_edit_leaves_the_others_in_force(site):
    link, message = edited(site, "round=80", Edit("rounds", "20"), Edit("depth", "0"), Edit("bins", "5"))
    assert link == read_link("rounds=20&bins=5")
    assert "depth must be" in message


@pytest.mark.parametrize(
    ("query", "edit", "result"),
    [
        ("depth=12", Edit("depth", by=1), "depth=12"),
        ("rounds=17", Edit("rounds", by=1), "rounds=30"),
        ("", Edit("scale", by=-1), "scale=window"),
        ("held_out=1", Edit("held_out", []), ""),
        ("dataset=iris&positive=setosa", Edit("dataset", "heart"), "dataset=heart"),
    ],
)
def test_what_an_edit_does(site, query, edit, result):
    assert edited(site, query, edit) == (read_link(result), "")


def test_remembered_pins_never_change_what_a_link_shows(site):
    memory = Remembered(pins=["dataset=heart"])
    for query in (USUAL, f"view=compare&{USUAL}", "view=compare&sweep=bins", f"view=compare&{pins(2)}"):
        assert edited(site, query, remembered=memory)[0].shown == read_link(query).shown
    assert edited(site, USUAL, remembered=memory)[0].all("pin") == ["dataset=heart"]
    unpinned, _ = edited(site, "pin=", remembered=memory)
    assert remember(memory, unpinned, "pin=").pins == []


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LMC_HOME", str(tmp_path_factory.mktemp("home")))
        import app

    return app


def test_app_py_has_what_a_dash_user_expects(app):
    assert app.server is app.app.server
    kinds = {
        name: type(app.app.layout[name]).__name__ for name in ("dataset", "depth", "rounds", "bins", "plane")
    }
    assert kinds == {
        "dataset": "Dropdown",
        "depth": "Input",
        "rounds": "Input",
        "bins": "Input",
        "plane": "Graph",
    }


def test_files_are_compressed_and_typed_whatever_the_system_calls_them(app, monkeypatch):
    monkeypatch.setattr("mimetypes.guess_type", lambda *_, **__: ("text/plain", None))
    client = app.server.test_client()
    for name, kind in (
        ("page/main.js", "text/javascript"),
        ("page.css", "text/css"),
        ("icon.svg", "image/svg+xml"),
    ):
        assert client.get(f"/assets/{name}").mimetype == kind
    packed = client.get("/assets/page.css", headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(packed.data) == client.get("/assets/page.css").data


def test_browsers_keep_the_files_that_a_page_names(app):
    client = app.server.test_client()
    script = re.search(r'src="(assets/[^"]*dashboard.js)"', client.get("/").text)[1]
    assert client.get(f"/{script}").cache_control.max_age > 24 * 3600
