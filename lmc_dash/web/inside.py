"""Inside: what one round does. It is also where a data set is drawn."""

from contextlib import nullcontext, suppress
from dataclasses import replace
from threading import Condition, Lock
from typing import TYPE_CHECKING, Any, TypedDict

import dash
import flask
import msgspec
from cachetools import TTLCache, cached
from dash import html

from lmc_dash import components
from lmc_dash.components import inside as cards
from lmc_dash.data import catalogue, drawing
from lmc_dash.errors import InputError
from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.inside import class_number
from lmc_dash.figures.close_up import class_name
from lmc_dash.figures.inside import MOST_SHOWN, Frames, frames
from lmc_dash.figures.inside_maps import Axis, round_numbers
from lmc_dash.figures.inside_plane import small_picture
from lmc_dash.figures.theme import class_colours
from lmc_dash.settings import DEFAULTS, Spec
from lmc_dash.web import controls, explore
from lmc_dash.web.links import DEFAULT_DATASET, SOURCE, Address, Changes, Link
from lmc_dash.web.view import PICTURE, Menu, Parts, Readings, Scene, View

if TYPE_CHECKING:
    from lmc_dash.web.site import Site

EXAMPLE = {"dataset": "moons", "depth": 2, "rounds": 50}
FLIP = "flip"  # as `draw`, it opens the tools with this one in hand
ROW = Spec("Row", "")
LARGE_BYTES = 2**25  # replays that need more memory than this take turns
_large_replay = Lock()


class Pad(TypedDict):
    """What the drawing tools start from."""

    points: list[drawing.Point]
    needs: str  # what to say while there are too few to learn from
    most: int
    side: int
    colours: list[str]
    axes: list[Axis]
    tool: str  # the one to begin with


class State(TypedDict):
    """What the link says besides the experiment. assets/inside/types.d.ts has the same."""

    row: int | None
    pad: Pad | None
    query: str  # for api/inside; empty on a page with no server


def experiments(link: Link) -> list[Address]:
    _points(link), _row(link)  # which checks them
    return [replace(link.address, settings=replace(link.address.settings, runs=1, held_out=False))]


def _row(link: Link) -> int | None:
    return ROW.read("row", link.get("row")) if link.get("row") else None


def _points(link: Link) -> list[drawing.Point] | None:
    """The drawing that is being edited. With too few points to be a data set, it is kept in `draw`."""
    given, name = link.get("draw"), link.address.dataset
    if drawing.is_drawing(given):
        return drawing.points_of(given)
    if given != FLIP and not Spec("Draw", "", kind=bool).read("draw", given or 0):
        return None
    return drawing.points_of(name) if drawing.is_drawing(name) else []


def _is_unfinished(link: Link) -> bool:
    points = _points(link)
    return points is not None and (drawing.is_drawing(link.get("draw")) or not points)


def _class(link: Link, experiment: Experiment) -> int:
    """A class of the last data set is still in the link when another is chosen."""
    with suppress(InputError):
        return class_number(experiment.dataset, link.get("class"))
    return class_number(experiment.dataset)


def _frames_of(link: Link, experiment: Experiment, asked: int | None = None) -> Frames:
    row = _row(link) if len(experiment.dataset.y) > MOST_SHOWN else None  # or else it is drawn anyway
    return _frames(experiment, _class(link, experiment), row, asked)


def _key(experiment: Experiment, *more: object) -> object:
    dataset = experiment.dataset
    names = dataset.source, dataset.columns, dataset.classes, dataset.dates, repr(dataset.categories)
    return experiment.key, experiment.settings.rounds, names, more


@cached(TTLCache(8, 60), key=_key, condition=Condition())
def _frames(experiment: Experiment, label: int, row: int | None, asked: int | None) -> Frames:
    with _large_replay if experiment.working_bytes > LARGE_BYTES else nullcontext():
        return frames(experiment, label, row, asked)


def _pad(link: Link) -> Pad | None:
    if (points := _points(link)) is None:
        return None
    needs = drawing.lacking(points)
    if _is_unfinished(link):
        needs = f"The model needs at least {needs or '1 more point'}. Drag to paint, or click for one point."
    colours = class_colours(len(drawing.CLASSES))
    ticks = [(each / drawing.EXTENT, f"{each:g}") for each in round_numbers(0, drawing.EXTENT, 5)]
    return Pad(
        points=points,
        needs=needs,
        most=drawing.MOST_POINTS,
        side=drawing.SIDE,
        colours=colours,
        axes=[Axis(title=name, ticks=ticks) for name in drawing.COLUMNS],
        tool=FLIP if link.get("draw") == FLIP else "0",
    )


def draw(scene: Scene) -> Parts:
    link, (outcome,) = scene.link, filter(None, scene.outcomes)
    state = State(row=_row(link), pad=_pad(link), query=link.picture_query)
    found = _frames_of(link, scene.experiments[0])
    picture = components.content(small_picture(outcome, found))
    return {PICTURE: picture, "inside-state.data": state, "inside-frames.data": found}


def export(scene: Scene, kind: str, paused_at: int | None) -> str | bytes:
    if _is_unfinished(scene.link):
        raise InputError("The drawing has too few points.")
    if kind != "html":
        return explore.export(scene, kind, paused_at)
    link, (outcome,) = scene.link, filter(None, scene.outcomes)
    found = [_frames_of(link, scene.experiments[0])]
    if paused_at and all(each["round"] != paused_at for each in found[0]["frames"]):
        found.append(_frames_of(link, scene.experiments[0], paused_at))
    state, dataset = State(row=_row(link), pad=None, query=""), outcome.experiment.dataset
    return cards.standalone(
        small_picture(outcome, found[0]), dataset, {"state": state, "frames": found}, paused_at
    )


def entry(link: Link) -> Changes:
    """Someone who has chosen nothing yet is shown the example: deep trees on many features teach little."""
    is_untouched = link.address.dataset == DEFAULT_DATASET and link.address.settings == DEFAULTS
    return EXAMPLE if is_untouched and link.view is not INSIDE else {}


def edit(link: Link, name: str, value: Any, readings: Readings) -> Changes:
    """The browser gives a drawing as JSON, or as the name of a bundled set to start from."""
    if name != "drawing":
        return {name: value}
    if str(value) in cards.STARTS:
        points = drawing.traced(catalogue.load(value))
    else:
        points = msgspec.json.decode(str(value), type=list[drawing.Point])
    spelt = drawing.name_of(points)
    source = dict.fromkeys([*SOURCE, "row"])
    return source | (
        {"draw": spelt} if drawing.lacking(drawing.points_of(spelt)) else {"dataset": spelt, "draw": 1}
    )


def header(scene: Scene, menu: Menu) -> html.Div | None:
    link, names = scene.link, scene.chosen.dataset.classes
    parts: list[Any] = []
    if _points(link) is None:
        words = "Edit the drawing" if drawing.is_drawing(link.address.dataset) else "Draw your own"
        parts.append(controls.link_button(words, _drawing_href(link), id="draw"))
    if len(names) > 2 and not _is_unfinished(link):
        options = controls.options_of({name: class_name(name) for name in names})
        chooser = controls.menu("class", "Whose tree", options, names[_class(link, scene.chosen)])
        label = components.term(
            "Whose tree", "Each class has a score and trees of its own, against the others."
        )
        parts.append(html.Div([html.Span(label, className="label"), chooser], className="control stacked"))
    return html.Div(parts) if parts else None


def _drawing_href(link: Link) -> str:
    """The link's drawing, or an empty one. That waits for no large table's run."""
    is_drawn = drawing.is_drawing(link.address.dataset)
    return link.href(draw=1, **{} if is_drawn else dict.fromkeys([*SOURCE, "row", "class"]))


def hidden(link: Link) -> tuple[str, ...]:
    return "runs", "show", "axes", "held_out", *(() if _points(link) is None else ["dataset"])


def register(app: dash.Dash, site: "Site") -> None:
    @app.server.get("/api/inside")
    def around_a_round() -> flask.Response:
        """For a round that the first frames leave out, or the depths of its tree."""
        link = site.link(flask.request.query_string.decode(errors="replace"))
        if link.view is not INSIDE or not link.get("round"):
            raise InputError("Give a link with view=inside and a round.")
        scene = site.scene(link)
        if not any(scene.done):  # so that only work which the scheduler has admitted is repeated
            raise InputError("Run 1 of these settings has not finished.")
        found = _frames_of(link, scene.experiments[0], int(link.get("round")))
        return flask.Response(msgspec.json.encode(found), mimetype="application/json")


INSIDE = View(
    "inside",
    "Inside",
    draw,
    export,
    experiments,
    parameters=("class", "row", "draw"),
    defaults=EXAMPLE,
    entry=entry,
    main=("depth", "learning_rate", "rounds", "label_noise"),
    hidden=hidden,
    header=header,
    fields=("class", "drawing"),
    edit=edit,
    layout=cards.layout,
    assets=("inside.css", "inside/main.js"),
    is_quick=True,
    subjects=lambda scene: cards.SUBJECTS,
    register=register,
)
