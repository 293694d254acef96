"""The cards that show an experiment or a comparison, empty. `content` makes what goes into each part."""

from typing import Any

from dash import dcc, html

from lmc_dash.components.basics import attributes, dialog, term
from lmc_dash.components.icons import icon

SPEEDS = ("0.25", "0.5", "1", "2", "4")
HOW_TO_READ = (
    "A model gives each row a score, F. Up: how much the score tells about the row's label, Y. Across: how "
    "much it tells about which row it is, X. I(…) is the information that two things share and H(…) all that "
    "there is, so 1 means everything. A model can only be in the shaded region, and the best corner is the "
    "star."
)
PAPER = "Nikolaou, “Lossless compression & generalization in overparameterized models: the case of boosting”."
# The least that Plotly can draw. The player sends the real figure, in the page's theme and at the right size.
BLANK = {"data": [], "layout": {"xaxis": {"visible": False}, "yaxis": {"visible": False}, "width": 10}}


def results(prefix: str = "") -> html.Div:
    """The plane, the player, the panels and the verdicts. A second one in a document needs a prefix."""
    cards = [
        plane_card(prefix),
        html.Div(className="panels", **_part("panels", prefix)),
        _claims_card(prefix),
        _comparison_card(prefix),
        _numbers_dialog(prefix),
    ]
    return html.Div(cards, **_id(prefix + "results"), className="results", **attributes(data_state="waiting"))


def plane_card(prefix: str = "") -> html.Section:
    narration = [
        html.H1("Growing the first trees…", **_id(prefix + "headline"), className="headline"),
        html.P(**_id(prefix + "sentence"), className="sentence"),
        html.Div(className="room", **_part("room", prefix), **attributes(aria_hidden="true")),
        term("How to read this", HOW_TO_READ, "reading"),
    ]
    described = attributes(role="img", aria_labelledby=f"{prefix}headline {prefix}sentence")
    children = [
        html.Div(narration, className="narration"),
        html.P(className="aside", **_part("aside", prefix)),
        plot_frame("plane", prefix, **described),
        html.Div(className="legend", role="group", **_part("legend", prefix), **_named("Marks")),
        player_row(prefix),
    ]
    return html.Section(
        children, **_id(prefix + "plane-panel"), className="card hero", **_named("The information plane")
    )


def plot_frame(name: str, prefix: str = "", over: Any = None, **options: Any) -> html.Div:
    """Where the player draws the plane, or the panel of this name, with a layer under it and one over it."""
    graph = dcc.Graph(
        id=prefix + name, className="plot", figure=BLANK, responsive=False, config={"displayModeBar": False}
    )
    layers = [html.Div(className="under"), graph, html.Div(over, className="over")]
    return html.Div(layers, className="frame", **attributes(data_plot=name), **options)


def player_row(prefix: str = "") -> html.Div:
    def button(action: str, icons: list[str], label: str, tip: str) -> html.Button:
        return html.Button(
            [icon(name) for name in icons],
            **_id(prefix + action),
            className="primary" if action == "play" else "quiet",
            **attributes(data_action=action, aria_label=label, data_tip=tip),
        )

    transport = [
        button("first", ["start"], "First round", "First round (Home)"),
        button("back", ["back"], "One round back", "One round back (←)"),
        button("play", ["play", "pause"], "Play", "Play or pause (Space)"),
        button("forward", ["forward"], "One round on", "One round on (→)"),
        button("last", ["end"], "Last round", "Last round (End)"),
    ]
    # Not a dcc.Slider, which would need a new prop for every frame and stops a finger from scrolling.
    scrubber = html.Div(
        html.Div(className="thumb"),
        **_id(prefix + "scrubber"),
        className="scrubber",
        role="slider",
        tabIndex=0,
        **attributes(aria_label="Round", aria_valuemin="1", aria_valuenow="1"),
    )
    counter: list[Any] = [
        html.B(**_id(prefix + "round"), className="round"),
        " / ",
        html.Span(**_id(prefix + "last-round"), className="last-round"),
    ]
    speeds = [html.Option(f"{speed}×", value=speed) for speed in SPEEDS]
    table = attributes(id=f"{prefix}show-numbers", data_opens=f"{prefix}numbers")
    children = [
        html.Div(transport, className="transport"),
        scrubber,
        html.Span(counter, className="counter"),
        html.Select(speeds, **_id(prefix + "speed"), className="speed", **_named("Speed")),
        html.Button("Table", className="quiet show-numbers", **table),
    ]
    return html.Div(children, className="player", role="group", **_named("Player"))


def _claims_card(prefix: str) -> html.Section:
    title: list[Any] = [term("The paper's claims", PAPER), ", checked on this experiment"]
    children = [
        html.H2(title, id=f"{prefix}claims-title"),
        html.Div(className="tally", **_part("tally", prefix)),
        html.Ul(className="claims", **_part("claims", prefix)),
    ]
    named = attributes(aria_labelledby=f"{prefix}claims-title")
    return html.Section(children, **_id(prefix + "claims-panel"), className="card claims-card", **named)


def _comparison_card(prefix: str) -> html.Section:
    return html.Section(
        html.Table(className="comparison", **_part("comparison", prefix)),
        **_id(prefix + "comparison-panel"),
        className="card scrolls comparison-card",
        tabIndex=0,
        **_named("The experiments side by side"),
    )


def _numbers_dialog(prefix: str) -> html.Dialog:
    table = html.Table([html.Thead(**_part("headings", prefix)), html.Tbody()])
    region = html.Div(table, className="scrolls", tabIndex=0, role="region", **_named("One row a round"))
    return dialog(f"{prefix}numbers", "The numbers: means over the runs", region, className="numbers")


def _id(id: str) -> dict[str, Any]:
    """Dash would count each click on anything with an id, and visit every component for it."""
    return {"id": id, "disable_n_clicks": True}


def _part(name: str, prefix: str) -> dict[str, Any]:
    return _id(prefix + name) | attributes(data_part=name)


def _named(label: str) -> dict[str, Any]:
    return attributes(aria_label=label)
