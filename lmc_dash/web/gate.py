"""What a request passes before it reaches the app: the host-name check, the path prefix and /healthz."""

import ipaddress
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import msgspec
from werkzeug import Response
from werkzeug.utils import redirect

from lmc_dash.errors import InputError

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


class Gate:
    def __init__(self, app: Callable, bound: str, prefix: str, health: Callable[[], dict[str, int]]) -> None:
        self._app, self._prefix, self._health = app, clean_prefix(prefix), health
        listed = {_name(each) for each in os.environ.get("LMC_ALLOWED_HOSTS", "").replace(",", " ").split()}
        self._names = listed | {"localhost"}
        self._local = ipaddress.ip_address(bound).is_loopback
        self._any_name = "*" in listed or not (self._local or listed)

    def __call__(self, environ: dict[str, Any], start_response: Callable) -> Iterable[bytes]:
        return self._route(environ)(environ, start_response)

    def _route(self, environ: dict[str, Any]) -> Callable:
        if not self._answers_to(_name(environ.get("HTTP_HOST", "localhost"))):
            return Response(WRONG_HOST, 403)
        path = environ["PATH_INFO"]
        if path and f"{path}/" == self._prefix:  # the page's relative addresses need the last slash
            return redirect(f"{self._prefix}?{environ.get('QUERY_STRING', '')}".removesuffix("?"))
        # A proxy may or may not have taken the prefix off.
        environ["SCRIPT_NAME"] = self._prefix[:-1]
        environ["PATH_INFO"] = path[len(self._prefix) - 1 :] if path.startswith(self._prefix) else path
        if environ["PATH_INFO"] == "/healthz":
            return Response(msgspec.json.encode(self._health()), mimetype="application/json")
        return self._app

    def _answers_to(self, name: str) -> bool:
        """A web site can point its own name at this machine, and then read what is served under it."""
        if self._any_name or name in self._names or name.endswith(".localhost"):
            return True
        with suppress(ValueError):
            address = ipaddress.ip_address(name)
            return address.is_loopback or address.is_unspecified or not self._local
        return False


def _name(host: str) -> str:
    return re.sub(r"^https?://|(:\d+)?/?$", "", host.lower()).strip("[]").removesuffix(".")
