"""Compare: pinned experiments, or a sweep, laid over each other."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from dash import html

from lmc_dash import components
from lmc_dash.components import attributes
from lmc_dash.data.catalogue import PAPER_SETS
from lmc_dash.data.choices import NO_CHOICES
from lmc_dash.experiment.comparison import labels
from lmc_dash.experiment.grid import SWEEPS, Grid
from lmc_dash.figures import exports
from lmc_dash.figures.picture import comparison_picture
from lmc_dash.settings import SPECS
from lmc_dash.web import controls
from lmc_dash.web.links import SOURCE, Address, Changes, Link, dataset_name, spelt
from lmc_dash.web.view import PICTURE, Menu, Parts, Readings, Scene, View

PINS = "pins"  # in the menu of what to compare


def swept(link: Link) -> str:
    """The setting that is swept, or nothing if the pins are shown."""
    return link.get("sweep").strip().lower().replace("-", "_") or ("" if link.pins else "depth")


def grid(link: Link) -> Grid:
    return Grid.read({swept(link): link.get("values") or None}, link.address.settings)


def experiments(link: Link) -> list[Address]:
    if not swept(link):
        return list(link.pins)
    base = link.address
    # `reading` says how a table in a sweep of data sets is read.
    readings = {each.dataset: each.choices for each in [base, *map(Address.read, link.all("reading"))]}
    addresses = []
    for cell in grid(link).cells:
        name = dataset_name(cell.pop("dataset", base.dataset))
        addresses.append(Address(name, readings.get(name, NO_CHOICES), replace(base.settings, **cell)))
    return addresses


def draw(scene: Scene) -> Parts:
    link, names = scene.link, labels(scene.experiments)
    rows = [_row_name(link, address, name) for address, name in zip(link.shown, names, strict=True)]
    return {PICTURE: components.content(comparison_picture(names, scene.outcomes, link.get("axes")), rows)}


def _row_name(link: Link, address: Address, name: str) -> list[Any]:
    """It opens that experiment in Explore. A pinned one can be removed."""
    opener = html.A(name, href=link.opening(address), title=name)
    if swept(link):
        return [opener]
    others = [pin.query for pin in link.pins if pin != address]
    href = link.href(pin=others) if others else link.href(pin="", view=None)
    unpin = controls.link_button(components.icon("close"), href, className="quiet", label=f"Unpin {name}")
    return [opener, unpin]


def export(scene: Scene, kind: str, paused_at: int | None) -> str | bytes:
    named = [each for each in zip(labels(scene.experiments), scene.outcomes, strict=True) if each[1]]
    names, outcomes = zip(*named, strict=True)
    return exports.export_comparison(names, outcomes, kind, scene.link.get("axes"))


def header(scene: Scene, menu: Menu) -> html.Section:
    link, over = scene.link, swept(scene.link)
    options = {PINS: "Pinned experiments"}
    for name in SWEEPS:
        if name not in SPECS or link.address.settings.obeys(name) or name == over:
            options[name] = f"Sweep: {SPECS[name].label.lower() if name in SPECS else 'data set'}"
    if over == "dataset":
        names = {
            each.dataset: found.dataset.name
            for each, found in zip(link.shown, scene.experiments, strict=True)
        }
        values = controls.menu("values", "Data sets", controls.dataset_options(menu, names), list(names))
    elif over:
        text = " ".join(map(spelt, grid(link).values[0]))
        values = controls.text_field("values", "Values to sweep, with spaces between", text)
    else:
        values = html.P("Set the controls below, then pin them to add a trajectory.", className="hint")
    paper = {"view": "compare", "sweep": "dataset", "runs": link.get("runs") or None}
    paper |= {"values": " ".join(PAPER_SETS) if tuple(SWEEPS["dataset"]) != tuple(PAPER_SETS) else None}
    replicate = html.A(
        "Replicate the whole paper",
        id="replicate",
        href="?" + urlencode({name: value for name, value in paper.items() if value}),
        **attributes(data_tip="The paper's data sets, at its settings and your number of runs."),
    )
    chooser = controls.menu("sweep", "What to compare", controls.options_of(options), over or PINS)
    fields = html.Div([html.Span("Compare", className="label"), chooser, values], className="control stacked")
    return html.Section([fields, replicate], id="comparing", **attributes(aria_label="What to compare"))


def edit(link: Link, name: str, value: Any, readings: Readings) -> Changes:
    if name == "sweep":
        fresh = {"sweep": None if value == PINS else value, "values": None, "reading": None}
        return fresh | ({"pin": link.address.query} if value == PINS and not link.pins else {})
    if not isinstance(value, list):
        return {"sweep": swept(link), "values": value}
    known = {**readings, **{each.dataset: urlencode(each.source) for each in link.shown}}
    sources = [Address.read(known[each]) for each in value if each in known]
    read = [urlencode(each.source) for each in sources if each.choices != NO_CHOICES]
    return {"sweep": "dataset", "values": " ".join(map(str, value)), "reading": read}


def private(link: Link) -> Changes:
    """A name that is not on show may be the key to a private upload."""
    hidden: dict[str, Any] = {"sweep": swept(link), "pin": None} if swept(link) else {}
    if all(each.dataset != link.address.dataset for each in link.shown):
        hidden |= dict.fromkeys(SOURCE)
    return hidden


COMPARE = View(
    "compare",
    "Compare",
    draw,
    export,
    experiments,
    parameters=("sweep", "values", "reading"),
    entry=lambda link: {"sweep": None, "values": None, "reading": None} if link.pins else {},
    tab=lambda link: f"Compare ({len(link.pins)})" if link.pins else "Compare",
    private=private,
    hidden=lambda link: ("show", swept(link)),
    header=header,
    fields=("sweep", "values"),
    edit=edit,
)
