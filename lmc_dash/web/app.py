"""The app factory."""

import gzip
import hashlib
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from threading import Condition
from typing import Any

import dash
import flask
import msgspec
from cachetools import LRUCache, cached
from dash import html

from lmc_dash import components
from lmc_dash.components.document import ASSETS, PLOTLY, TYPES, document, styles
from lmc_dash.data.library import Library
from lmc_dash.data.limits import MAX_BYTES
from lmc_dash.errors import InputError
from lmc_dash.jobs import Scheduler
from lmc_dash.lessons import Lesson
from lmc_dash.web import dashboard, early, frame, hosting, pages, preview, sharing, status, uploads
from lmc_dash.web.background import ThreadManager
from lmc_dash.web.site import VIEWS, Site

MOST_CALLBACK_BYTES = 2**20
COMPRESSED_BYTES = 4 * 2**20
UNUSED_SCRIPTS = re.compile(r'<script src="[^"]*/dash_table/[^"]*"></script>')


class App(dash.Dash):
    def interpolate_index(self, **parts: Any) -> str:  # type: ignore[override]
        if flask.request.path != "/":
            flask.abort(404)
        return super().interpolate_index(**parts | {"scripts": UNUSED_SCRIPTS.sub("", parts["scripts"])})


def create_app(
    scheduler: Scheduler, library: Library, lessons: Mapping[str, Lesson], prefix: str = "/"
) -> dash.Dash:
    library.on_remove = scheduler.forget
    site = Site(library, lessons, scheduler.store)
    app = App(
        __name__,
        assets_folder=str(ASSETS),
        include_assets_files=False,
        index_string=_index(),
        requests_pathname_prefix=prefix,
        routes_pathname_prefix="/",
        update_title=None,
        prevent_initial_callbacks=True,
        suppress_callback_exceptions=True,  # which controls there are depends on the link
        background_callback_manager=ThreadManager(scheduler.limits.patience_seconds),
    )
    app.layout = dashboard.layout(site)
    early.register(app, site, scheduler)
    status.register(app, site, scheduler)
    dashboard.register(app, site, scheduler)
    sharing.register(app, site)
    preview.register(app, site)
    for view in VIEWS.values():
        view.register(app, site)

    server = app.server
    server.register_blueprint(pages.blueprint(lessons))
    server.register_blueprint(uploads.blueprint(library))
    for refusal in (InputError, msgspec.ValidationError):
        server.register_error_handler(refusal, lambda error: ({"error": str(error)}, 400))
    server.config["MAX_CONTENT_LENGTH"] = MAX_BYTES
    server.before_request_funcs.setdefault(None, []).insert(0, _keep_callbacks_small)
    server.after_request(_compress)
    server.after_request(_label)
    hosting.prepare(server, scheduler, prefix)
    return app


def _index() -> str:
    scripts = [html.Script(src=pages.served_url(name), defer=True) for name in (PLOTLY, pages.SCRIPT)]
    head = styles(pages.served_url, [pages.SHEET]) + components.render(scripts)
    # Dash has no file field but dcc.Upload, which sends a whole file as text through a callback.
    own = components.render(frame.shell()) + '<input id="file" type="file" hidden>'
    body = "{%app_entry%}" + own + "{%config%}{%scripts%}{%renderer%}"
    return document("", head, body, kind="")


def _keep_callbacks_small() -> None:
    if flask.request.path == "/_dash-update-component":
        flask.request.max_content_length = MOST_CALLBACK_BYTES


def _label(response: flask.Response) -> flask.Response:
    # Python asks the Windows registry, which may call a script plain text. A browser would refuse it.
    if response.status_code == 200 and (kind := TYPES.get(PurePosixPath(flask.request.path).suffix)):
        response.mimetype = kind
    # An upload's link is its only key, so the address must not travel on.
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers.setdefault("Cache-Control", "private, no-cache")
    return response


def _compress(response: flask.Response) -> flask.Response:
    """Flask-Compress would compress each script again for each student, or else cache by address alone."""
    response.vary.add("Accept-Encoding")
    is_text = response.mimetype != "font/woff2" and not (response.mimetype or "").endswith(
        ("png", "pdf", "gif")
    )
    if response.status_code == 200 and is_text and "gzip" in flask.request.accept_encodings:
        response.direct_passthrough = False
        if len(content := response.get_data()) > 1000:
            is_file = PurePosixPath(flask.request.path).suffix in TYPES
            response.set_data(_compressed(content, 6 if is_file else 1))
            response.content_encoding = "gzip"
    return response


@cached(
    LRUCache(COMPRESSED_BYTES, len),
    key=lambda content, level: hashlib.sha256(content).digest(),
    condition=Condition(),
)
def _compressed(content: bytes, level: int) -> bytes:
    """A class is sent the same files, and often the same pictures."""
    return gzip.compress(content, level)
