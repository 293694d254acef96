"""What a user's action does to the link."""

from typing import Any
from urllib.parse import urlencode

import msgspec

from lmc_dash.errors import InputError
from lmc_dash.web import controls
from lmc_dash.web.links import SOURCE, Changes, Link, changed, is_own_data, pairs_of
from lmc_dash.web.sidebar import specs_of
from lmc_dash.web.site import VIEWS, Site
from lmc_dash.web.view import Menu

MOST_READINGS = 40
REMOVED = "removed"  # an edit that says that an upload is gone


class Edit(msgspec.Struct):
    """A control's new value, a number of steps from its present one, or the name of a button's action."""

    name: str
    value: str | float | list[str] | None = None
    by: int = 0


class Remembered(msgspec.Struct):
    """What a browser keeps between visits. It only ever acts by being put into a link."""

    pins: list[str] = []
    readings: dict[str, str] = {}  # by data set, the query of how it was last read


def resolve(
    site: Site, query: str, edits: list[Edit], remembered: Remembered, menu: Menu
) -> tuple[Link, str]:
    """The link after the edits, and a message about whatever could not be done. The link is always sound."""
    if any(edit.name == REMOVED for edit in edits):  # the user knows why that table has left the link
        query, edits = site.salvage(query).query, [each for each in edits if each.name != REMOVED]
    link, message = _open(site, query)
    if remembered.pins and _takes_old_pins(link, query):
        link = site.salvage(urlencode(changed(link.pairs, {"pin": remembered.pins})))
    for edit in edits:
        try:
            edited = link.href(**_changes(link, edit, remembered, menu))
            # A tab always leads somewhere, even if a pin has died meanwhile.
            link, problem = _open(site, edited) if edit.name == "tab" else (site.link(edited), "")
            message = problem or message
        except InputError as error:
            message = str(error)
    return link, message


def _open(site: Site, query: str) -> tuple[Link, str]:
    try:
        return site.link(query), ""
    except InputError as error:
        return site.salvage(query), f"{error} The link is shown without it."


def _takes_old_pins(link: Link, query: str) -> bool:
    """Remembered pins come back where they are not on show, or where a link asks for a view and no more."""
    named = dict(pairs_of(query))
    is_open = link.shows_controls or list(named) == ["view"]
    return is_open and not {"pin", "lesson", "embed"} & set(named)


def _changes(link: Link, edit: Edit, remembered: Remembered, menu: Menu) -> Changes:
    name, value = edit.name, _stepped(link, edit, menu) if edit.by else edit.value
    if name in link.view.fields:
        return link.view.edit(link, name, value, remembered.readings)
    if name == "dataset":
        return _source(remembered.readings.get(str(value), urlencode({"dataset": value})))
    if name == "source":  # a table and its reading at once
        return _source(str(value))
    if name == "tab" and (view := VIEWS.get(str(value))):
        pins = {"pin": remembered.pins} if link.get("lesson") else {}  # a lesson's pins are its own
        return {"view": view.name, "lesson": None, "step": None, "answer": None, **pins, **view.entry(link)}
    if name == "add-pin":
        return {"pin": [*link.all("pin"), link.address.query]}
    if name == "unpin":
        others = [pin.query for pin in link.pins if pin != link.address]
        return {"pin": others} | ({"view": None} if link.shows_pins and not others else {})
    if name == "reset":
        return dict.fromkeys(specs_of(link))
    return {name: 0 if value == [] else value}  # a switch that is off has an empty list


def _source(query: str) -> Changes:
    pairs = pairs_of(query)
    return {name: [value for key, value in pairs if key == name] for name in SOURCE}


def _stepped(link: Link, edit: Edit, menu: Menu) -> Any:
    if edit.name == "dataset":
        values, present = [name for members in menu.values() for name, _ in members], link.address.dataset
    elif spec := specs_of(link).get(edit.name):
        present = getattr(link.address.settings, edit.name, None) or link.get(edit.name)
        if spec.stops:
            place = controls.nearest_stop(spec, float(present or 0)) + edit.by
            return spec.stops[max(0, min(place, len(spec.stops) - 1))]
        values = list(spec.choices) or [present]
    else:
        raise InputError(f"There is no setting called “{edit.name[:40]}”.")
    return values[(values.index(present) + edit.by) % len(values) if present in values else 0]


def remember(remembered: Remembered, link: Link, query: str) -> Remembered:
    """`query` is what was asked for: a blank `pin` in it says that the last pin was removed."""
    if link.get("lesson") or link.get("embed"):
        return remembered
    readings, name = dict(remembered.readings), link.address.dataset
    if is_own_data(name):
        readings.pop(name, None)
        readings[name] = urlencode(link.address.source)
    knows_pins = link.pins or "pin" in dict(pairs_of(query)) or _takes_old_pins(link, query)
    pins = link.all("pin") if knows_pins else remembered.pins
    return Remembered(pins, dict(list(readings.items())[-MOST_READINGS:]))
