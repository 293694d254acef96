"""Whole HTML documents: the head that every page shares, and the page that needs no server."""

import base64
import re
import zlib
from collections.abc import Callable, Iterable
from functools import cache
from html import escape
from pathlib import PurePosixPath
from posixpath import normpath
from typing import Any

import msgspec
from dash import html

from lmc_dash.components import icons
from lmc_dash.components.basics import brand
from lmc_dash.components.content import Content, content
from lmc_dash.components.results import results
from lmc_dash.components.static import render
from lmc_dash.figures.schema import Picture
from lmc_dash.figures.theme import PALETTE
from lmc_dash.folders import shipped

ASSETS = shipped("assets")
PLOTLY, STANDALONE, LOADER = "vendor/plotly.js", "player/standalone.js", "page/loader.js"
SHEETS = ("base.css", "player.css")
TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", ".woff2": "font/woff2"}
RELATIVE_IMPORT = re.compile(r'(from |import\()"(\.\.?/[^"]+)"(?!\)\.[A-Z])')  # but not a JSDoc type

AssetUrl = Callable[[str], str]


def styles(asset_url: AssetUrl, sheets: Iterable[str] = SHEETS) -> str:
    """The font, the palette, the icons and the style sheets."""
    light, dark = ("".join(f"--{name}:{pair[i]};" for name, pair in PALETTE.items()) for i in (0, 1))
    logo = inline("icon.svg")  # Chromium would fetch an icon again each time the address changes
    font = (
        f"font-family:Inter;font-weight:100 900;font-display:swap;src:url({asset_url('vendor/inter.woff2')})"
    )
    rules = (
        f"@font-face{{{font}}}:root,.light{{{light}}}"
        f"@media screen and (prefers-color-scheme:dark){{:root{{{dark}}}}}"
        f".logo{{flex:none;width:1.7rem;height:1.7rem;background:url({logo}) center/contain}}"
        f"{icons.stylesheet()}"
    )
    links = [html.Link(rel="stylesheet", href=asset_url(sheet)) for sheet in sheets]
    first = [html.Meta(name="color-scheme", content="light dark"), html.Link(rel="icon", href=logo)]
    return f"{render(first)}<style>{rules}</style>{render(links)}"


def document(title: str, head: str, body: str, kind: str = "app") -> str:
    metas = [
        html.Meta(charSet="utf-8"),
        html.Meta(name="viewport", content="width=device-width, initial-scale=1"),
    ]
    opening = render([*metas, html.Title(f"{title} · LMC Explorer" if title else "LMC Explorer")])
    page = f'<head>{opening}{head}</head><body class="{kind}">{body}</body>'
    return f'<!DOCTYPE html>\n<html lang="en">{page}</html>\n'


def standalone(picture: Picture, title: str, credit: str = "", round: int | None = None) -> str:
    """One file with the player, the panels and the numbers. It plays, or opens paused at `round`."""
    masthead = html.Header([brand(), caption(picture, credit)], className="masthead")
    return playing(content(picture), title, [masthead, html.Main(results())], "app standalone", round)


def cell(picture: Picture, credit: str = "") -> str:
    """The plane and its verdicts for a notebook. A frame keeps its styles and keys apart from the notebook's.

    Each frame carries its own scripts, so that it plays whichever other cells are cleared or run again.
    """
    shown = content({**picture, "panels": []})
    page = playing(shown, picture["title"], [html.Main(results()), caption(picture, credit)], "app cell")
    source = page.replace("&", "&amp;").replace("'", "&#39;")
    named = escape(f"The information plane: {picture['title']}")
    return f"""<iframe title="{named}" style="width:100%;height:720px;border:0" srcdoc='{source}'></iframe>"""


def caption(picture: Picture, credit: str) -> html.P:
    return html.P(f"{picture['caption']} {credit}", className="caption")


def playing(
    shown: Content,
    title: str,
    body: list[Any],
    kind: str,
    round: int | None = None,
    sheets: Iterable[str] = (),
    script: str = STANDALONE,
    extra: Any = None,
) -> str:
    """A page that holds all it needs. Another `script` imports STANDALONE, whose `given` has `extra`."""
    given = {"content": static(shown), "round": round, "plotly": _deflated_plotly(), "extra": extra}
    scripts = (
        f'<script id="given" type="application/json">{script_json(given)}</script>'
        f'<script type="module">import "{script}";</script>'
    )
    head = styles(inline, (*SHEETS, *sheets)) + import_map(script)
    return document(title, head, render(body) + scripts, kind)


@cache
def _deflated_plotly() -> str:
    return deflated((ASSETS / PLOTLY).read_bytes())


def deflated(data: bytes) -> str:
    """For `inflate` in the browser. A file that is opened from a disk has no server to compress it."""
    return base64.b64encode(zlib.compress(data)).decode()


def static(live: Content) -> Content:
    """Content for a page with no Dash."""
    return live | {"parts": {name: render(part) for name, part in live["parts"].items()}}


def script_json(value: Any) -> str:
    """JSON in which no text can end the <script> that holds it."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


def import_map(*scripts: str) -> str:
    """Scripts and all that they import, inside the page: browsers load no module from a file: address."""
    names = [name for script in scripts for name in _imported(script)]
    addresses = {name: _data_url(name, _relocatable(name).encode()) for name in names}
    return f'<script type="importmap">{script_json({"imports": addresses})}</script>'


def bundle(script: str) -> str:
    """A script and the modules that it imports at once, as one file for a server to send."""
    sources = {name: _relocatable(name, "assets/") for name in _imported(script, lazy=False)}
    return (
        f"{(ASSETS / LOADER).read_text('utf-8')}loadModules({script_json(sources)}, {script_json(script)});"
    )


def _relocatable(name: str, prefix: str = "") -> str:
    """A module's source, with names for an import map in place of its relative imports."""
    source = (ASSETS / name).read_text("utf-8")
    return RELATIVE_IMPORT.sub(lambda found: f'{found[1]}"{prefix}{_resolved(name, found[2])}"', source)


def inline(name: str) -> str:
    return _data_url(name, (ASSETS / name).read_bytes())


def _data_url(name: str, data: bytes) -> str:
    return f"data:{TYPES[PurePosixPath(name).suffix]};base64,{base64.b64encode(data).decode()}"


def _imported(script: str, lazy: bool = True) -> list[str]:
    """The script, and every module that it needs. `lazy` includes those that it loads only on demand."""
    names = [script]
    for name in names:
        for how, path in RELATIVE_IMPORT.findall((ASSETS / name).read_text("utf-8")):
            if (lazy or how == "from ") and (found := _resolved(name, path)) not in names:
                names.append(found)
    return names


def _resolved(importer: str, path: str) -> str:
    return normpath(f"{importer}/../{path}")
