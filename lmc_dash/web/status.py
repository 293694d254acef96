"""How far the work has got, and the background callback that does it."""

import time
from collections.abc import Callable
from typing import Any, TypedDict

import dash
import msgspec
from dash import Input, Output, dcc, html

from lmc_dash import components
from lmc_dash.components import attributes
from lmc_dash.data.words import counted
from lmc_dash.errors import InputError
from lmc_dash.jobs import Progress, Scheduler
from lmc_dash.web.background import stop_event
from lmc_dash.web.site import Site
from lmc_dash.web.uploads import owner

POLL_MS = 25  # the server holds a poll until there is news
NEWS_SECONDS = 0.3  # between reports, since each costs the browser time that the training could use


class Status(TypedDict):
    state: str  # queued, running, done, stopped, confirm or error
    words: str
    share: float  # of the work that is done
    done: int  # runs
    message: str  # why it has ended or must wait


class Job(msgspec.Struct):
    number: int  # the page's own count, so that it can pass over news of a job that it has left
    query: str
    confirmed: bool = False
    tab: str | None = None


def status(state: str, done: int, total: int, progress: Progress | None = None) -> Status:
    runs = f"{done:,} of {counted(total, 'run')}"
    message, seconds = (progress.message, progress.seconds_left or 0) if progress else ("", 0)
    left = f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
    words = {
        "running": f"{runs}, {left} left" if seconds > 3 else runs,
        "queued": message or f"Waiting: number {progress and progress.place} in the queue",
        "done": runs,
        "stopped": f"Stopped at {runs}",
        "confirm": f"Paused at {runs}" if done else "Not started",
        "error": f"Failed at {runs}" if done else "Not computed",
    }
    share = round(progress.fraction, 2) if progress else done / total
    return Status(state=state, words=words[state], share=share, done=done, message=message)


def layout() -> html.Div:
    return html.Div(
        [
            html.Div("Starting…", id="status", role="status", **attributes(data_state="running")),
            html.Button("Stop", id="stop"),
            html.Button("Resume", id="resume"),
            html.Div(id="pinning"),
            html.Progress(id="progress", max=1, value="0", **attributes(aria_label="Runs done")),
            html.Span(id="job-state", hidden=True),  # Dash marks it for as long as it is asking after a job
            *(dcc.Store(name) for name in ("job", "cancel", "job-progress", "job-end")),
        ],
        className="progress",
    )


def notices() -> html.Div:
    dismiss = html.Button(
        components.icon("close"), id="dismiss", className="quiet", **attributes(aria_label="Dismiss")
    )
    parts = [html.P(id="notice-text"), html.Button(id="notice-action", className="primary"), dismiss]
    return html.Div(html.Div(parts, id="notice", className="notice", hidden=True), id="notices")


def register(app: dash.Dash, site: Site, scheduler: Scheduler) -> None:
    @app.callback(
        Output("job-end", "data"),
        Output("job-state", "children"),
        Input("job", "data"),
        background=True,
        progress=Output("job-progress", "data"),
        cancel=Input("cancel", "data"),
        interval=POLL_MS,
    )
    def compute(set_progress: Callable[[Any], None], given: object) -> tuple[dict[str, Any], str]:
        """Get the runs that a link lacks. The page asks for a new picture as they come."""
        job = msgspec.convert(given, Job)
        stop = stop_event(job.tab)
        told: dict[str, Any] = {}
        told_at = 0.0
        try:
            experiments = site.experiments(site.link(job.query))
        except InputError as error:
            return {"number": job.number, **status("error", 0, 1), "message": str(error)}, "error"
        total = sum(each.settings.runs for each in experiments)

        def news(progress: Progress) -> dict[str, Any]:
            return {"number": job.number, **status(progress.state, sum(progress.done), total, progress)}

        def report(progress: Progress) -> None:
            nonlocal told, told_at
            latest = news(progress)
            is_first = not told or bool(latest["done"] and not told["done"])
            if (
                not progress.final
                and latest != told
                and (is_first or time.monotonic() > told_at + NEWS_SECONDS)
            ):
                told, told_at = latest, time.monotonic()
                set_progress(latest)

        end = scheduler.ensure_runs(experiments, report, stop=stop, user=owner(), confirmed=job.confirmed)
        return news(end), end.state

    for store in ("job-progress", "job-end"):  # one each, or Dash would hold progress back until the end
        app.clientside_callback(dash.ClientsideFunction("page", "hear"), Input(store, "data"))
