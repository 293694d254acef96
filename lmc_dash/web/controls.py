"""Controls, made from the table of settings. A control's id is the name of its link parameter."""

from collections.abc import Mapping
from typing import Any

from dash import dcc, html

from lmc_dash import components
from lmc_dash.components import attributes
from lmc_dash.settings import Spec
from lmc_dash.web.links import spelt
from lmc_dash.web.view import Menu

MOST_SEGMENTS = 3  # more choices than this go in a menu
MOST_UNSEARCHED = 40


def control(
    name: str, spec: Spec, value: Any, words: Mapping[str, str], hint: str = "", fallback: float = 0
) -> html.Div:
    """`words` renames choices. A blank number shows `hint` in its field, and `fallback` on its slider."""
    label = components.term(spec.label, spec.help)
    if spec.kind is bool:
        switch = dcc.Checklist([{"label": spec.label, "value": "1"}], ["1"] if value else [], id=name)
        kind, parts = "switch", [html.Span(label, className="label"), switch]
    elif spec.choices:
        options = options_of({choice: words.get(choice, choice) for choice in spec.choices})
        choose = segments if len(options) <= MOST_SEGMENTS else menu
        kind, parts = (
            "stacked",
            [html.Span(label, className="label"), choose(name, spec.label, options, value)],
        )
        parts += [html.P(hint, id=f"{name}-line", className="hint")] if hint else []
    else:
        field = text_field(name, spec.label, spelt(value), placeholder=hint, inputMode="decimal")
        kind, parts = "number", [html.Span(label, className="label"), field]
        parts += [_slider(name, spec, fallback if value is None else value)] if spec.stops else []
    return html.Div(parts, className=f"control {kind}", **attributes(data_control=name))


def _slider(name: str, spec: Spec, value: float) -> html.Div:
    """It moves over the places of the stops, since dcc.Slider has no logarithmic scale."""
    slider = dcc.Slider(
        0,
        len(spec.stops) - 1,
        1,
        value=nearest_stop(spec, value),
        id=f"{name}-slider",
        marks=None,
        updatemode="drag",
        allow_direct_input=False,
    )
    stops = " ".join(map(spelt, spec.stops))
    return html.Div(slider, className="slider", **attributes(data_label=spec.label, data_stops=stops))


def nearest_stop(spec: Spec, value: float) -> int:
    return min(range(len(spec.stops)), key=lambda place: abs(spec.stops[place] - value))


def text_field(id: str, label: str, value: str, **more: Any) -> html.Label:
    field = dcc.Input(value, id=id, type="text", debounce=True, spellCheck=False, **more)
    return html.Label([html.Span(label, className="unseen"), field], className="field")


def segments(id: Any, label: str, options: list[dict[str, Any]], value: str) -> html.Div:
    radios = dcc.RadioItems(options, value, id=id)
    return html.Div(radios, className="segments", role="radiogroup", **attributes(aria_label=label))


def menu(id: Any, label: str, options: list[dict[str, Any]], value: str | list[str] | None) -> html.Div:
    """Given a list of values, it lets several be chosen."""
    several = isinstance(value, list)
    dropdown = dcc.Dropdown(
        options,
        value,
        id=id,
        multi=several,
        debounce=several,
        closeOnSelect=not several,
        clearable=False,
        searchable=len(options) > MOST_UNSEARCHED,
        maxHeight=420,
    )
    return html.Div(dropdown, className="menu", role="group", **attributes(aria_label=label))


def options_of(labels: Mapping[str, str]) -> list[dict[str, Any]]:
    return [{"label": label, "value": value} for value, label in labels.items()]


def dataset_options(groups: Menu, shown: Mapping[str, str]) -> list[dict[str, Any]]:
    """Someone else's upload is in no menu, so each of `shown` gets an entry if it has none."""
    listed = {name for members in groups.values() for name, _ in members}
    others = [(name, title) for name, title in shown.items() if name not in listed]
    options: list[dict[str, Any]] = []
    for group, members in {**groups, "In this link": others}.items():
        if members:  # dcc.Dropdown has no groups, so a heading is an option that cannot be chosen
            options += [{"label": group, "value": f"#{group}", "disabled": True}, *options_of(dict(members))]
    return options


def link_button(children: Any, href: str, label: str | None = None, **more: Any) -> html.Button:
    """A button that goes to a link of this page."""
    return html.Button(children, **attributes(data_href=href, aria_label=label), **more)
