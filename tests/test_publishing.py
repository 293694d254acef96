import base64
import re
import zlib

import pytest

from lmc_dash import InputError, publishing
from lmc_dash.cli import main
from lmc_dash.data.library import Library
from lmc_dash.experiment.store import Store
from lmc_dash.publishing.folder import LIST, SiteFolder
from lmc_dash.publishing.pages import relinked
from lmc_dash.publishing.plan import Plan
from lmc_dash.web.lesson_check import checked_lessons
from lmc_dash.web.site import Site

SMALL = "--over depth --values 2 --over rounds --values 5 --over bins --values 10 --over runs --values 2"


@pytest.fixture
def without_lessons(monkeypatch):
    monkeypatch.setattr(publishing, "checked_lessons", lambda folder, library: {})


def words_in(folder):
    """All that someone who has the site can read."""
    pages = [re.search('"(.*)"', path.read_text())[1] for path in folder.glob("pages/*.js")]
    unpacked = [zlib.decompress(base64.b64decode(page)).decode() for page in pages]
    return "".join([*unpacked, *(path.read_text("utf-8") for path in folder.glob("*.html"))])


def build(folder, files):
    with SiteFolder(folder, files) as site:
        for name, text in files.items():
            site.write(name, text.encode())


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != LIST]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_table_is_published_only_when_it_is_named(without_lessons, tmp_path, capsys):
    (data := tmp_path / "data").mkdir()
    for name, label in [("open set.csv", "blooming"), ("grades.csv", "expelled")]:
        (data / name).write_text(
            "a,b,c,y\n" + "".join(f"{n % 7},{n % 5},{n % 9},{['no', label][n % 2]}\n" for n in range(60))
        )
    site = tmp_path / "site"
    common = [
        "publish",
        str(site),
        "--data",
        str(data),
        *SMALL.split(),
        "--over",
        "dataset",
        "--values",
        "heart",
    ]
    main([*common, "open set.csv"])
    assert re.search(
        "own data: open set.csv.*Not published.*file-grades-csv", capsys.readouterr().out, re.DOTALL
    )
    words = words_in(site)
    assert "blooming" in words
    assert Library().load("heart").credit[:30] in (site / "about.html").read_text("utf-8")
    assert [secret for secret in ("expelled", "grades", str(tmp_path)) if secret in words] == []
    main(common)
    assert "blooming" not in words_in(site), "building again takes it off"


def test_building_again_replaces_only_its_own_files(tmp_path):
    (tmp_path / "CNAME").write_text("mine")
    build(tmp_path, {"index.html": "1", "pages/old.js": "1"})
    (tmp_path / "pages" / "notes.js").write_text("mine")
    build(tmp_path, {"index.html": "2", "pages/new.js": "2"})
    assert contents(tmp_path) == {
        "CNAME": "mine",
        "pages/notes.js": "mine",
        "index.html": "2",
        "pages/new.js": "2",
    }


def test_a_file_of_the_users_is_never_overwritten(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match=r"index\.html is not from an earlier build"):
        publishing.publish(tmp_path)
    assert contents(tmp_path) == {"index.html": "mine"}


def test_the_list_cannot_name_a_file_outside_the_folder(tmp_path):
    (site := tmp_path / "site").mkdir()
    (tmp_path / "thesis.tex").write_text("mine")
    (site / LIST).write_text("../thesis.tex\n")
    build(site, {"index.html": "1"})
    assert (tmp_path / "thesis.tex").exists()


def test_a_build_that_is_stopped_leaves_the_last_site(tmp_path):
    build(tmp_path, {"index.html": "1"})
    with pytest.raises(KeyboardInterrupt), SiteFolder(tmp_path) as site:
        site.write("index.html", b"2")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"index.html": "1"}


@pytest.mark.parametrize(
    ("grid", "words"),
    [
        ({"depth": [0]}, "depth"),
        ({"dpeth": [1]}, "dpeth"),
        ({"dataset": ["credt"]}, "credit"),
        ({"seed": range(100)}, "up to 5,000"),
    ],
)
def test_a_slip_in_the_grid_is_refused_before_anything_is_written(tmp_path, grid, words):
    with pytest.raises(InputError, match=words):
        publishing.publish(tmp_path / "site", grid)
    assert not (tmp_path / "site").exists()


def test_every_control_of_the_default_site_leads_to_a_page():
    library = Library()
    site = Site(library, checked_lessons(None, library), Store(on_disk=False))
    plan = Plan.of(site, {})
    hrefs = {
        link.href(**{name: value})
        for link in plan.cells
        for name, values in plan.controls(link).items()
        for value in values
    }
    assert len(hrefs) > 100
    assert {site.link(href) for href in hrefs} <= set(plan.links)
    assert {link.get("lesson") for link in plan.links} == {"", *site.lessons}


def test_links_name_files_and_text_is_left_alone():
    served = '<a id="a" href="./?x=1"></a><a href="method#y"></a><a href="methods"></a> href="./"'
    assert relinked(served) == served.replace("./?", "index.html?").replace("method#", "method.html#")
