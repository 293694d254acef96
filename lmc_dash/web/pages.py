"""The pages. They are rendered here, so they paint before any script has loaded."""

import gzip
from functools import cache
from importlib.metadata import version
from typing import Any

import flask
import msgspec
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from lmc_dash.data.limits import MAX_BYTES
from lmc_dash.experiment.comparison import SWEEPS
from lmc_dash.figures.html import ASSETS, plotly_js, render
from lmc_dash.folders import shipped
from lmc_dash.lessons import Lesson
from lmc_dash.settings import DEFAULTS, SPECS, VIEW_SPECS
from lmc_dash.web.links import DEFAULT_DATASET, MOST_PINS
from lmc_dash.web.views import zipped_response

MAIN_CONTROLS = ("depth", "rounds", "bins")

SCALE_LINES = {
    "probability": "Hides differences between very sure scores.",
    "range": "Hides growing confidence: the largest score is always 1.",
    "window": "The authors' script. Hides every score below 0 or above 1.",
}


def visit(page: str, menu: dict[str, Any], dash_parts: dict[str, str]) -> str:
    """The explorer for one visitor: with their menu, and Dash's scripts."""
    own = render("visit.html", menu=list(menu.items()), dash=dash_parts)
    return page.replace("</body>", f"{own}</body>")


def explorer(lessons: dict[str, Lesson]) -> str:
    """All that is the same for everyone, to be rendered once."""
    defaults = {"dataset": DEFAULT_DATASET, **vars(DEFAULTS), "speed": 1}
    defaults |= {key: spec.choices[0] for key, spec in VIEW_SPECS.items()}
    config = {
        "defaults": defaults,
        "sweeps": SWEEPS,
        "scaleLines": SCALE_LINES,
        "mostPins": MOST_PINS,
        "mostBytes": MAX_BYTES,
        # All of them, since loading a page for the next would end a full-screen talk.
        "lessons": [_lesson(name, lesson) for name, lesson in lessons.items()],
    }
    modules = [
        path.relative_to(ASSETS).as_posix()
        for part in ("stage", "page")
        for path in (ASSETS / part).glob("*.js")
    ]
    return _page(
        "explorer.html",
        config=config,
        specs=SPECS | VIEW_SPECS,
        main_controls=MAIN_CONTROLS,
        modules=modules,
        plotly_version=version("plotly"),
    )


def _lesson(name: str, lesson: Lesson) -> dict[str, Any]:
    steps = [msgspec.to_builtins(step) | {"then": step.revealed_link} for step in lesson.steps]
    return {"name": name, "title": lesson.title, "steps": steps}


def blueprint(lessons: dict[str, Lesson]) -> flask.Blueprint:
    routes = flask.Blueprint("pages", __name__)
    zipped_plotly = gzip.compress(plotly_js(), 3)

    @routes.get("/lessons")
    def lesson_list() -> str:
        return _page("lessons.html", lessons=lessons)

    @routes.get("/method")
    def method() -> str:
        return _page("method.html", body=_method_html())

    @routes.get("/plotly.js")
    def plotly() -> flask.Response:
        return zipped_response(zipped_plotly, "text/javascript", "max-age=31536000, immutable")

    return routes


def _page(template: str, **context: Any) -> str:
    return render(template, asset=lambda name: f"assets/{name}", **context)


@cache
def _method_html() -> str:
    """The docs' own page on the method, with its formulas as MathML, which needs no script and no network."""

    def typeset(formula: str, options: dict[str, Any]) -> str:
        return convert(formula, display="block" if options["display_mode"] else "inline")

    markdown = MarkdownIt().enable("table").use(anchors_plugin).use(dollarmath_plugin, renderer=typeset)
    return markdown.render((shipped("docs") / "method.md").read_text("utf-8"))
