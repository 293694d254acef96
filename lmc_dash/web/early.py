"""Runs that are got without a job, since its polls would take longer than they do."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import dash
import flask

from lmc_dash.errors import InputError
from lmc_dash.experiment.definition import Experiment
from lmc_dash.jobs import Progress, Scheduler
from lmc_dash.web.site import Site
from lmc_dash.web.uploads import owner

HEAD_START_SECONDS = 1.0  # about as long as a browser takes to load the scripts
QUICK_SECONDS = 0.3  # left, for a page's first answer to wait for all its runs
OPENING_SECONDS = 0.5  # the longest that it waits


def get_first_runs(
    scheduler: Scheduler, experiments: Sequence[Experiment], most: int, seconds: float
) -> None:
    runs = max(1, most // len(experiments))
    brief = [
        replace(each, settings=replace(each.settings, runs=min(runs, each.settings.runs)))
        for each in experiments
    ]
    scheduler.ensure_runs(brief, user=owner(), seconds=seconds)


def get_runs_if_quick(scheduler: Scheduler, experiments: Sequence[Experiment]) -> None:
    stop = threading.Event()

    def give_up_if_slow(progress: Progress) -> None:
        if (progress.seconds_left or 0) > QUICK_SECONDS:
            stop.set()

    if not scheduler.has_other_work(experiments):
        scheduler.ensure_runs(experiments, give_up_if_slow, stop=stop, user=owner(), seconds=OPENING_SECONDS)


def register(app: dash.Dash, site: Site, scheduler: Scheduler) -> None:
    """Begins a link's runs when its page is asked for. One link at a time, so it never fills the queue."""
    beginning = threading.Lock()

    def begin(query: str, user: str | None) -> None:
        try:
            with suppress(InputError):  # which the page will be told of
                scheduler.ensure_runs(
                    site.experiments(site.link(query)), user=user, seconds=HEAD_START_SECONDS
                )
        finally:
            beginning.release()

    @app.server.before_request
    def give_head_start() -> None:
        query = flask.request.query_string.decode(errors="replace")
        if query and flask.request.path == "/" and beginning.acquire(blocking=False):
            threading.Thread(target=begin, args=(query, owner()), daemon=True).start()
