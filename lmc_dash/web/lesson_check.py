"""A slip in a lesson should stop the lecturer at start-up, not the class in mid-lesson."""

import logging
from collections.abc import Collection
from pathlib import Path

from lmc_dash.data.library import Library
from lmc_dash.errors import InputError
from lmc_dash.lessons import Lesson, Step, lesson_files, load_lessons, slip, unknown
from lmc_dash.settings import SPECS, VIEW_SPECS
from lmc_dash.web.links import ARRANGEMENT, SOURCE, pairs_of
from lmc_dash.web.site import VIEWS, read_link
from lmc_dash.web.view import Scene

log = logging.getLogger(__name__)


def checked_lessons(folder: Path | None, library: Library) -> dict[str, Lesson]:
    """The bundled lessons, which the tests check, and the folder's. Raises InputError with every bad step."""
    lessons, slips = load_lessons(folder), []
    files = lesson_files(folder) if folder else {}
    if folder and not files:
        log.warning("%s has no lesson: a lesson's file must end in .toml.", folder)
    for name, path in files.items():
        for number, step in enumerate(lessons[name].steps, 1):
            try:
                check_step(step, library)
            except InputError as error:
                slips.append(str(slip(path, number, error)))
    if slips:
        raise InputError("\n".join(slips))
    return lessons


def check_step(step: Step, library: Library) -> None:
    before, after = (_subjects(query, library) for query in (step.link, step.revealed_link))
    # A reveal may bring the chart in or take it away. The plane stands in meanwhile.
    for look, offered in ((step.look, [*before, *after]), (step.then_look or "plane", after)):
        if look not in offered:
            raise InputError(f"on this step's screen {unknown('look', look, dict.fromkeys(offered))}")


def _subjects(query: str, library: Library) -> Collection[str]:
    """What a step can look at on a link's screen. The page passes over unknown parameters; this does not."""
    link = read_link(query)
    known = ("view", "pin", *SOURCE, *SPECS, *VIEW_SPECS, *ARRANGEMENT, *link.view.own_parameters)
    for name, _ in pairs_of(query):
        if name not in known:
            views = [view.name for view in VIEWS.values() if name in view.own_parameters]
            raise InputError(f"{name} needs view={views[0]}" if views else unknown("parameter", name, known))
    chosen, *shown = (address.experiment(library) for address in (link.address, *link.shown))
    return ("plane", *link.view.subjects(Scene(link, chosen, shown, [[] for _ in shown])))
