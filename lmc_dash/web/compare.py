"""Compare: pinned experiments, or a sweep of one or two settings."""

from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from dash import html

from lmc_dash import components, exports
from lmc_dash.components import attributes
from lmc_dash.data.choices import NO_CHOICES
from lmc_dash.errors import InputError
from lmc_dash.experiment.comparison import Comparison, labels
from lmc_dash.experiment.evidence import PREDICTORS
from lmc_dash.experiment.grid import SWEEPS, Grid
from lmc_dash.figures.comparison import PLOTS, Look, comparison_picture, plots_for
from lmc_dash.figures.study import MEASURES
from lmc_dash.settings import SPECS
from lmc_dash.web import controls
from lmc_dash.web.links import SOURCE, Address, Changes, Link, dataset_name, is_own_data, spelt
from lmc_dash.web.presets import preset_links
from lmc_dash.web.view import PICTURE, Menu, Parts, Readings, Scene, View

NO_SWEEP = "none"  # in the menus of what to sweep
VALUES = {"sweep": "values", "sweep2": "values2"}  # the parameters that name a setting, and its values
PARAMETERS = ("sweep", "values", "sweep2", "values2", "reading", "plot", "measure")
PLOT_WORDS = {"plane": "planes", "heatmap": "heat map", "evidence": "evidence"}


def swept(link: Link, parameter: str = "sweep") -> str:
    """The setting that is swept, or nothing if the pins are shown."""
    named = link.get(parameter).strip().lower().replace("-", "_")
    if named or parameter != "sweep" or link.pins:
        return named
    return next(name for name in ("depth", "width", "bins") if link.address.settings.obeys(name))


def grid(link: Link) -> Grid | None:
    if not swept(link):
        return None
    if swept(link) == swept(link, "sweep2"):
        raise InputError("sweep and sweep2 must name different settings.")
    asked = {
        swept(link, name): link.get(values) or None for name, values in VALUES.items() if swept(link, name)
    }
    return Grid.read(asked, link.address.settings)


def experiments(link: Link) -> list[Address]:
    addresses, base = list(link.pins), link.address
    if cells := grid(link):
        # `reading` says how a table in a sweep of data sets is read.
        readings = {each.dataset: each.choices for each in [base, *map(Address.read, link.all("reading"))]}
        addresses = []
        for cell in cells.cells:
            name = dataset_name(cell.pop("dataset", base.dataset))
            addresses.append(Address(name, readings.get(name, NO_CHOICES), replace(base.settings, **cell)))
    look(replace(link, shown=tuple(addresses)))
    return addresses


def look(link: Link) -> Look:
    """A plot or a measure that these experiments do not allow gives way to the usual one."""
    asked = Look(link.get("show"), link.get("axes"), link.get("plot") or None, link.get("measure") or None)
    count, held_out = len(link.shown), any(each.settings.held_out for each in link.shown)
    for fallback in (asked, replace(asked, measure=None)):
        with suppress(InputError):
            return fallback.for_experiments(count, grid(link), held_out)
    return Look(asked.show, asked.axes).for_experiments(count, grid(link), held_out)


def comparison(scene: Scene) -> Comparison:
    return Comparison(labels(scene.experiments), scene.outcomes, grid(scene.link))


def draw(scene: Scene) -> Parts:
    link, compared = scene.link, comparison(scene)
    rows = [_row_name(link, address, name) for address, name in zip(link.shown, compared.labels, strict=True)]
    return {PICTURE: components.content(comparison_picture(compared, look(link), scene.total), rows)}


def _row_name(link: Link, address: Address, name: str) -> list[Any]:
    """It opens that experiment in Explore. A pinned one can be removed."""
    opener = html.A(name, href=link.opening(address), title=name)
    if swept(link):
        return [opener]
    others = [pin.query for pin in link.pins if pin != address]
    href = link.href(pin=others) if others else link.href(pin="", view=None)
    unpin = controls.link_button(components.icon("close"), href, className="quiet", label=f"Unpin {name}")
    return [opener, unpin]


def export(scene: Scene, kind: str, paused_at: int | None) -> bytes:
    return exports.export_comparison(comparison(scene), kind, look(scene.link), paused_at)


def whole_sweep(scene: Scene) -> Grid | None:
    """The sweep on screen, if one command gives it: every run is there, and the data is read in one way."""
    link = scene.link
    if link.view is not COMPARE or scene.done != scene.total or not (cells := grid(link)):
        return None
    # A link knows a user's tables by other names than a command does.
    is_plain = all(each.choices == NO_CHOICES and not is_own_data(each.dataset) for each in link.shown)
    return cells if is_plain or "dataset" not in cells.over else None


def header(scene: Scene, menu: Menu) -> html.Section:
    link, cells = scene.link, grid(scene.link)
    parts = [html.Span("Compare", className="label"), *_sweep_controls(scene, menu, "sweep")]
    if cells:
        parts += _sweep_controls(scene, menu, "sweep2")
    else:
        parts.append(html.P("Set the controls below, then pin them to add a trajectory.", className="hint"))
    chosen, plots = look(link), plots_for(len(link.shown), cells)
    assert chosen.plot
    options = controls.options_of({plot: PLOT_WORDS[plot] for plot in PLOTS if plot in plots})
    parts.append(controls.segments("plot", "Plot", options, chosen.plot))
    if chosen.plot != "plane":
        measures = {
            name: MEASURES[name].label for name in (MEASURES if chosen.plot == "heatmap" else PREDICTORS)
        }
        parts.append(controls.menu("measure", "Measure", controls.options_of(measures), chosen.measure))
        subject = "cell" if chosen.plot == "heatmap" else "point"
        parts.append(html.P(f"Click a {subject} to open its experiment.", className="hint"))
    fields = html.Div(parts, className="control stacked")
    return html.Section(
        [fields, preset_links(link)], id="comparing", **attributes(aria_label="What to compare")
    )


def _sweep_controls(scene: Scene, menu: Menu, parameter: str) -> list[Any]:
    """The menu of what to sweep, and the values of the setting that is chosen there."""
    link, over, is_first = scene.link, swept(scene.link, parameter), parameter == "sweep"
    options = {NO_SWEEP: "Pinned experiments" if is_first else "No second setting"}
    for name in SWEEPS:
        is_obeyed = any(each.settings.obeys(name) for each in (link.address, *link.shown))
        if name == over or (is_obeyed and (is_first or name != swept(link))):
            words = SPECS[name].label.lower() if name in SPECS else "data set"
            options[name] = f"Sweep: {words}" if is_first else f"By: {words}"
    label = "What to compare" if is_first else "A second setting to sweep"
    parts: list[Any] = [controls.menu(parameter, label, controls.options_of(options), over or NO_SWEEP)]
    cells = grid(link)
    if over == "dataset":
        names = {
            each.dataset: found.dataset.name
            for each, found in zip(link.shown, scene.experiments, strict=True)
        }
        parts.append(
            controls.menu(VALUES[parameter], "Data sets", controls.dataset_options(menu, names), list(names))
        )
    elif cells and over:
        text = " ".join(map(spelt, cells.values[cells.over.index(over)]))
        parts.append(controls.text_field(VALUES[parameter], f"Values of {over}, with spaces between", text))
    return parts


def edit(link: Link, name: str, value: Any, readings: Readings) -> Changes:
    if name == "sweep" and value == NO_SWEEP:
        return dict.fromkeys(PARAMETERS) | ({} if link.pins else {"pin": link.address.query})
    if name == "sweep":
        second = {"sweep2": None, "values2": None} if value == swept(link, "sweep2") else {}
        return {"sweep": value, "values": None, **second}
    kept = {"sweep": swept(link) or None}
    if name == "sweep2":
        return kept | {"sweep2": None if value == NO_SWEEP else value, "values2": None, "plot": None}
    if name == "plot":
        return {"plot": value, "measure": None}
    if name == "measure":
        needed = value in MEASURES and MEASURES[value].needs_held_out
        return {"plot": look(link).plot, "measure": value, **(_with_held_out(link) if needed else {})}
    if not isinstance(value, list):
        return kept | {name: value}
    known = {**readings, **{each.dataset: urlencode(each.source) for each in link.shown}}
    sources = [Address.read(known[each]) for each in value if each in known]
    read = [urlencode(each.source) for each in sources if each.choices != NO_CHOICES]
    return kept | {name: " ".join(map(str, value)), "reading": read}


def _with_held_out(link: Link) -> Changes:
    if swept(link):
        return {"held_out": 1}
    return {"pin": [replace(pin, settings=replace(pin.settings, held_out=True)).query for pin in link.pins]}


def private(link: Link) -> Changes:
    """A name that is not on show may be the key to a private upload."""
    hidden: dict[str, Any] = {"sweep": swept(link), "pin": None} if swept(link) else {}
    if all(each.dataset != link.address.dataset for each in link.shown):
        hidden |= dict.fromkeys(SOURCE)
    return hidden


def _hidden(link: Link) -> tuple[str, ...]:
    unused = () if look(link).plot == "plane" else ("show", "axes")
    return *unused, swept(link), swept(link, "sweep2")


def subjects(scene: Scene) -> list[str]:
    if look(scene.link).plot == "plane":
        return ["test-errors", "train-errors", "comparison"]
    return [*(f"{predictor}-evidence" for predictor in PREDICTORS), "comparison"]


COMPARE = View(
    "compare",
    "Compare",
    draw,
    export,
    experiments,
    subjects=subjects,
    parameters=PARAMETERS,
    entry=lambda link: {"show": None} | (dict.fromkeys(PARAMETERS) if link.pins else {}),
    tab=lambda link: f"Compare ({len(link.pins)})" if link.pins else "Compare",
    private=private,
    hidden=_hidden,
    header=header,
    fields=("sweep", "values", "sweep2", "values2", "plot", "measure"),
    edit=edit,
)
