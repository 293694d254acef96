"""Small components that every view uses."""

from typing import Any

from dash import html

from lmc_dash.components.icons import icon


def attributes(**named: Any) -> dict[str, Any]:
    """Attributes with hyphens, as keywords: `html.Button(**attributes(aria_label="Close"))`."""
    return {name.replace("_", "-"): value for name, value in named.items() if value is not None}


def term(words: str, help: str, kind: str = "") -> html.Span:
    """A word with its explanation in place, on hover, focus or touch."""
    return html.Span(words, className=f"term {kind}".strip(), tabIndex=0, **attributes(data_tip=help))


def verdict(name: str, words: str = "", evidence: str = "") -> html.Span:
    slug = name.replace(" ", "-")
    explained = attributes(data_tip=evidence, tabIndex=0) if evidence else {}
    return html.Span([icon(slug), words or name], className=f"verdict {slug}", **explained)


def dialog(id: str, title: str, *children: Any, className: str | None = None) -> html.Dialog:
    """The browser's own modal dialog. A click on anything with `data-opens` of this id opens it."""
    close = html.Button(icon("close"), className="quiet", **attributes(aria_label="Close"))
    head = html.Form([html.H2(title, id=f"{id}-title"), close], method="dialog", className="dialog-head")
    return html.Dialog(
        [head, *children], id=id, className=className, **attributes(aria_labelledby=f"{id}-title")
    )


def brand(href: str | None = None) -> html.A | html.Span:
    children: list[Any] = [html.Span(className="logo"), "LMC Explorer"]
    return html.A(children, className="brand", href=href) if href else html.Span(children, className="brand")
