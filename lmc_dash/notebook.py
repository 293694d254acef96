"""The live dashboard in a notebook."""

from dataclasses import dataclass
from threading import Lock, Thread
from typing import Any, ClassVar

from dash import html

from lmc_dash.api import read_choices
from lmc_dash.components import render
from lmc_dash.data.library import Library
from lmc_dash.experiment.store import Store
from lmc_dash.experiment.training import warm_up
from lmc_dash.jobs import Scheduler
from lmc_dash.jobs.limits import Limits
from lmc_dash.jobs.trainers import Trainer
from lmc_dash.lessons import load_lessons
from lmc_dash.settings import DEFAULTS, Settings
from lmc_dash.web import server
from lmc_dash.web.app import create_app
from lmc_dash.web.links import DEFAULT_DATASET, Address


class _Server:
    """One serves every cell of a kernel, so that running a cell again starts nothing more."""

    current: ClassVar["_Server | None"] = None
    lock = Lock()

    def __init__(self, library: Library, port: int) -> None:
        self.library, limits = library, Limits.from_environment()
        # In threads, since a worker process would run again a script that has no `__main__` guard.
        app = create_app(Scheduler(Store(), Trainer(limits.cores), limits), library, load_lessons())
        Thread(target=warm_up, daemon=True).start()
        self.running = server.serve_in_background(app.server, port=port)


@dataclass(frozen=True)
class Dashboard:
    """Shows itself as a cell's last line. `url` opens it in a tab of its own."""

    url: str
    height: int

    def stop(self) -> None:
        """End the server, for every cell that shows it. It also ends with the kernel."""
        with _Server.lock:
            if _Server.current:
                _Server.current.running.stop()
                _Server.current = None

    def _repr_html_(self) -> str:
        size = {"width": "100%", "height": f"{self.height}px", "border": 0}
        frame = html.Iframe(
            src=self.url, title="LMC Explorer", style=size, allow="fullscreen; clipboard-write"
        )
        return render([frame, html.A("Open in a tab", href=self.url, target="_blank", rel="noreferrer")])


def dashboard(
    data: Any = DEFAULT_DATASET,
    settings: Settings = DEFAULTS,
    *,
    height: int = 800,
    port: int = 0,
    **choices: Any,
) -> Dashboard:
    """Open the dashboard on a DataFrame, a pair (X, y), a path or a bundled name.

    `choices` say how to read the table, as in `run`. The server listens on this machine only, on any free
    port unless the call that starts it names one. The table stays in memory, and only its link opens it.

        dashboard(frame, Settings(depth=2), target="survived")
    """
    reading = read_choices(choices)
    with _Server.lock:
        library = _Server.current.library if _Server.current else Library()
        address = Address(library.hold(data), reading, settings)
        address.experiment(library)  # a slip is an error in the cell, not a message in the frame
        _Server.current = _Server.current or _Server(library, port)
        return Dashboard(f"{_Server.current.running.url}?{address.query}", height)
