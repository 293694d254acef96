import re
from html.parser import HTMLParser

import pytest
from dash import dcc, html

from lmc_dash import Settings, components, run
from lmc_dash.components import tables
from lmc_dash.components.icons import DRAWINGS
from lmc_dash.figures.marks import STYLES
from lmc_dash.figures.picture import picture
from lmc_dash.figures.series import series_style
from lmc_dash.theory.claims import CLAIMS

MARKUP = """</script><img src=x onerror="alert('x')"> & co"""


class Parsed(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def heart():
    return picture(run("heart", Settings(runs=3, rounds=12), cache=False))


def test_components_are_rendered_as_the_html_that_dash_makes():
    named = components.attributes(aria_pressed=False, data_round=None)
    button = html.Button(["a", html.Br(), 2, None], className="k", disabled=True, hidden=False, **named)
    assert components.render(button) == '<button class="k" disabled aria-pressed="false">a<br>2</button>'
    cell = html.Td(colSpan=2, n_clicks=3, style={"fontSize": "1em", "--key": "red"})
    assert Parsed(components.render(cell)).tags == [
        ("td", {"colspan": "2", "style": "font-size:1em;--key:red"})
    ]


def test_a_component_that_needs_dash_is_refused():
    with pytest.raises(TypeError, match="Slider"):
        components.render(html.Div(dcc.Slider(0, 1)))


def test_text_stays_text():
    parsed = Parsed(components.render(components.term(MARKUP, MARKUP)))
    assert [(tag, each["data-tip"]) for tag, each in parsed.tags] == [("span", MARKUP)]
    assert parsed.text == MARKUP


def test_text_stays_text_in_an_exported_page_and_in_a_cell(heart):
    hostile = heart | {"caption": MARKUP, "title": MARKUP, "aside": MARKUP}
    [(tag, frame)] = Parsed(components.cell(hostile, MARKUP)).tags
    assert tag == "iframe"
    for page in (components.standalone(hostile, MARKUP, MARKUP), frame["srcdoc"]):
        parsed = Parsed(page)
        assert "img" not in dict(parsed.tags)
        assert f"{MARKUP} {MARKUP}" in parsed.text


def test_every_part_is_filled_and_a_prefix_keeps_ids_apart(heart):
    def markup(prefix):
        parts = components.content(heart, prefix=prefix)["parts"]
        tags = [
            each for _, each in Parsed(components.render([components.results(prefix), *parts.values()])).tags
        ]
        assert {each["data-part"] for each in tags if "data-part" in each} == set(parts)
        return [each["id"] for each in tags if "id" in each]

    ids = markup("") + markup("other-")
    assert len(set(ids)) == len(ids)


def test_every_symbol_and_verdict_has_an_icon():
    assert {style.symbol for style in STYLES.values()} | {series_style(n).symbol for n in range(28)} <= set(
        DRAWINGS
    )
    verdicts = ["holds", "in part", "fails", "unclear", "does not apply", "holds"]
    checks = {name: {"verdict": each, "evidence": "."} for name, each in zip(CLAIMS, verdicts, strict=True)}
    icons = re.findall(r"icon-([\w-]+)", components.render(tables.claims(checks)))
    assert icons == [each.replace(" ", "-") for each in verdicts]
