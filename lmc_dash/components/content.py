"""What the player is given: a picture's figures and numbers, and the components for `results`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from dash import html

from lmc_dash.components import tables
from lmc_dash.components.basics import attributes, term
from lmc_dash.components.icons import icon
from lmc_dash.components.results import plot_frame
from lmc_dash.figures.picture import Picture
from lmc_dash.figures.theme import Figure, colour

PLAYED = ("name", "figure", "cursor", "bars", "map")  # of a panel; the rest is in its card
SIDE_BY_SIDE = "Each path starts at its own symbol and heads for its own star."


class Content(TypedDict):
    """assets/player/types.d.ts has the same, for the browser."""

    state: Literal["single", "comparison"]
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
    given: Mapping[str, Any] = _listed(picture)
    series, checks = given.get("series", []), given.get("claims")
    headline = f"{len(series)} experiment{'' if len(series) == 1 else 's'} side by side."
    sentences = [(headline, SIDE_BY_SIDE)] if series else given["sentences"]
    unit = given.get("unit", "round").capitalize()
    parts = {
        "room": room(sentences, unit, given["rounds"]),
        "aside": given.get("aside") or [],
        "legend": [*map(_mark, given.get("legend", [])), *map(_swatch, series)],
        "panels": [panel_card(panel, prefix) for panel in given["panels"]],
        "tally": tables.tally(checks) if checks else [],
        "claims": tables.claims(checks) if checks else [],
        "comparison": tables.comparison(series, row_names or [s["label"] for s in series]) if series else [],
        "headings": tables.rounds_head(given.get("headings", {})),
    }
    return {
        "state": "comparison" if series else "single",
        "title": given["title"],
        "rounds": given["rounds"],
        "plane": given["plane"],
        "print": given["print"],
        "panels": [{key: panel[key] for key in PLAYED if key in panel} for panel in given["panels"]],
        "unit": unit,
        "numbers": given.get("numbers", {}),
        "sentences": sentences,
        "situations": [0] * given["rounds"] if series else given["situations"],
        "parts": parts,
    }


def room(sentences: Sequence[tuple[str, str]], unit: str, rounds: int) -> list[html.Span]:
    """All that may be said, unseen under what is said, so that no line is cut or moves the plane."""
    widest = re.sub(r"\d", "0", f"{max(rounds, 100):,}")
    lines = [("for-headline", f"{unit} {widest}: {headline}") for headline, _ in sentences]
    lines += [("for-sentence", re.sub(r"{\w+}", ">99.9%", rest)) for _, rest in sentences]
    return [html.Span(className=kind, **attributes(data_text=text)) for kind, text in dict.fromkeys(lines)]


def panel_card(panel: Mapping[str, Any], prefix: str = "") -> html.Section:
    keys = [part for key in panel.get("keys", []) for part in _key(key)]
    if "bars" in panel or "map" in panel:
        keys.append(html.Span(id=f"{prefix}{panel['name']}-round", className="kept-round"))
    cursor = html.Div(className="cursor") if panel.get("cursor") else None
    header = html.Header([html.H2(term(panel["title"], panel["help"])), html.Div(keys, className="keys")])
    kind = next((kind for kind in ("cursor", "bars", "map") if panel.get(kind)), "still")
    return html.Section(
        [header, plot_frame(panel["name"], prefix, cursor)],
        id=f"{prefix}{panel['name']}-panel",
        className="card panel",
        **attributes(aria_label=panel["title"], data_kind=kind),
    )


def _key(key: Mapping[str, Any]) -> list[html.Span]:
    style = {"--key": colour(key["colour"]), "--dash": key["dash"]}
    line = html.Span(term(key["label"], key["help"]), className="key", style=style)
    return [line, html.Span(**attributes(data_number=key["number"]))] if key.get("number") else [line]


def _mark(mark: Mapping[str, Any]) -> html.Button:
    words = [mark["label"], html.Small(mark["when"])] if mark["when"] else mark["label"]
    return html.Button(
        [icon(mark["symbol"], mark["colour"]), html.Span(words)],
        className="quiet mark",
        **attributes(data_mark=mark["name"], data_round=mark["round"], data_tip=mark["help"]),
    )


def _swatch(series: Mapping[str, Any]) -> html.Span:
    return html.Span([icon(series["symbol"], series["colour"]), series["label"]], className="swatch")


def _listed(picture: Any) -> Any:
    """A picture whose panels are given by name, with them in a list."""
    if isinstance(picture["panels"], list):
        return picture
    panels = []
    for name, figure in picture["panels"].items():
        if not figure:
            continue
        panel = {"name": name, "title": name.capitalize(), "help": name, "figure": figure}
        if "counts" in figure:
            sides = zip(picture["classes"], ("negative", "positive"), (-1, 1), strict=False)
            series = [{"label": n, "colour": c, "base": 0, "height": h} for n, c, h in sides]
            panel["bars"] = {"rounds": figure["rounds"], "counts": figure["counts"], "series": series}
        elif "shades" in figure:
            palette = [["positive" if s > 127 else "negative", abs(s - 127.5) / 340] for s in range(256)]
            panel["map"] = {"rounds": figure["rounds"], "shades": figure["shades"], "palette": palette}
        else:
            panel["cursor"] = True
        panels.append(panel)
    return picture | {"panels": panels, "headings": {name: name for name in picture.get("numbers", ())}}
