"""The docs' examples run, and their links lead somewhere."""

import doctest
import re

import pytest

import lmc_dash
from lmc_dash import api, results
from lmc_dash.experiment import comparison, outcome
from lmc_dash.lessons import load_lessons
from lmc_dash.settings import SPECS
from tests.serving import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks("python.md", "python"):
        exec(block, names)
    assert names["boosted"].to_dict()["lmc"]["round"], "LightGBM reaches the star"
    assert len([each for each in names["five"].figure().data if each.marker.symbol == "star"]) == 1
    network = names["network"].to_dict()["mean"]
    assert len(network["ify"]) == 60
    assert network["ify"][-1] > network["ify"][0]


@pytest.mark.parametrize("module", [api, results, outcome, comparison])
def test_the_docstrings_examples_hold(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = doctest.testmod(module, extraglobs={name: getattr(lmc_dash, name) for name in lmc_dash.__all__})
    assert (found.failed, found.attempted > 0) == (0, True)


def test_the_example_lesson_loads(tmp_path):
    (tmp_path / "mine.toml").write_text(blocks("teaching.md", "toml")[0], "utf-8")
    assert load_lessons(tmp_path)["mine"].steps[0].question


def test_every_setting_is_documented_with_its_range():
    page = (ROOT / "docs" / "using.md").read_text("utf-8")
    for name, spec in SPECS.items():
        assert re.search(rf"\| `{name}` \|.*\| {re.escape(spec.allowed)} \|", page), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
