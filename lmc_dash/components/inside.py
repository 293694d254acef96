"""The cards of the Inside view, empty. The scripts in assets/inside fill them at each round."""

from typing import Any

from dash import html

from lmc_dash.components.basics import attributes, brand, term
from lmc_dash.components.content import content
from lmc_dash.components.document import caption, playing
from lmc_dash.components.icons import icon
from lmc_dash.components.results import results
from lmc_dash.data import drawing
from lmc_dash.data.catalogue import CATALOGUE
from lmc_dash.data.dataset import Dataset
from lmc_dash.figures.schema import Picture
from lmc_dash.figures.theme import class_colours

SUBJECTS = ("maps", "before", "tree", "after", "diagram", "rows")  # each has the id NAME-panel
STARTS = ("moons", "circles", "spiral", "checkerboard", "gaussians", "spiral3")
HELP = {
    "before": "The model gives every point a score: the sum of all the earlier trees. The sign is its "
    "answer, and the further from 0, the surer it is. A training row's weight is how hard it pulls on the "
    "next tree.",
    "tree": "A small tree is fitted to the weighted rows. It cuts them into groups, its leaves, and gives "
    "each group one step to add to its scores.",
    "after": "The scores with this round's steps added. The next round starts from here.",
    "diagram": "A row starts at the top and answers each question. The leaf where it ends adds its step, "
    "which already holds the learning rate, to the row's score. A branch is as thick as its share of the "
    "rows.",
    "rows": "A row's weight is the size of its gradient, as a share of the total. Pick a row here or in a "
    "picture above, to follow it through the tree and through all the rounds.",
    "total": "The sum of the sizes of the training rows' gradients before this round, drawn on a log scale. "
    "The dots show shares of it, so some stay large even when little is left to correct.",
    "plane": "Up: how much the scores tell about the training rows' labels. Across: how much they tell "
    "about which row it is. As the scores below pile up at the two ends, rows look alike, and the model "
    "moves left.",
}
UNCOUNTED: dict[str, Any] = {"disable_n_clicks": True}  # or Dash renders it again at each click
KEYBOARD = "Drawing area. The arrows move a pointer, further with Shift. Enter uses the tool there."


def layout() -> list[Any]:
    pictures = [_picture("before", "Before"), _picture("tree", "This tree"), _picture("after", "After")]
    maps = [_narration(), _tools(), html.Div(pictures, className="sum"), html.Div(className="dot-key")]
    named = attributes(aria_labelledby="inside-headline")
    return [
        html.Section(maps, id="maps-panel", className="card maps-card", **UNCOUNTED, **named),
        _diagram(),
        _rows(),
        html.Section(html.H2(term("Run 1 on the plane", HELP["plane"])), className="card plane-card"),
    ]


def standalone(picture: Picture, dataset: Dataset, given: Any, round: int | None) -> str:
    """The view in one file. `given` is for assets/inside/standalone.js."""
    masthead = html.Header([brand(), caption(picture, dataset.credit)], className="masthead")
    body = [masthead, html.Main([results(), html.Div(layout(), id="inside", className="view")])]
    script = "inside/standalone.js"
    return playing(
        content(picture),
        dataset.name,
        body,
        "app standalone inside-page",
        round,
        ["inside.css"],
        script,
        given,
    )


def _narration() -> html.Header:
    words = [html.H1("Growing the first trees…", id="inside-headline"), html.P(id="inside-sentence")]
    total = [term("Total weight", HELP["total"]), html.B(id="total-weight"), html.Canvas()]
    return html.Header([html.Div(words), html.Div(total, className="total")], className="round-summary")


def _picture(name: str, title: str) -> html.Figure:
    heading = html.H2(term(title, HELP[name]), id=f"{name}-title")
    words = [
        heading,
        html.Span(id=f"{name}-value", className="value"),
        html.P(id=f"{name}-hint", className="hint"),
    ]
    canvas = html.Canvas(
        id=f"{name}-map", role="img", **UNCOUNTED, **attributes(aria_labelledby=f"{name}-title {name}-hint")
    )
    return html.Figure(
        [html.Figcaption(words), html.Div(canvas, className="canvas")],
        id=f"{name}-panel",
        **UNCOUNTED,
        **attributes(data_picture=name),
    )


def _diagram() -> html.Section:
    up = html.Button("↑ Back up the tree", id="tree-up", className="link")
    header = html.Header([html.H2(term("The tree's questions", HELP["diagram"])), up])
    parts = [header, html.Div(id="diagram", className="canvas"), html.P(id="diagram-hint", className="hint")]
    return html.Section(
        parts, id="diagram-panel", className="card diagram-card", **attributes(aria_label="The tree")
    )


def _rows() -> html.Section:
    title = html.H2(term("Heaviest rows", HELP["rows"]), id="heaviest-title")
    heaviest = html.Div(
        [
            title,
            html.Div(
                id="heaviest", role="group", **UNCOUNTED, **attributes(aria_labelledby="heaviest-title")
            ),
        ]
    )
    chart = html.Canvas(
        id="history", role="img", **attributes(aria_label="Its score and weight at each round")
    )
    followed = [html.H2(id="row-title"), html.P(id="row-sum"), html.Div(chart, className="canvas")]
    return html.Section(
        [heaviest, html.Div(followed, className="followed")],
        id="rows-panel",
        className="card rows-card",
        **UNCOUNTED,
    )


def _tools() -> html.Div:
    def tool(name: str, words: Any, tip: str) -> html.Button:
        return html.Button(words, **attributes(data_tool=name, data_tip=tip, aria_pressed="false"))

    colours = zip(drawing.CLASSES, class_colours(len(drawing.CLASSES)), strict=True)
    brushes = [
        tool(
            str(label), [icon("circle", colour), name.capitalize()], "Drag to paint, or click for one point."
        )
        for label, (name, colour) in enumerate(colours)
    ]
    others = [
        tool("erase", "Erase", "Drag over points."),
        tool("flip", "Flip", "Click a point to change its label."),
    ]
    starts = [html.Option(CATALOGUE[name].title, value=name) for name in STARTS if name in CATALOGUE]
    start = html.Select(
        [html.Option("Start from…", value=""), *starts],
        id="start-from",
        **attributes(aria_label="Start from a data set"),
    )
    parts = [
        html.Div([*brushes, *others], className="tools", role="group", **attributes(aria_label="Tool")),
        html.Button("Undo", id="undo", className="quiet"),
        html.Button("Clear", id="clear", className="quiet"),
        start,
        html.Span(id="pad-status", className="hint", role="status"),
        html.Button("Done", id="done-drawing"),
        html.P(KEYBOARD, id="pad-help", hidden=True),
    ]
    return html.Div(parts, id="pad", className="pad")
