"""A static site of the lessons and an explorer: the dashboard's pages, drawn once for some links."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from lmc_dash.data.library import Library
from lmc_dash.experiment.store import Store
from lmc_dash.jobs import get_runs
from lmc_dash.publishing import documents
from lmc_dash.publishing.folder import SiteFolder
from lmc_dash.publishing.pages import Pages
from lmc_dash.publishing.plan import Plan
from lmc_dash.web.lesson_check import checked_lessons
from lmc_dash.web.links import Link, is_own_data
from lmc_dash.web.site import Site
from lmc_dash.web.view import Scene


class Published(NamedTuple):
    pages: int
    size: int  # in bytes
    tables: list[str]  # the user's own that are on the site
    left_out: list[str]  # the files of the data folder that nothing names


def publish(
    folder: Path,
    grid: Mapping[str, Iterable[Any] | None] | None = None,
    lessons: Path | None = None,
    data: Path | None = None,
    progress: Callable[[float], object] = lambda share: None,
) -> Published:
    """Write the site. `grid` gives the explorer other values for any setting, or for "dataset"."""
    library = Library(data)
    site = Site(library, checked_lessons(lessons, library), Store(on_disk=False))
    plan = Plan.of(site, grid or {})
    with SiteFolder(folder, documents.NAMES) as files:
        pages = Pages(site, plan, files.write)
        for done, scene in enumerate(_scenes(library, plan.links), 1):
            pages.add(scene)
            progress(done / len(plan.links))
        for name, content in documents.files(site, plan, pages.index()).items():
            files.write(name, content)
    tables = {name: library.load(name, choices).name for name, choices in plan.sources if is_own_data(name)}
    in_folder = [name for members in library.menu(None).values() for name, _ in members if is_own_data(name)]
    left_out = [name for name in in_folder if name not in tables]
    return Published(len(plan.links), files.size, list(tables.values()), left_out)


def _scenes(library: Library, links: Iterable[Link]) -> Iterator[Scene]:
    """One data set at a time, so that memory holds only its runs."""

    def names(link: Link) -> list[str]:
        return sorted({address.dataset for address in link.shown})

    for _, group in groupby(sorted(links, key=names), names):
        alike = list(group)
        experiments = {address: address.experiment(library) for link in alike for address in link.shown}
        runs = dict(zip(experiments, get_runs(list(experiments.values())), strict=True))
        for link in alike:
            shown = [experiments[address] for address in link.shown]
            yield Scene(link, link.address.experiment(library), shown, [runs[each] for each in link.shown])
