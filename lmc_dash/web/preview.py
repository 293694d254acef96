"""The dialog for a user's own table: its first rows as they were read, and the controls that change that.

Like the page, it is drawn from a query: the draft, which names the table and its reading.
"""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import dash
from dash import Input, Output, State, dcc, html

from lmc_dash import components
from lmc_dash.components import attributes
from lmc_dash.data.choices import OPTIONS, Choices
from lmc_dash.data.limits import MAX_BYTES
from lmc_dash.data.preview import Preview, PreviewColumn
from lmc_dash.data.table import Guess
from lmc_dash.data.targets import MAX_CLASSES
from lmc_dash.data.words import counted
from lmc_dash.errors import InputError
from lmc_dash.web import controls
from lmc_dash.web.links import Address, changed, pairs_of
from lmc_dash.web.site import Site
from lmc_dash.web.uploads import owner

FIELDS = ("target", "positive", "sheet", "header", "separator", "decimal", "encoding", "missing")
MARKS = {",": ", (comma)", ".": ". (point)", ";": "; (semicolon)"}  # alone, they look like an empty field
COLUMNS_AT_ONCE = 30
EVERY_CLASS = " "  # no class has this name, and a blank choice is no choice
BY_COLUMN = dict.fromkeys(("target", "positive", "drop", "keep", "number", "category"))
# What no longer applies once an option has changed: the columns may be others, or the classes.
OUTDATES = {"target": {"positive": None}, "sheet": BY_COLUMN, "header": BY_COLUMN, "separator": BY_COLUMN}


def dialog() -> html.Dialog:
    formats = "CSV, TSV, text, Excel, ODS, ARFF, Parquet or .mat, also zipped"
    about = (
        f"or drop one here: {formats}, up to {MAX_BYTES // 10**6} MB. "
        "It stays on this server until you remove it, and only someone with its link can open it."
    )
    chooser = [html.Button("Choose a file…", id="choose-file"), html.P(about, className="hint")]
    return components.dialog(
        "own-data",
        "Your own data",
        html.Div(chooser, id="drop-zone", **attributes(data_most_bytes=MAX_BYTES)),
        html.P(id="reading", role="status"),
        html.Div(id="preview"),
        dcc.Store("draft"),
        dcc.Store("previewed", data=""),
    )


def preview(site: Site, draft: str, is_owned: bool, problem: str = "") -> list[Any]:
    address = Address.read(draft)
    shown = site.library.preview(address.dataset, address.choices)
    problem = problem or shown.problem or ""
    fields = [*_labels(shown), *map(_option, shown.guesses)]
    parts: list[Any] = [html.Div(fields, className="reading-options")]
    if shown.columns:
        parts += _rows(shown, draft, address.choices)
        parts.append(
            html.Ul([html.Li(note) for note in shown.notes], id="preview-notes", className="hint", tabIndex=0)
        )
    if problem:
        parts.append(_notice(problem))
    source = attributes(data_source=urlencode(address.source))
    use = html.Button(
        "Run on this data", id="use-data", className="primary", disabled=bool(shown.problem), **source
    )
    remove = html.Button(
        "Remove from the server", id="remove-upload", value=address.dataset, hidden=not is_owned
    )
    return [*parts, html.Div([remove, use], className="row")]


def refusal(problem: str) -> list[Any]:
    """A file that cannot be read is not kept, so it is sent again with the options that may mend it."""
    fields = [
        _labelled(name, controls.text_field(f"retry-{name}", OPTIONS[name].label, "", name=name))
        for name in ("separator", "header", "encoding", "sheet")
    ]
    again = html.Button("Read it again", id="resend")
    return [_notice(problem), html.Div([*fields, again], className="reading-options")]


def _notice(problem: str) -> html.Div:
    return html.Div(html.P(problem, role="alert"), className="notice")


def _labelled(name: str, field: Any) -> html.Div:
    option = OPTIONS[name]
    help = f"{option.help[0].upper()}{option.help[1:]}."
    return html.Div(
        [html.Span(components.term(option.label, help), className="label"), field], id=f"{name}-option"
    )


def _labels(shown: Preview) -> list[html.Div]:
    if not shown.columns:
        return []
    names = {name: name for name in dict.fromkeys([*shown.targets, shown.target or shown.columns[-1].name])}
    classes = {each.name: f"{each.name} ({counted(each.count, 'row')})" for each in shown.classes}
    if 2 < len(classes) <= MAX_CLASSES:
        classes = {EVERY_CLASS: f"All {len(classes)} classes"} | classes
    positive = shown.positive or (EVERY_CLASS if EVERY_CLASS in classes else None)
    target = controls.menu("target", "Target", controls.options_of(names), shown.target)
    among = controls.menu("positive", "Positive class", controls.options_of(classes), positive)
    return [_labelled("target", target), *([_labelled("positive", among)] if classes else [])]


def _option(guess: Guess) -> html.Div:
    """A blank field leaves the choice to the reader, and shows its guess."""
    name, label, value = guess.option, OPTIONS[guess.option].label, str(guess.value)
    if name == "sheet":
        sheets = controls.options_of({each: each for each in (value, *guess.alternatives)})
        return _labelled(name, controls.menu(name, label, sheets, value))
    usual = dict.fromkeys(map(str, (*guess.alternatives, *OPTIONS[name].suggestions)))
    field = controls.text_field(
        name, label, value if guess.chosen else "", placeholder=MARKS.get(value, value), list=f"{name}-list"
    )
    suggestions = html.Datalist([html.Option(value=each) for each in usual], id=f"{name}-list")
    return _labelled(name, html.Div([field, suggestions], title=guess.text))


def _rows(shown: Preview, draft: str, choices: Choices) -> list[Any]:
    """The target comes first, so that it is in sight. A wide table is shown some columns at a time."""
    features = [column for column in shown.columns if column.name != shown.target]
    given = dict(pairs_of(draft)).get("from", "")
    start = int(given) if given.isdecimal() and int(given) < len(features) else 0
    columns = [column for column in shown.columns if column.name == shown.target]
    columns += features[start : start + COLUMNS_AT_ONCE]
    size: list[Any] = [
        f"{shown.title}: {counted(shown.rows, 'row')}, {counted(len(shown.columns), 'column')}. "
    ]
    for words, other in (
        ("Earlier columns", start - COLUMNS_AT_ONCE),
        ("More columns", start + COLUMNS_AT_ONCE),
    ):
        if 0 <= other < len(features):
            size.append(_draft_button(words, draft, {"from": other}, className="link"))
    kinds = ["target" if each.name == shown.target else "" if each.used else "unused" for each in columns]
    head = [
        html.Th(_heading(column, kind == "target", draft, choices), scope="col", className=kind)
        for column, kind in zip(columns, kinds, strict=True)
    ]
    body = [
        html.Tr([html.Td(cell or "–", className=kind) for cell, kind in zip(row, kinds, strict=True)])
        for row in zip(*(column.read for column in columns), strict=False)
    ]
    table = html.Table([html.Thead(html.Tr(head)), html.Tbody(body)], id="preview-rows")
    region = attributes(role="region", tabIndex=0, aria_label="The first rows, as they were read")
    return [html.P(size, id="preview-size", className="hint"), html.Div(table, className="scrolls", **region)]


def _heading(column: PreviewColumn, is_target: bool, draft: str, choices: Choices) -> list[Any]:
    name = column.name

    def only(among: tuple[str, str], chosen: str | None) -> dict[str, list[str]]:
        """Of two options that list columns, this column goes in the chosen one, or in neither."""
        others = {option: [each for each in getattr(choices, option) if each != name] for option in among}
        return others | ({chosen: [*others[chosen], name]} if chosen else {})

    title = html.Span(name, title=name, className="name")
    if is_target:
        return [title, html.Small("target")]
    toggled = None if column.used != column.used_by_default else "drop" if column.used else "keep"
    checkbox = {"role": "checkbox", "aria-checked": str(column.used).lower(), "aria-label": f"Use {name}"}
    use = _draft_button(
        title, draft, only(("drop", "keep"), toggled), disabled=column.kind == "empty", **checkbox
    )
    if not column.used:
        return [use, html.Small(f"left out: {column.reason}", title=column.reason)]
    types = []
    for option, kinds in (("number", ("number", "date")), ("category", ("category",))):
        is_so = column.kind in kinds
        # A click on the type in force gives the choice back to the reader.
        changes = only(("number", "category"), None if is_so else option)
        about = {"aria-pressed": str(is_so).lower(), "aria-label": f"Read {name} as {option}"}
        types.append(_draft_button(column.kind if is_so else option, draft, changes, **about))
    return [use, html.Div(types, className="types")]


def _draft_button(children: Any, draft: str, changes: dict[str, Any], **more: Any) -> html.Button:
    return html.Button(
        children, **attributes(data_draft=urlencode(changed(pairs_of(draft), changes))), **more
    )


def register(app: dash.Dash, site: Site) -> None:
    @app.callback(
        Output("preview", "children"),
        Output("previewed", "data"),
        Output("reading", "children"),
        Input("draft", "data"),
        State("previewed", "data"),
        *(Input(name, "value", allow_optional=True) for name in FIELDS),
    )
    def show_preview(asked: dict[str, Any] | None, previewed: str, *_: Any) -> tuple[list[Any], str, Any]:
        name = dash.ctx.triggered_id
        draft, problem = previewed, ""
        if name in FIELDS and "draft.data" not in dash.ctx.triggered_prop_ids:
            value = str(dash.ctx.inputs[f"{name}.value"] or "")
            changes = {name: value.split(",") if OPTIONS[name].repeatable else value}
            edited = urlencode(changed(pairs_of(draft), changes | OUTDATES.get(name, {})))
            try:
                draft = edited if _differs(edited, draft, name) else draft
            except InputError as error:
                problem = str(error)
        elif asked and asked.get("is_refused"):
            return refusal(str(asked.get("problem"))), "", ""
        elif asked:
            draft, problem = str(asked.get("query", "")), str(asked.get("problem", ""))
        if not draft:
            return [_notice(problem)] if problem else [], "", dash.no_update if not problem else ""
        try:
            is_owned = site.library.is_owned(Address.read(draft).dataset, owner())
            return preview(site, draft, is_owned, problem), draft, ""
        except InputError as error:
            return [_notice(str(error))], "", ""


def _differs(edited: str, draft: str, name: str) -> bool:
    """A field reports its value whenever it loses the focus, changed or not."""
    new, old = Address.read(edited).choices, Address.read(draft).choices
    return replace(old, **{name: getattr(new, name)}) != old
