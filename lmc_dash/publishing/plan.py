"""Which links a site holds, and how its controls lead from one to another."""

import math
from collections.abc import Iterable, Mapping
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
from lmc_dash.web.explore import EXPLORE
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
MOST_CELLS = 5000

Cell = dict[str, str]  # a value for each axis of the grid


@dataclass(frozen=True)
class Plan:
    axes: dict[str, tuple[str, ...]]
    cells: dict[Link, Cell]  # the pages that have controls; of each view, the one that it opens on is first
    links: list[Link]  # every page

    @classmethod
    def of(cls, site: Site, grid: Mapping[str, Iterable[Any] | None]) -> "Plan":
        axes = _axes(site, grid)
        home = {name: _usual(name, values) for name, values in axes.items()}
        explored = [home, *(dict(zip(axes, each, strict=True)) for each in product(*axes.values()))]
        cells = {site.link(urlencode(cell)): cell for cell in explored}
        by_dataset = [{"dataset": name} for name in (home["dataset"], *axes["dataset"])]
        sweep = {"view": COMPARE.name, "sweep": "depth", "values": " ".join(axes["depth"])}
        if len(axes["depth"]) > 1 and site.link(urlencode(home)).address.settings.obeys("depth"):
            cells |= {site.link(urlencode(home | sweep | cell)): cell for cell in by_dataset}
        # Any other view has just the example that it opens on: it may show a table's rows.
        others = [site.link(f"view={name}") for name, view in VIEWS.items() if view not in (EXPLORE, COMPARE)]
        steps = [site.link(urlencode(_step(place))) for place in lesson.places(site.lessons)]
        compared = [link for link in (*cells, *steps) if link.view is COMPARE]
        opened = [read_link(link.opening(address)) for link in compared for address in link.shown]
        return cls(axes, cells, list(dict.fromkeys([*cells, *others, *steps, *opened])))

    @property
    def homes(self) -> dict[str, Link]:
        """The page on which each view opens, for the views that the site has."""
        views = {link.view.name: link for link in reversed(self.links) if not link.get("lesson")}
        return {name: views[name] for name in VIEWS if name in views}

    @property
    def sources(self) -> list[tuple[str, Choices]]:
        addresses = [address for link in self.links for address in (link.address, *link.shown)]
        return list(dict.fromkeys((address.dataset, address.choices) for address in addresses))

    def controls(self, link: Link) -> Cell:
        """The page's value for each control that would lead somewhere."""
        cell, settings = self.cells.get(link, {}), link.address.settings
        moving = [name for name in cell if len(self.axes[name]) > 1]
        return {name: cell[name] for name in moving if name == "dataset" or settings.obeys(name)}


def _step(place: lesson.Place) -> dict[str, Any]:
    answer = {} if place.answer is None else {"answer": place.answer}
    return {"lesson": place.name, "step": place.number, **answer}


def _axes(site: Site, grid: Mapping[str, Iterable[Any] | None]) -> dict[str, tuple[str, ...]]:
    """Each axis's values, as a link spells them."""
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
