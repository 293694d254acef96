"""The dashboard's layout, and the one callback that turns a link into the page.

A control never changes the page. It edits the link, and the page is drawn from that.
"""

import hashlib
from dataclasses import replace
from functools import partial
from threading import Condition, Lock
from typing import Annotated, Any, NamedTuple, TypedDict
from urllib.parse import urlencode

import dash
import msgspec
import orjson
from cachetools import LRUCache, TTLCache, cached
from dash import ClientsideFunction, Input, Output, dcc, html

from lmc_dash import components
from lmc_dash.components import attributes
from lmc_dash.figures.captions import title
from lmc_dash.jobs import Scheduler
from lmc_dash.settings import SPECS, VIEW_SPECS
from lmc_dash.web import early, frame, pages, preview, sharing, status
from lmc_dash.web.edits import Edit, Remembered, remember, resolve
from lmc_dash.web.links import Link, changed
from lmc_dash.web.sidebar import sidebar
from lmc_dash.web.site import VIEWS, Site
from lmc_dash.web.uploads import owner
from lmc_dash.web.view import Menu, Parts, Scene

PICTURE_BYTES, FRAME_BYTES = 12 * 2**20, 2 * 2**20  # of JSON, in a cache
FRESH_SECONDS = 0.25
CONTROLS = "controls.children"
# A change in these looks at the same training in another way, so the player stays where it is.
SAME_JOURNEY = ("scale", "runs", "score_bins", "held_out")


class Request(msgspec.Struct):
    """What the browser wants to see. assets/page/types.d.ts has its side of this and of `Answer`."""

    number: int = 0
    query: str = ""
    edits: Annotated[list[Edit], msgspec.Meta(max_length=200)] = []
    remembered: Remembered = msgspec.field(default_factory=Remembered)
    held: dict[str, str] = {}  # the digests of the parts that it has, which are not sent again
    is_dragging: bool = False
    with_more: bool = False  # whether More has been opened


class Answer(TypedDict):
    number: int
    query: str  # for the address bar
    message: str
    remembered: dict[str, Any]
    held: dict[str, str]
    parts: dict[str, Any]  # those that the browser lacks, and must place itself
    assets: list[str]  # the view's own
    has_picture: bool
    status: status.Status
    stopped: status.Status  # what to say instead, after Stop
    work: str | None  # names the runs that are wanted, if any are missing
    journey: str  # when this changes, the player starts again
    round: int | None
    speed: str
    is_reveal: bool  # the player travels to the round, instead of jumping there
    source: str
    sharing: sharing.Sharing


class Part(NamedTuple):
    value: orjson.Fragment  # JSON that is written once, and that Dash sends as it is
    digest: str
    size: int

    @classmethod
    def of(cls, value: Any) -> "Part":
        packed = msgspec.json.encode(value, enc_hook=_plain)
        return cls(orjson.Fragment(packed), _digest(packed), len(packed))


def _plain(value: Any) -> Any:
    return value.to_plotly_json() if hasattr(value, "to_plotly_json") else value.tolist()


def _digest(content: object) -> str:
    return hashlib.sha1(content if isinstance(content, bytes) else repr(content).encode()).hexdigest()[:12]


def layout(site: Site) -> html.Div:
    """The page before its link is known."""
    scene = site.scene(site.link(""))
    settings = [
        html.Div(id="lesson-card", disable_n_clicks=True),
        html.Div(sidebar(scene, site.library.menu(None), False), id="controls", disable_n_clicks=True),
    ]
    aside = [html.Div(settings, className="settings"), status.layout()]
    empty = [html.H2(id="empty-title"), html.P("No run has finished. Start again, or change the settings.")]
    main = [
        html.Aside(aside, className="card sidebar", **attributes(aria_label="Settings")),
        components.results(),
        html.Div(id="own-layout", disable_n_clicks=True),
        html.Div(empty, id="empty", className="card"),
        frame.presenting(),
        status.notices(),
        sharing.code_dialog(),
        preview.dialog(),
        dcc.Store("request"),
        dcc.Store("answer"),
    ]
    masthead = frame.masthead(frame.tabs(scene.link), sharing.actions())
    return html.Div([masthead, html.Main(main)], id="app", className="app", disable_n_clicks=True)


class Drawings:
    """The parts of the page for a scene. Sixty students who ask for the same one wait for one drawing."""

    def __init__(self, site: Site) -> None:
        self._site, self._lock = site, Lock()
        self._recent: TTLCache[str, tuple[int, ...]] = TTLCache(1000, FRESH_SECONDS)
        self._drawn = _cached(_draw, lambda scene: (scene.link.href(), _contents(scene)), PICTURE_BYTES)
        self._framed = _cached(partial(frame.parts, site), lambda scene: scene.link)
        self._controls = _cached(
            lambda *given: {CONTROLS: sidebar(*given)},
            lambda scene, *more: (scene.link, _contents(scene)[0], repr(more)),
        )

    def scene(self, link: Link) -> Scene:
        """While runs come in, a class shares one picture of them for a moment, instead of one each."""
        scene = self._site.scene(link)
        if scene.done == scene.total or not any(scene.done):
            return scene
        with self._lock:
            done = self._recent.setdefault(_work(scene), scene.done)
        return replace(scene, runs=[runs[:count] for runs, count in zip(scene.runs, done, strict=True)])

    def parts(self, scene: Scene, menu: Menu, request: Request) -> dict[str, Part]:
        controls = {} if request.is_dragging else self._controls(scene, menu, request.with_more)
        return self._framed(scene) | controls | (self._drawn(scene) if any(scene.done) else {})


def _draw(scene: Scene) -> Parts:
    caption = title([outcome for outcome in scene.outcomes if outcome])
    return scene.link.view.draw(scene) | {
        "presenting-caption.children": caption if scene.link.get("present") else ""
    }


def _contents(scene: Scene) -> tuple[object, object]:
    """What a link does not say: the state of its files, and of the work."""
    return tuple((each.key, each.dataset.name) for each in (scene.chosen, *scene.experiments)), scene.done


def _cached(make: Any, key: Any, size: int = FRAME_BYTES) -> Any:
    def plain(*given: Any) -> dict[str, Part]:
        return {name: Part.of(value) for name, value in make(*given).items()}

    cache: LRUCache = LRUCache(size, lambda parts: sum(part.size for part in parts.values()))
    return cached(cache, key=key, condition=Condition())(plain)


def register(app: dash.Dash, site: Site, scheduler: Scheduler) -> None:
    drawings = Drawings(site)
    outputs = list(frame.parts(site, site.scene(site.link(""))))

    @app.callback(
        Output("answer", "data"),
        *(Output(id, prop) for id, prop in (name.split(".") for name in outputs)),
        Input("request", "data"),
    )
    def show(given: object) -> list[Any]:
        request = msgspec.convert(given, Request)
        menu, remembered = site.library.menu(owner()), request.remembered
        link, message = resolve(site, request.query, request.edits, remembered, menu)
        if request.number == 1 and not link.view.is_quick:
            early.get_runs_if_quick(scheduler, site.experiments(link))
        scene = drawings.scene(link)
        if not any(scene.done) and (glimpse := _glimpse(request, link)):
            early.get_first_runs(scheduler, scene.experiments, *glimpse)
            scene = drawings.scene(link)
        parts = drawings.parts(scene, menu, request)
        new = {name: part.value for name, part in parts.items() if request.held.get(name) != part.digest}
        done, total = sum(scene.done), sum(scene.total)
        answer = Answer(
            number=request.number,
            query=link.query,
            message=message,
            remembered=msgspec.to_builtins(remember(remembered, link, request.query)),
            held={name: part.digest for name, part in parts.items()},
            parts={name: value for name, value in new.items() if name not in outputs},
            assets=[pages.served_url(name) for name in link.view.assets],
            has_picture=done > 0,
            status=status.status("done" if done == total else "running", done, total),
            stopped=status.status("stopped", done, total),
            work=None if done == total else _work(scene),
            journey=_journey(link),
            round=int(link.get("round") or 0) or None,
            speed=link.get("speed") or "1",
            is_reveal=bool(link.get("answer")),
            source=urlencode(link.address.source),
            sharing=sharing.sharing(scene),
        )
        return [answer, *(new.get(name, dash.no_update) for name in outputs)]

    app.clientside_callback(ClientsideFunction("page", "show"), Input("answer", "data"))
    controls = [Input(name, "value", allow_optional=True) for name in _control_ids()]
    app.clientside_callback(ClientsideFunction("page", "edit"), *controls)


def _glimpse(request: Request, link: Link) -> tuple[int, float] | None:
    """How many runs an answer that has none may wait for, and for how many seconds."""
    if request.is_dragging or link.view.is_quick:
        return 6, 0.25
    return (2, 0.1) if request.edits and link.shows_controls and link.address.settings.runs > 2 else None


def _work(scene: Scene) -> str:
    return _digest([(each.key, each.settings.rounds, each.settings.runs) for each in scene.experiments])


def _journey(link: Link) -> str:
    trained = [changed(each.source, vars(each.settings) | dict.fromkeys(SAME_JOURNEY)) for each in link.shown]
    return _digest((link.view.name, trained, link.get("lesson"), link.get("step")))


def _control_ids() -> list[str]:
    specs = SPECS | VIEW_SPECS | {name: spec for view in VIEWS.values() for name, spec in view.specs.items()}
    sliders = [f"{name}-slider" for name, spec in specs.items() if spec.stops]
    fields = [name for view in VIEWS.values() for name in view.fields]
    return list(dict.fromkeys(["dataset", *specs, *sliders, *fields]))
