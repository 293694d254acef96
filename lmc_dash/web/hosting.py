"""What a request passes before it reaches the app: the host-name check and the prefix."""

import ipaddress
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import flask
import msgspec
from werkzeug import Response
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.utils import redirect

from lmc_dash.errors import InputError
from lmc_dash.jobs import Scheduler

BOUND = "LMC_BOUND_ADDRESS"  # a key of Flask's config, which only our own server can fill in
WRONG_HOST = (
    "This server does not answer to that host name. Open it as localhost or by its IP address, "
    "or add the name to LMC_ALLOWED_HOSTS where the server is started.\n"
)


def clean_prefix(prefix: str) -> str:
    """`lmc`, `/lmc` and `/lmc/` all give `/lmc/`; none gives `/`."""
    parts = [part for part in prefix.strip().split("/") if part]
    if not all(re.fullmatch(r"[\w~-][\w.~-]*", part, re.ASCII) for part in parts):
        raise InputError(f"The prefix must be a plain path such as /lmc/, not “{prefix[:40]}”.")
    return "/".join(["", *parts, ""])


def prepare(server: flask.Flask, scheduler: Scheduler, prefix: str = "/") -> None:
    """Make the app fit to be served, by our own server or by any WSGI host."""
    prefix = clean_prefix(prefix)
    listed = {_name(each) for each in os.environ.get("LMC_ALLOWED_HOSTS", "").replace(",", " ").split()}
    # Only the scheme is taken from a proxy, and all that it decides is whether a cookie is Secure.
    app = ProxyFix(server.wsgi_app, x_for=0, x_proto=1)

    def route(environ: dict[str, Any]) -> Callable[..., Iterable[bytes]]:
        if not _answers_to(_name(environ.get("HTTP_HOST", "localhost")), listed, server.config.get(BOUND)):
            return Response(WRONG_HOST, 403)
        path = environ.get("PATH_INFO", "")
        if path and f"{path}/" == prefix:  # the page's relative addresses need the last slash
            return redirect(f"{prefix}?{environ.get('QUERY_STRING', '')}".removesuffix("?"))
        # A proxy may or may not have taken the prefix off.
        environ["SCRIPT_NAME"] = prefix[:-1]
        environ["PATH_INFO"] = path[len(prefix) - 1 :] if path.startswith(prefix) else path
        if environ["PATH_INFO"] == "/healthz":
            return Response(msgspec.json.encode(scheduler.load()), mimetype="application/json")
        return app

    server.wsgi_app = lambda environ, start: route(environ)(environ, start)  # type: ignore[method-assign, assignment]


def _answers_to(name: str, listed: set[str], bound: str | None) -> bool:
    """A web site can point its own name at this machine, and then read what is served under it."""
    local = bound is not None and ipaddress.ip_address(bound).is_loopback
    open_to_all = "*" in listed or (bound is not None and not local and not listed)
    if open_to_all or name in listed or name.split(".")[-1] == "localhost":
        return True
    with suppress(ValueError):
        address = ipaddress.ip_address(name)
        return address.is_loopback or address.is_unspecified or not local
    return False


def _name(host: str) -> str:
    return re.sub(r"^https?://|(:\d+)?/?$", "", host.lower()).strip("[]").removesuffix(".")
