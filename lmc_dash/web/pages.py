"""The pages that are read, Lessons and Method. They are plain HTML, and can be read with no script."""

import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from io import BytesIO
from itertools import pairwise
from typing import Any

import flask
from dash import html
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from lmc_dash import components
from lmc_dash.components import attributes
from lmc_dash.components.document import ASSETS, SHEETS, bundle, document, styles
from lmc_dash.folders import shipped
from lmc_dash.lessons import Lesson
from lmc_dash.web import frame
from lmc_dash.web.lesson_list import LIST_SCRIPT, LIST_SHEETS, lesson_list

PAGE_SHEETS = (*SHEETS, "controls.css", "page.css", "lesson.css")
# Each of these joins many files, to spare a first visit their requests.
SCRIPT, SHEET = "dashboard.js", "dashboard.css"
YEAR = 365 * 24 * 3600


@cache
def assets_version() -> str:
    files = sorted(path for path in ASSETS.rglob("*") if path.is_file())
    return hashlib.sha1(b"".join(path.read_bytes() for path in files)).hexdigest()[:10]


def asset_url(name: str) -> str:
    return f"assets/{name}"


def served_url(name: str) -> str:
    """Browsers may keep this for good. The version is in the path, so that relative imports have it too."""
    return f"assets/{assets_version()}/{name}"


@cache
def _joined() -> dict[str, str]:
    sheets = "".join((ASSETS / name).read_text("utf-8") for name in PAGE_SHEETS)
    return {SCRIPT: bundle("page/main.js"), SHEET: sheets}


def reading_page(name: str, main: str, asset: Callable[[str], str] = served_url) -> str:
    masthead = components.render(frame.masthead(frame.tabs(None, name)))
    sheets = LIST_SHEETS if name == "lessons" else ("base.css", "reading.css")
    return document(frame.READING[name], styles(asset, sheets), masthead + main, kind="")


@cache
def method() -> str:
    """The docs' own page on the method, with its formulas as MathML, which needs no script and no network."""

    def typeset(formula: str, options: dict[str, Any]) -> str:
        return convert(formula, display="block" if options["display_mode"] else "inline")

    markdown = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=typeset)
    markdown.use(anchors_plugin, max_level=3, permalink=True, permalinkSymbol="#")
    tokens = markdown.parse((shipped("docs") / "method.md").read_text("utf-8"))
    sections = [
        html.Li(html.A(title.content, href=f"#{heading.attrs['id']}"))
        for heading, title in pairwise(tokens)
        if heading.type == "heading_open" and heading.tag == "h2"
    ]
    contents = html.Nav(
        [html.B("Contents"), html.Ol(sections)], className="contents", **attributes(aria_label="Contents")
    )
    text = markdown.renderer.render(tokens, markdown.options, {})
    main = f'<main class="reading card">{text}</main>'
    return f'<div class="with-contents">{components.render(contents)}{main}</div>'


def blueprint(lessons: Mapping[str, Lesson]) -> flask.Blueprint:
    routes = flask.Blueprint("pages", __name__)

    @routes.get("/lessons")
    def lessons_page() -> str:
        progress = html.Script(type="module", src=served_url(LIST_SCRIPT))
        return reading_page("lessons", components.render([lesson_list(lessons), progress]))

    @routes.get(f"/{served_url('<path:name>')}")
    def asset(name: str) -> flask.Response:
        if name not in (SCRIPT, SHEET):
            return flask.send_from_directory(ASSETS, name, max_age=YEAR)
        return flask.send_file(BytesIO(_joined()[name].encode()), download_name=name, max_age=YEAR)

    @routes.get("/method")
    def method_page() -> str:
        return reading_page("method", method())

    return routes
