"""The commands `serve`, `precompute` and `worker`."""

import os
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from lmc_dash.cli.progress import progress_bar
from lmc_dash.data.library import Library
from lmc_dash.errors import InputError
from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.store import Store
from lmc_dash.jobs import Scheduler, get_runs, remote_trainer
from lmc_dash.jobs.limits import Limits

if TYPE_CHECKING:
    import dash


def serve(options: Namespace) -> None:
    from lmc_dash.web import hosting, server

    server.serve(_app(options).server, options.host, options.port, hosting.clean_prefix(options.prefix))


def app_from_environment() -> "dash.Dash":
    """The app for a WSGI host, which has the variables of `serve` but not its flags."""
    given = {name: os.environ.get(f"LMC_{name.upper()}") for name in ("data", "lessons", "broker", "prefix")}
    folders = {name: Path(path) if (path := given[name]) else None for name in ("data", "lessons")}
    return _app(Namespace(**folders, broker=given["broker"], prefix=given["prefix"] or "/"))


def _app(options: Namespace) -> "dash.Dash":
    from lmc_dash.jobs.processes import ProcessTrainer
    from lmc_dash.web import hosting
    from lmc_dash.web.app import create_app
    from lmc_dash.web.lesson_check import checked_lessons

    library = Library(options.data)
    lessons = checked_lessons(options.lessons, library)
    prefix = hosting.clean_prefix(options.prefix)
    limits = Limits.from_environment()
    trainer = remote_trainer(options.broker) if options.broker else ProcessTrainer(limits.cores)
    return create_app(Scheduler(Store(), trainer, limits), library, lessons, prefix)


def usual_experiments(library: Library, lessons: Path | None = None) -> list[Experiment]:
    """Those of the default view, which comes first, of Compare's, and of every lesson."""
    from lmc_dash.web.lesson_check import checked_lessons
    from lmc_dash.web.site import read_link

    links = (link for lesson in checked_lessons(lessons, library).values() for link in lesson.links)
    queries = ["", "view=compare", *links]
    addresses = dict.fromkeys(address for query in queries for address in read_link(query).shown)
    return [address.experiment(library) for address in addresses]


def precompute(options: Namespace) -> None:
    from lmc_dash.experiment.training import warm_up

    experiments = usual_experiments(Library(options.data), options.lessons)
    warm_up()
    with progress_bar(sum(each.settings.runs for each in experiments)) as progress:
        get_runs(experiments, progress=progress)
    store = Store()
    if any(len(store.first_runs(each)) < each.settings.runs for each in experiments):
        raise InputError("The results could not all be stored. Check the disk, LMC_HOME and LMC_CACHE_MB.")
    print(f"{len(experiments)} experiments are ready: the default views and every lesson.")


def worker(options: Namespace) -> None:
    if not options.broker:
        raise InputError("A worker needs the server's Redis URL: give --broker, or set LMC_BROKER.")
    from lmc_dash.jobs.worker import work

    work(options.broker)
