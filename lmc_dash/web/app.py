"""The app factory."""

import mimetypes
from typing import Any

import dash
import flask

from lmc_dash.data.library import Library
from lmc_dash.data.limits import MAX_BYTES
from lmc_dash.errors import InputError
from lmc_dash.experiment.store import Store
from lmc_dash.figures.html import ASSETS
from lmc_dash.jobs.scheduler import Scheduler
from lmc_dash.lessons import Lesson
from lmc_dash.web import background, pages, uploads
from lmc_dash.web.links import Address
from lmc_dash.web.views import Views

# Browsers refuse a module that is served as plain text, which is what some Windows registries call it.
mimetypes.add_type("text/javascript", ".js")


def create_app(
    store: Store, scheduler: Scheduler, library: Library, lessons: dict[str, Lesson], prefix: str = "/"
) -> flask.Flask:
    page = pages.explorer(lessons)

    class Explorer(dash.Dash):
        def interpolate_index(self, **parts: Any) -> str:  # type: ignore[override]
            if flask.request.path != "/":
                flask.abort(404)
            return pages.visit(page, library.menu(uploads.owner()), parts)

    server = flask.Flask(__name__, static_folder=None)
    server.config["MAX_CONTENT_LENGTH"] = MAX_BYTES
    for routes in (pages.blueprint(lessons), Views(library, store).blueprint(), uploads.blueprint(library)):
        server.register_blueprint(routes)
    server.register_error_handler(InputError, lambda error: ({"error": str(error)}, 400))
    server.after_request(_keep_private)

    app = Explorer(
        __name__,
        server=server,  # type: ignore[arg-type]
        assets_folder=str(ASSETS),
        include_assets_files=False,
        requests_pathname_prefix=prefix,
        routes_pathname_prefix="/",
        update_title=None,
    )
    app.layout = background.register(app, scheduler, lambda query: Address.read(query).experiment(library))
    # One each, since Dash holds back a callback that waits on the outcome. The first call says it is ready.
    for news in ("progress", "outcome"):
        app.clientside_callback("(news) => { window.jobNews.post(news); }", dash.Input(news, "data"))
    return server


def _keep_private(response: flask.Response) -> flask.Response:
    # An upload's link is its only key, so the address must not travel on.
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers.setdefault("Cache-Control", "private, no-cache")
    return response
