"""The HTTP side of a user's own data: upload, preview, remove, and the menu."""

import re
import secrets
from dataclasses import asdict

from flask import Blueprint, Response, jsonify, request

from lmc_dash.data import limits
from lmc_dash.data.choices import Choices
from lmc_dash.data.library import Library

COOKIE = "lmc_owner"
_COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow; each use renews it


def owner() -> str | None:
    """The secret that this browser was given with its first upload."""
    secret = request.cookies.get(COOKIE, "")
    return secret if re.fullmatch(r"[0-9a-f]{32}", secret) else None


def blueprint(library: Library) -> Blueprint:
    # Another site cannot make a browser send PUT or DELETE here, so neither needs a CSRF token.
    routes = Blueprint("uploads", __name__)

    @routes.put("/api/uploads")
    def upload() -> Response:
        limits.check_bytes(request.content_length or 0)
        secret = owner() or secrets.token_hex(16)
        choices = Choices.from_query(request.args.items(multi=True))
        name = library.upload(request.stream, request.args.get("filename", ""), secret, choices)
        return _remembering(secret, jsonify(name=name))

    @routes.delete("/api/uploads/<name>")
    def remove(name: str) -> Response:
        library.remove(name, owner())
        return jsonify(removed=name)

    @routes.get("/api/preview")
    def preview() -> Response:
        name = request.args.get("dataset", "")
        shown = library.preview(name, Choices.from_query(request.args.items(multi=True)))
        return jsonify(asdict(shown) | {"owned": library.is_owned(name, owner())})

    @routes.get("/api/menu")
    def menu() -> Response:
        # A list, since the keys of a JSON object would be sorted.
        groups = [
            {"label": label, "datasets": [{"name": name, "title": title} for name, title in members]}
            for label, members in library.menu(owner()).items()
        ]
        return _remembering(owner(), jsonify(groups=groups))

    @routes.after_request
    def keep_private(response: Response) -> Response:
        response.cache_control.no_store = True
        return response

    return routes


def _remembering(secret: str | None, response: Response) -> Response:
    if secret:
        response.set_cookie(
            COOKIE, secret, max_age=_COOKIE_SECONDS, httponly=True, samesite="Lax", secure=request.is_secure
        )
    return response
