"""The pages that are read, Lessons and Method. They are plain HTML, and can be read with no script."""

from collections.abc import Callable, Mapping
from functools import cache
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
from lmc_dash.components.document import document, styles
from lmc_dash.folders import shipped
from lmc_dash.lessons import Lesson
from lmc_dash.web import frame
from lmc_dash.web.lesson_list import LIST_SCRIPT, LIST_SHEETS, lesson_list


def asset_url(name: str) -> str:
    return f"assets/{name}"


def reading_page(name: str, main: str, asset: Callable[[str], str] = asset_url) -> str:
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
        progress = html.Script(type="module", src=asset_url(LIST_SCRIPT))
        return reading_page("lessons", components.render([lesson_list(lessons), progress]))

    @routes.get("/method")
    def method_page() -> str:
        return reading_page("method", method())

    return routes
