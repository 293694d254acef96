"""What surrounds a view: the masthead, the lesson card's place, and the ways of arranging the page."""

from typing import Any

from dash import html

from lmc_dash import components
from lmc_dash.components import attributes
from lmc_dash.web import lesson
from lmc_dash.web.links import Link
from lmc_dash.web.site import VIEWS, Site, read_link
from lmc_dash.web.view import Parts, Scene

READING = {"lessons": "Lessons", "method": "Method"}  # the pages that need no script


def masthead(tabs: list[html.A], actions: Any = None) -> html.Header:
    nav = html.Nav(tabs, id="tabs", **attributes(aria_label="Sections"))
    beside = [lesson.invitation(), actions] if actions else []
    return html.Header([components.brand("./"), nav, *beside], className="masthead")


def shell() -> html.Div:
    """What is on screen while the scripts load."""
    waiting = html.Noscript("The dashboard needs JavaScript.")
    cards = html.Main([html.Div(className="card sidebar"), html.Div(waiting, className="card")])
    return html.Div([html.Header(components.brand(), className="masthead"), cards], className="app shell")


def tabs(link: Link | None, page: str = "") -> list[html.A]:
    """The tabs of the dashboard at `link`, or else of one of the READING pages.

    A view's tab leads to its start. In the dashboard a click is an edit, which takes the settings along.
    """
    current = page if link is None else "lessons" if link.get("lesson") else link.view.name

    def tab(name: str, words: str, href: str, **more: Any) -> html.A:
        marked = attributes(aria_current="page" if name == current else "false", **more)
        return html.A(words, id=f"to-{name}", href=href, **marked)

    found = []
    for place, (name, view) in enumerate(VIEWS.items()):
        words = view.tab(link) if link and view.tab else view.title
        edit = {"data_edit": "tab", "data_value": name} if link else {}
        found.append(tab(name, words, f"./?view={name}" if place else "./", **edit))
    return [*found, *(tab(name, title, name) for name, title in READING.items())]


def pin_button(link: Link) -> html.Button | None:
    """There is none while the controls describe an experiment that is neither shown nor added by a pin."""
    if not link.shows_controls and not link.shows_pins:
        return None
    is_pinned = link.address in link.pins
    about = attributes(
        data_edit="unpin" if is_pinned else "add-pin",
        data_tip="Keep this experiment, to lay it over others under Compare.",
        aria_pressed=str(is_pinned).lower(),
    )
    return html.Button([components.icon("pin"), "Pinned" if is_pinned else "Pin"], id="pin", **about)


def presenting() -> html.Div:
    keys = {"Space": "play", "← →": "step", "1–5": "marks", "↑ ↓": "depth", "S": "scale", "D": "data"}
    help = [html.Span([html.Kbd(key), f" {action} "], className="keys-help") for key, action in keys.items()]
    leave = html.Button([html.Kbd("Esc"), " leave"], id="leave", className="link")
    return html.Div([html.Span(id="presenting-caption"), html.Span([*help, leave])], id="presenting")


def parts(site: Site, scene: Scene) -> Parts:
    """All around the picture and the controls."""
    link, place = scene.link, site.place(scene.link)
    is_left = bool(place and not place.step.free and _subject(read_link(place.query)) != _subject(link))
    own = link.view.layout()
    modes = {
        "present": link.get("present"),
        "embed": link.get("embed"),
        "bare": link.get("embed") and not link.get("controls") and not place,
        "in-lesson": place,
        "veiled": place and place.is_asking and not is_left,  # what would give the answer away is covered
    }
    return {
        "app.className": " ".join(["app", *(mode for mode, is_on in modes.items() if is_on)]),
        "app.data-view": link.view.name,
        "app.data-look": place.look if place and not is_left else "",
        "tabs.children": tabs(link),
        "lesson-card.children": lesson.card(place, link, is_left) if place else None,
        "pinning.children": pin_button(link),
        "own-layout.children": html.Div(own, id=link.view.name, className="view", disable_n_clicks=True)
        if own
        else None,
    }


def _subject(link: Link) -> object:
    return link.view, link.shown, link.get("show")
