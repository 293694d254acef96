"""The site's HTML files, and the assets that they need."""

from typing import Any
from urllib.parse import urlencode

from dash import html

from lmc_dash import components
from lmc_dash.components import attributes
from lmc_dash.components.document import ASSETS, PLOTLY, document, import_map, script_json, styles
from lmc_dash.publishing.pages import ABOUT, HOME, as_script, relinked, tabs
from lmc_dash.publishing.plan import Plan
from lmc_dash.web import frame, pages, sharing, status
from lmc_dash.web.lesson_list import LIST_SCRIPT, LIST_SHEETS, lesson_list
from lmc_dash.web.site import VIEWS, Site

NAMES = (HOME, "lessons.html", "method.html", ABOUT)
WHAT_IT_IS = (
    "This site holds experiments that were computed beforehand, by the program lmc-dash. It needs no server, "
    "and asks no other site for anything. To choose any settings, bring your own data, pin experiments, draw "
    "points or save the numbers, install that program and run "
)


def files(site: Site, plan: Plan, index: dict[str, Any]) -> dict[str, bytes]:
    lessons = components.render(lesson_list(site.lessons))
    written = {
        HOME: _explorer(plan, index),
        "lessons.html": _reading(plan, "lessons", "Lessons", lessons, LIST_SCRIPT),
        "method.html": _reading(plan, "method", "Method", pages.method()),
        ABOUT: _reading(plan, "", "About", components.render(_about(site, plan)), "site/about.js"),
    }
    assets = [*ASSETS.rglob("*.css"), *ASSETS.glob("vendor/*.woff2"), *ASSETS.glob("vendor/*.LICENSE")]
    return {
        **{name: markup.encode() for name, markup in written.items()},
        **{pages.asset_url(path.relative_to(ASSETS).as_posix()): path.read_bytes() for path in assets},
        pages.asset_url(PLOTLY): as_script((ASSETS / PLOTLY).read_bytes()),
    }


def _explorer(plan: Plan, index: dict[str, Any]) -> str:
    settings = [html.Div(id="lesson-card"), html.Div(id="controls")]
    state = html.Div("Opening…", id="status", role="status", **attributes(data_state="running"))
    foot = html.Div([state, html.A("Credits", href=ABOUT, className="hint")], className="progress")
    side = [html.Div(settings, className="settings"), foot]
    main = [
        html.Aside(side, className="card sidebar", **attributes(aria_label="Settings")),
        components.results(),
        html.Div(id="own-layout"),
        frame.presenting(),
        status.notices(),
        components.dialog("code", "Reproduce these numbers", html.Div(id="snippets")),
    ]
    masthead = frame.masthead(tabs(plan, ""), sharing.actions())
    body = relinked(components.render(html.Div([masthead, html.Main(main)], id="app", className="app")))
    body += f'<script id="index" type="application/json">{script_json(index)}</script>'
    body += components.render(html.Script(id="plotly", src=pages.asset_url(PLOTLY)))
    own = [name for view in VIEWS.values() for name in view.assets]
    sheets = [*pages.PAGE_SHEETS, *(name for name in own if name.endswith(".css")), "site.css"]
    scripts = _scripts("site/main.js", *(name for name in own if name.endswith(".js")))
    return document("", styles(pages.asset_url, sheets) + scripts, body, kind="")


def _reading(plan: Plan, name: str, title: str, main: str, *scripts: str) -> str:
    head = styles(pages.asset_url, (*LIST_SHEETS, "site.css"))
    body = relinked(components.render(frame.masthead(tabs(plan, name))) + main)
    return document(title, head + (_scripts(*scripts) if scripts else ""), body, kind="")


def _scripts(first: str, *on_demand: str) -> str:
    return f'{import_map(first, *on_demand)}<script type="module">import "{first}";</script>'


def _about(site: Site, plan: Plan) -> html.Main:
    datasets = [site.library.load(name, choices) for name, choices in plan.sources]
    credits = dict(sorted((each.name, each.credit or "Supplied by this site's author.") for each in datasets))
    framed = {link.view.title: sharing.iframe(link, HOME, None) for link in plan.homes.values()}
    for name, lesson in site.lessons.items():
        framed[f"Lesson: {lesson.title}"] = sharing.iframe(site.link(urlencode({"lesson": name})), HOME, None)
    snippets: list[Any] = []
    for number, (words, snippet) in enumerate(framed.items()):
        copy = attributes(data_copy=f"frame-{number}", aria_label=f"Copy the frame of {words}")
        snippets.append(
            html.Div([html.H3(words), html.Button("Copy", className="link", **copy)], className="row")
        )
        snippets.append(html.Pre(snippet, id=f"frame-{number}", className="frame-snippet", tabIndex=0))
    about: list[Any] = [WHAT_IT_IS, html.Code("lmc-dash serve"), "."]
    children = [
        html.H1("About this site"),
        html.P(about),
        html.H2("The data"),
        html.Ul([html.Li([html.B(name), f": {credit}"]) for name, credit in credits.items()]),
        html.H2("In course notes"),
        html.P(
            "Paste one of these into a page. Under Export, Code gives the same for whatever is on screen."
        ),
        *snippets,
    ]
    return html.Main(children, className="reading card about")
