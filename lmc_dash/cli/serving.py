"""The commands `serve`, `precompute` and `worker`."""

from argparse import Namespace
from collections import deque
from typing import TYPE_CHECKING

from tqdm import tqdm

from lmc_dash.data.library import Library
from lmc_dash.errors import InputError
from lmc_dash.experiment.runner import all_runs
from lmc_dash.experiment.store import Store
from lmc_dash.lessons import Lesson, load_lessons
from lmc_dash.web.links import Link

if TYPE_CHECKING:
    import flask

    from lmc_dash.jobs.scheduler import Scheduler


def serve(options: Namespace) -> None:
    from lmc_dash.web import server
    from lmc_dash.web.gate import clean_prefix

    library, lessons = Library(options.data), _checked_lessons(options)
    prefix = clean_prefix(options.prefix)

    def build(store: Store, scheduler: "Scheduler") -> "flask.Flask":
        from lmc_dash.web.app import create_app

        return create_app(store, scheduler, library, lessons, prefix)

    server.serve(options.host, options.port, build, broker=options.broker, prefix=prefix)


def precompute(options: Namespace) -> None:
    from lmc_dash.experiment.training import warm_up

    library, store = Library(options.data), Store()
    queries = [
        "",
        "view=compare",
        *(link for lesson in _checked_lessons(options).values() for link in lesson.links),
    ]
    addresses = dict.fromkeys(address for query in queries for address in Link.read(query).shown)
    experiments = [address.experiment(library) for address in addresses]
    warm_up()
    with tqdm(total=sum(each.settings.runs for each in experiments), unit="run", disable=None) as bar:
        for experiment in experiments:
            deque(all_runs(experiment, None, store, bar.update), maxlen=0)
    if not all(store.load(each.key, each.settings.runs - 1) for each in experiments):
        raise InputError("The results could not all be stored. Check the disk, LMC_HOME and LMC_CACHE_MB.")
    print(f"{len(experiments)} experiments are ready: the default views and every lesson.")


def worker(options: Namespace) -> None:
    if not options.broker:
        raise InputError("A worker needs the server's Redis URL: give --broker, or set LMC_BROKER.")
    from lmc_dash.web import broker

    broker.work(options.broker)


def _checked_lessons(options: Namespace) -> dict[str, Lesson]:
    """A slip in a lesson should stop the lecturer at start-up, not the class in mid-lesson."""
    lessons = load_lessons(options.lessons)
    for name, lesson in lessons.items():
        try:
            for link in lesson.links:
                Link.read(link)
        except InputError as error:
            raise InputError(f"In the lesson “{name}”: {error}") from error
    return lessons
