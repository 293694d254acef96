"""What the player is given: a picture's figures and numbers, and the components for `results`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from dash import html

from lmc_dash.components import comparison, tables
from lmc_dash.components.basics import attributes, term
from lmc_dash.components.icons import icon
from lmc_dash.components.results import plot_frame
from lmc_dash.figures.schema import Key, LegendEntry, Panel, Picture
from lmc_dash.figures.theme import Figure, colour

LAYERS = ("cursor", "bars", "map")  # what the player can move over a panel


class Content(TypedDict):
    """assets/player/types.d.ts has the same, for the browser."""

    state: Literal["single", "comparison"]
    still: bool
    title: str
    rounds: int
    plane: Figure
    print: Figure
    panels: list[dict[str, Any]]
    unit: str
    numbers: Mapping[str, list[float | None]]
    sentences: Sequence[tuple[str, str]]
    situations: list[int]
    parts: dict[str, Any]


def content(picture: Picture, row_names: Sequence[Any] | None = None, prefix: str = "") -> Content:
    """`row_names` has the children of the first cell of each row of a comparison, if not just its label."""
    series, checks, still = picture.get("series", []), picture.get("claims"), bool(picture.get("still"))
    sentences = picture["sentences"]
    unit = picture.get("unit", "round").capitalize()
    widest_round = re.sub(r"\d", "0", f"{max(picture['rounds'], 100):,}")
    marks: list[Any] = [_mark(mark) for mark in picture.get("legend", [])]
    parts = {
        "room": room(sentences, "" if still else f"{unit} {widest_round}: "),
        "aside": picture.get("aside") or [],
        "legend": marks or [_swatch(each) for each in series if each["colour"]],
        "panels": [panel_card(panel, prefix) for panel in picture["panels"]],
        "tally": tables.tally(checks) if checks else [],
        "claims": tables.claims(checks) if checks else [],
        "comparison": comparison.table(series, row_names or [s["label"] for s in series]) if series else [],
        "headings": tables.rounds_head(picture.get("headings", {})),
    }
    played = ("name", "figure", *LAYERS)
    return {
        "state": "comparison" if series else "single",
        "still": still,
        "title": picture["title"],
        "rounds": picture["rounds"],
        "plane": picture["plane"],
        "print": picture["print"],
        "panels": [
            {key: value for key, value in each.items() if key in played} for each in picture["panels"]
        ],
        "unit": unit,
        "numbers": picture.get("numbers", {}),
        "sentences": sentences,
        "situations": picture.get("situations") or [0] * picture["rounds"],
        "parts": parts,
    }


def room(sentences: Sequence[tuple[str, str]], opening: str) -> list[html.Span]:
    """All that may be said, unseen under what is said, so that no line is cut or moves the plane."""
    headlines = dict.fromkeys(opening + headline for headline, _ in sentences)
    rests = dict.fromkeys(re.sub(r"{\w+}", ">99.9%", rest) for _, rest in sentences)
    # The few longest will do, and each component costs Dash time.
    return [
        html.Span(className=kind, **attributes(data_text=text))
        for kind, lines in (("for-headline", headlines), ("for-sentence", rests))
        for text in sorted(lines, key=len)[-3:]
    ]


def panel_card(panel: Panel, prefix: str = "") -> html.Section:
    kind = next((layer for layer in LAYERS if panel.get(layer)), "still")
    keys = [part for key in panel.get("keys", []) for part in _key(key)]
    if kind in ("bars", "map"):
        keys.append(html.Span(id=f"{prefix}{panel['name']}-round", className="kept-round"))
    cursor = html.Div(className="cursor") if kind == "cursor" else None
    header = html.Header([html.H2(term(panel["title"], panel["help"])), html.Div(keys, className="keys")])
    return html.Section(
        [header, plot_frame(panel["name"], prefix, cursor)],
        id=f"{prefix}{panel['name']}-panel",
        className="card panel",
        disable_n_clicks=True,
        **attributes(aria_label=panel["title"], data_kind=kind),
    )


def _key(key: Key) -> list[html.Span]:
    style = {"--key": colour(key["colour"]), "--dash": key["dash"]}
    line = html.Span(term(key["label"], key["help"]), className="key", style=style)
    return [line, html.Span(**attributes(data_number=key["number"]))] if key.get("number") else [line]


def _mark(mark: LegendEntry) -> html.Button:
    words: Any = [mark["label"], html.Small(mark["when"])] if mark["when"] else mark["label"]
    return html.Button(
        [icon(mark["symbol"], mark["colour"]), html.Span(words)],
        className="quiet mark",
        **attributes(data_mark=mark["name"], data_round=mark["round"], data_tip=mark["help"]),
    )


def _swatch(series: Mapping[str, Any]) -> html.Span:
    return html.Span([icon(series["symbol"], series["colour"]), series["label"]], className="swatch")
