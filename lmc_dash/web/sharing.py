"""Taking the picture away: files, links and code. Each holds the runs that are on screen, and no more."""

import html as markup
from pathlib import PurePath
from typing import Any, TypedDict
from urllib.parse import urlencode, urlsplit

import dash
import flask
import msgspec
from dash import Input, Output, dcc, html

from lmc_dash import components, exports
from lmc_dash.components import attributes
from lmc_dash.errors import InputError
from lmc_dash.figures.captions import command, python_lines, sweep_command, sweep_python_lines
from lmc_dash.settings import Spec
from lmc_dash.web.compare import whole_sweep
from lmc_dash.web.links import Link, listed, pairs_of
from lmc_dash.web.site import Site
from lmc_dash.web.view import Scene

FORMATS = {
    "svg": ("SVG", "The plane, for a paper"),
    "png": ("PNG", "The plane, as a picture"),
    "gif": ("GIF", "The animation, for slides"),
    "html": ("HTML", "This page in one offline file"),
    "csv": ("CSV", "The numbers, as a table"),
    "json": ("JSON", "Every number and verdict"),
}
SNIPPETS = {"command": "Command line", "python": "Python", "iframe": "In course notes"}
NOTHING_YET = "There is nothing to export yet: no run with these settings has finished."
PLAIN_HTTP = (
    "Browsers block this frame on a site that is served by https. "
    "For such a site, put this server behind https, or export the HTML file."
)


class Sharing(TypedDict):
    href: str  # for Copy link
    query: str  # for an export
    name: str  # of an exported file


class CodeRequest(msgspec.Struct):
    query: str
    page: str  # the address of the page, without its query
    round: int | None = None


def sharing(scene: Scene) -> Sharing:
    link = scene.link
    subject = PurePath(scene.chosen.dataset.name).stem if link.shows_controls else "comparison"
    return Sharing(
        href=link.href(**link.view.private(link)),
        query=f"{link.picture_query}&{urlencode({'done': ' '.join(map(str, scene.done))})}",
        name=f"lmc-{subject}{'' if scene.done == scene.total else '-unfinished'}",
    )


def scene_on_screen(site: Site, query: str) -> Scene:
    """`done` in the query gives the runs of each experiment that the screen had."""
    link = site.link(query)
    done = [Spec("Done", "").read("done", each) for each in listed(dict(pairs_of(query)).get("done", ""))]
    if done and len(done) != len(link.shown):
        raise InputError("done must give one number for each experiment.")
    scene = site.scene(link, done or None)
    if not any(scene.done):
        raise InputError(NOTHING_YET)
    return scene


def actions() -> html.Div:
    def labelled(icon: str, words: str) -> list[Any]:
        return [components.icon(icon), html.Span(words)]

    formats = [
        html.Button([html.B(name), use], className="quiet", **attributes(data_export=kind))
        for kind, (name, use) in FORMATS.items()
    ]
    formats.append(html.Button([html.B("Code"), "Reproduce or embed it"], id="show-code", className="quiet"))
    formats.append(html.Button([html.B("Step"), "Copy as a lesson step"], id="copy-step", className="quiet"))
    opener = html.Summary(labelled("export", "Export"), id="export", className="button quiet")
    return html.Div(
        [
            html.Details([opener, html.Div(formats, id="export-menu", className="card")], id="exporting"),
            html.Button(labelled("link", "Copy link"), id="copy-link", className="quiet"),
            html.Button(labelled("present", "Present"), id="present", className="quiet"),
        ],
        className="actions",
    )


def code_dialog() -> html.Dialog:
    return components.dialog(
        "code", "Reproduce these numbers", html.Div(id="snippets"), dcc.Store("code-request")
    )


def snippets(scene: Scene, page: str, paused_at: int | None) -> list[Any]:
    finished = [outcome.experiment for outcome in scene.outcomes if outcome]
    grid = whole_sweep(scene)
    texts = {
        "command": sweep_command(finished[0], grid) if grid else "\n".join(map(command, finished)),
        "python": sweep_python_lines(finished[0], grid) if grid else python_lines(finished),
        "iframe": iframe(scene.link, page, paused_at),
    }
    parts: list[Any] = []
    for name, heading in SNIPPETS.items():
        copy = html.Button("Copy", className="link", **attributes(data_copy=f"code-{name}"))
        parts.append(html.Div([html.H3(heading), copy], className="row"))
        parts.append(html.Pre(texts[name], id=f"code-{name}", tabIndex=0))
    if urlsplit(page).scheme == "http":
        parts.append(html.P(PLAIN_HTTP, className="hint"))
    return parts


def iframe(link: Link, page: str, paused_at: int | None) -> str:
    controls = ",".join(name for name in ("depth", "rounds") if link.address.settings.obeys(name))
    framed = {"embed": 1, "controls": controls, "present": None, "round": paused_at}
    source = markup.escape(page + link.href(**{**link.view.private(link), **framed}))
    return f'<iframe src="{source}" width="100%" height="600" title="LMC Explorer"></iframe>'


def register(app: dash.Dash, site: Site) -> None:
    @app.callback(Output("snippets", "children"), Input("code-request", "data"))
    def show_code(given: object) -> list[Any]:
        request = msgspec.convert(given, CodeRequest | None)
        try:
            return (
                snippets(scene_on_screen(site, request.query), request.page, request.round) if request else []
            )
        except InputError as error:
            return [html.P(str(error), role="alert")]

    @app.server.get(f"/api/export.<any({', '.join(exports.KINDS)}):kind>")
    def export(kind: str) -> flask.Response:
        scene = scene_on_screen(site, flask.request.query_string.decode(errors="replace"))
        content = scene.link.view.export(scene, kind, int(scene.link.get("round") or 0) or None)
        headers = {"Content-Disposition": f"attachment; filename=lmc.{kind}", "Cache-Control": "no-store"}
        return flask.Response(content, mimetype=exports.KINDS[kind], headers=headers)
