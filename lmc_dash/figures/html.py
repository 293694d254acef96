"""The templates, and the page that needs no server."""

import base64
import importlib.resources
import mimetypes
from functools import cache
from typing import Any

import jinja2

from lmc_dash.figures.marks import STYLES
from lmc_dash.figures.picture import Picture
from lmc_dash.figures.theme import PALETTE
from lmc_dash.folders import shipped
from lmc_dash.theory.claims import CLAIMS

ASSETS = shipped("assets")
SPEEDS = ("0.25", "0.5", "1", "2", "4")

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("lmc_dash"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render(template: str, **context: Any) -> str:
    return _templates.get_template(template).render(
        palette=PALETTE, claims=CLAIMS, inline=_inline, marks=STYLES, speeds=SPEEDS, **context
    )


@cache
def plotly_js() -> bytes:
    return (importlib.resources.files("plotly") / "package_data" / "plotly.min.js").read_bytes()


def standalone(picture: Picture, title: str, credit: str = "") -> str:
    """One file with the player, the panels and the numbers."""
    modules = {
        f"stage/{path.name}": _inline(f"stage/{path.name}") for path in (ASSETS / "stage").glob("*.js")
    }
    context = {"picture": picture, "title": title, "modules": modules, "plotly": plotly_js().decode()}
    return render("standalone.html", asset=_inline, credit=credit, **context)


def _inline(name: str) -> str:
    # Python's own table of types, since the Windows registry may call a script plain text.
    kind = mimetypes.MimeTypes().guess_type(name)[0] or "application/octet-stream"
    return f"data:{kind};base64,{base64.b64encode((ASSETS / name).read_bytes()).decode()}"
