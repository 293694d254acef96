"""The parts of each page, as files. They are scripts, since a page on a disk may fetch nothing else."""

import hashlib
import re
from collections.abc import Callable
from typing import Any

import msgspec
from dash import html

from lmc_dash import components
from lmc_dash.components import attributes
from lmc_dash.components.document import deflated, static
from lmc_dash.figures.captions import title
from lmc_dash.publishing.plan import Plan
from lmc_dash.settings import DEFAULTS, SPECS, VIEW_SPECS
from lmc_dash.web import frame, sharing, sidebar, status
from lmc_dash.web.links import ARRANGEMENT, SOURCE, Link, spelt
from lmc_dash.web.site import VIEWS, Site
from lmc_dash.web.view import PICTURE, Parts, Scene

HOME, ABOUT = "index.html", "about.html"
NEEDS_A_SERVER = "Other settings, your own data, pins and drawing need "
MOST_SEGMENTS = 6  # more values than this go in a menu
MOST_SEGMENT_LETTERS = 24
SERVED_ADDRESS = re.compile(rf'(<a [^>]*?href=")(\./|{"|".join(frame.READING)})(?=["?#])')


def relinked(markup: str) -> str:
    """A server finds `./` and `method`, but a folder needs the names of its files."""
    return SERVED_ADDRESS.sub(lambda link: link[1] + (HOME if link[2] == "./" else f"{link[2]}.html"), markup)


def as_script(data: bytes) -> bytes:
    return f'document.currentScript.deflated = "{deflated(data)}";\n'.encode()


def tabs(plan: Plan, current: str) -> list[html.A]:
    """The dashboard's, but each opens its view's first page: most other settings are not on the site."""
    offered = {f"to-{name}" for name in (*plan.homes, *frame.READING)}
    return [tab for tab in frame.tabs(None, current) if getattr(tab, "id") in offered]  # noqa: B009


class Pages:
    def __init__(self, site: Site, plan: Plan, write: Callable[[str, bytes], None]) -> None:
        self._site, self._plan, self._write = site, plan, write
        self._drawings: dict[str, str] = {}  # by the part of a link that the picture depends on
        self._files: dict[Link, list[str]] = {}
        names = {name for axes in plan.axes.values() for name in axes["dataset"]}
        titles = {name: words for group in site.library.menu(None).values() for name, words in group}
        self._titles = {name: titles.get(name) or site.library.load(name).name for name in names}

    def add(self, scene: Scene) -> None:
        link = scene.link
        if link.picture_query not in self._drawings:
            caption = title([outcome for outcome in scene.outcomes if outcome])
            parts = link.view.draw(scene) | {"presenting-caption.children": caption}
            self._drawings[link.picture_query] = self._store({"parts": _rendered(parts)})
        page = {
            "parts": _rendered(self._surroundings(scene)),
            "scripts": [name for name in link.view.assets if name.endswith(".js")],
            "round": int(link.get("round") or 0) or None,
            "name": sharing.sharing(scene)["name"],
        }
        self._files[link] = [self._store(page), self._drawings[link.picture_query]]

    def index(self) -> dict[str, Any]:
        """For assets/site/lookup.js. A page's values are all that differ from its view's first page."""
        usual = {name: spelt(getattr(DEFAULTS, name)) for name in SPECS}
        usual |= {name: spec.choices[0] for name, spec in VIEW_SPECS.items()}

        def values(link: Link) -> dict[str, str]:
            named = {name: "&".join(link.all(name)) for name, _ in link.pairs if name not in ARRANGEMENT}
            own = {name: link.get(name) for name in link.view.specs}
            return usual | own | named | {"view": link.view.name}

        homes = {name: values(link) for name, link in self._plan.homes.items()}
        pages = []
        for link in self._plan.links:
            if place := self._site.place(link):
                own = {"lesson": place.name, "step": str(place.number), "answer": spelt(place.answer)}
            else:
                home, own = homes[link.view.name], values(link)
                own = {n: own.get(n, "") for n in home | own if n == "view" or own.get(n) != home.get(n)}
            pages.append({"values": own, "files": self._files[link]})
        special = [name for view in VIEWS.values() for name in view.own_parameters]
        return {"parameters": [*SOURCE, "pin", "lesson", *special], "homes": homes, "pages": pages}

    def _surroundings(self, scene: Scene) -> Parts:
        link, runs = scene.link, sum(scene.total)
        parts = frame.parts(self._site, scene)
        del parts["pinning.children"]
        place = self._site.place(link)
        controls = [] if place else self._controls(scene)
        if not place or place.step.free:  # such a step asks the student to change things
            words: list[Any] = [NEEDS_A_SERVER, html.A("the full dashboard", href=ABOUT), "."]
            controls.append(html.P(words, id="static-note", className="hint"))
        return parts | {
            "tabs.children": tabs(self._plan, "lessons" if link.get("lesson") else link.view.name),
            "controls.children": controls,
            "status.children": status.status("done", runs, runs)["words"],
            "snippets.children": sharing.snippets(scene, HOME, None),
        }

    def _controls(self, scene: Scene) -> list[Any]:
        link, offered = scene.link, self._plan.controls(scene.link)
        titles = {name: self._titles[name] for name in offered.pop("dataset", ())}
        data = self._chooser(link, "dataset", titles) if titles else html.B(scene.chosen.dataset.name)
        facts = html.Div(sidebar.facts(scene.chosen), id="facts", className="hint")
        controls = [_control("dataset", [html.Span("Data set", className="label"), data, facts])]
        for name, values in offered.items():
            spec = SPECS[name]
            words = {"0": "off", "1": "on"} if spec.kind is bool else sidebar.CHOICE_WORDS.get(name, {})
            chooser = self._chooser(link, name, {value: words.get(value, value) for value in values})
            label = html.Span(components.term(spec.label, spec.help), className="label")
            controls.append(_control(name, [label, chooser]))
        return controls

    def _chooser(self, link: Link, name: str, options: dict[str, str]) -> html.Div | html.Select:
        cell = self._plan.cells[link]
        chosen, hrefs = cell[name], {value: link.href(**cell | {name: value}) for value in options}
        named = attributes(id=name, aria_label=SPECS[name].label if name in SPECS else "Data set")
        is_short = len(options) <= MOST_SEGMENTS and len("".join(options.values())) <= MOST_SEGMENT_LETTERS
        if is_short and name != "dataset":
            links = [
                html.A(words, href=hrefs[value], **attributes(aria_current=str(value == chosen).lower()))
                for value, words in options.items()
            ]
            return html.Div(links, className="stops", role="group", **named)
        entries = [
            html.Option(words, value=value, selected=value == chosen, **attributes(data_href=hrefs[value]))
            for value, words in options.items()
        ]
        return html.Select(entries, **named)

    def _store(self, value: Any) -> str:
        """Named by its content, so that no browser or host keeps an old one under a new index."""
        packed = msgspec.json.encode(value)
        name = hashlib.sha256(packed).hexdigest()[:12]
        self._write(f"pages/{name}.js", as_script(packed))
        return name


def _control(name: str, children: list[Any]) -> html.Div:
    return html.Div(
        children, id=f"{name}-control", className="control stacked", **attributes(data_control=name)
    )


def _rendered(parts: Parts) -> Parts:
    def plain(name: str, value: Any) -> Any:
        if name == PICTURE:
            return static(value)
        return relinked(components.render(value)) if name.endswith(".children") else value

    return {name: plain(name, value) for name, value in parts.items()}
