"""Dash components as plain HTML, for pages with no Dash: an export, a notebook's cell, a published site."""

import re
from html import escape
from typing import Any

from dash import dcc
from dash.development.base_component import Component

VOID = {"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
RENAMED = {"className": "class", "htmlFor": "for"}
DASH_ONLY = {"children", "key", "n_clicks", "n_clicks_timestamp", "disable_n_clicks", "refresh"}


def render(node: Any) -> str:
    """Text is always escaped. Of `dcc`, only a Graph and a Link mean anything without Dash."""
    if node is None:
        return ""
    if isinstance(node, list | tuple):
        return "".join(map(render, node))
    if not isinstance(node, Component):
        return escape(str(node), quote=False)
    described = node.to_plotly_json()
    props = described["props"]
    if isinstance(node, dcc.Graph):  # Dash too has Plotly draw in an inner element
        outer = {name: props.get(name) for name in ("id", "className", "style")}
        return f"<div{_attributes(outer)}><div></div></div>"
    if isinstance(node, dcc.Link):
        tag = "a"
    elif described["namespace"] == "dash_html_components":
        tag = described["type"].removesuffix("El").lower()
    else:
        raise TypeError(f"A {described['type']} cannot be shown without Dash.")
    opening = f"<{tag}{_attributes(props)}>"
    return opening if tag in VOID else f"{opening}{render(props.get('children'))}</{tag}>"


def _attributes(props: dict[str, Any]) -> str:
    written = []
    for name, value in props.items():
        if name in DASH_ONLY or value is None:
            continue
        if isinstance(value, bool) and "-" in name:  # aria-pressed="false" is not the same as none
            value = str(value).lower()
        elif name == "style":
            value = ";".join(f"{_hyphenated(key)}:{each}" for key, each in value.items())
        name = RENAMED.get(name, name.lower())
        if value is not False:
            written.append(f" {name}" if value is True else f' {name}="{escape(str(value))}"')
    return "".join(written)


def _hyphenated(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"-{capital[0].lower()}", name)
