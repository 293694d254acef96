"""Which links a site holds, and how its controls lead from one to another."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any
from urllib.parse import urlencode

from lmc_dash.data.choices import Choices
from lmc_dash.errors import InputError
from lmc_dash.experiment.grid import Grid
from lmc_dash.settings import DEFAULTS, Settings
from lmc_dash.web import lesson
from lmc_dash.web.compare import COMPARE
from lmc_dash.web.inside import INSIDE
from lmc_dash.web.links import Link, dataset_name, is_own_data, spelt
from lmc_dash.web.site import VIEWS, Site, read_link

GRID: dict[str, tuple[Any, ...]] = {
    "dataset": (
        "credit",
        "chess",
        "congress",
        "heart",
        "ionosphere",
        "survival",
        "wdbc",
        "iris",
        "moons",
        "spiral",
    ),
    "depth": (1, 2, 3, 4, 6, 10),
    "rounds": (10, 30, 100),
    "bins": (4, 20, 100),
}
INSIDE_DEPTHS = ("1", "2", "3")
MOST_CELLS = 5000

Axes = dict[str, tuple[str, ...]]  # each control's values, as a link spells them


@dataclass(frozen=True)
class Plan:
    axes: dict[str, Axes]  # by view
    cells: dict[Link, dict[str, str]]  # the pages that have controls, with their value on each axis
    links: list[Link]  # every page; of each view, the one that it opens on is first

    @classmethod
    def of(cls, site: Site, grid: Mapping[str, Iterable[Any] | None]) -> "Plan":
        axes, cells = {}, {}
        for home, moving in _views(site, _axes(site, grid)):
            link = site.link(urlencode(home))
            axes[link.view.name] = moving
            first = {name: home[name] for name in moving}
            for cell in (
                first,
                *(dict(zip(moving, each, strict=True)) for each in product(*moving.values())),
            ):
                cells[site.link(urlencode(home | cell))] = cell
        steps = [site.link(urlencode(_step(place))) for place in lesson.places(site.lessons)]
        compared = [link for link in (*cells, *steps) if link.view is COMPARE]
        opened = [read_link(link.opening(address)) for link in compared for address in link.shown]
        return cls(axes, cells, list(dict.fromkeys([*cells, *steps, *opened])))

    @property
    def homes(self) -> dict[str, Link]:
        """The page on which each view opens, for the views that the site has."""
        views = {link.view.name: link for link in reversed(self.links) if not link.get("lesson")}
        return {name: views[name] for name in VIEWS if name in views}

    @property
    def sources(self) -> list[tuple[str, Choices]]:
        addresses = [address for link in self.links for address in (link.address, *link.shown)]
        return list(dict.fromkeys((address.dataset, address.choices) for address in addresses))

    def controls(self, link: Link) -> Axes:
        """The page's controls that would lead somewhere."""
        axes = self.axes[link.view.name] if link in self.cells else {}
        obeyed = [name for name in axes if name == "dataset" or link.address.settings.obeys(name)]
        return {name: axes[name] for name in obeyed if len(axes[name]) > 1}


def _views(site: Site, grid: Axes) -> Iterator[tuple[dict[str, str], Axes]]:
    """For each view, the link that it opens on, and what can be changed in it."""
    home = {name: _usual(name, values) for name, values in grid.items()}
    yield home, grid
    if len(grid["depth"]) > 1 and site.link(urlencode(home)).address.settings.obeys("depth"):
        sweep = {"view": COMPARE.name, "sweep": "depth", "values": " ".join(grid["depth"])}
        yield home | sweep, {"dataset": grid["dataset"]}
    # Inside shows a table's rows, so it gets none of the user's.
    example = dict(site.link(f"view={INSIDE.name}").pairs)
    bundled = [name for name in grid["dataset"] if not is_own_data(name)]
    yield example, {"dataset": tuple(dict.fromkeys([example["dataset"], *bundled])), "depth": INSIDE_DEPTHS}


def _step(place: lesson.Place) -> dict[str, Any]:
    answer = {} if place.answer is None else {"answer": place.answer}
    return {"lesson": place.name, "step": place.number, **answer}


def _axes(site: Site, grid: Mapping[str, Iterable[Any] | None]) -> Axes:
    settings = Settings.parse({"learner": next(iter(grid.get("learner") or ()), DEFAULTS.learner)})
    asked = GRID | {name: Grid.read({name: values}, settings).values[0] for name, values in grid.items()}
    if (cells := math.prod(map(len, asked.values()))) > MOST_CELLS:
        raise InputError(f"The explorer takes up to {MOST_CELLS:,} experiments, not {cells:,}.")
    files = {
        title: name
        for group in site.library.menu(None).values()
        for name, title in group
        if is_own_data(name)
    }
    asked["dataset"] = tuple(files.get(given, dataset_name(given)) for given in asked["dataset"])
    return {name: tuple(dict.fromkeys(map(spelt, values))) for name, values in asked.items()}


def _usual(name: str, values: tuple[str, ...]) -> str:
    usual = spelt(getattr(DEFAULTS, name, ""))
    return usual if usual in values else values[0]
