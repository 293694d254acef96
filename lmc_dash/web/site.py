"""From a link to what it shows. Nothing here knows of a request, so it serves a static site as well."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlencode

from lmc_dash.data.library import Library
from lmc_dash.errors import InputError
from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.store import Store
from lmc_dash.lessons import Lesson
from lmc_dash.settings import SPECS
from lmc_dash.web import lesson
from lmc_dash.web.compare import COMPARE
from lmc_dash.web.explore import EXPLORE
from lmc_dash.web.inside import INSIDE
from lmc_dash.web.links import SOURCE, Link, Pairs, pairs_of
from lmc_dash.web.view import Scene

VIEWS = {view.name: view for view in (EXPLORE, INSIDE, COMPARE)}  # in the order of their tabs


@lru_cache(200)  # a class opens the same link
def read_link(query: str) -> Link:
    return Link.read(query, VIEWS)


@dataclass(frozen=True, eq=False)
class Site:
    library: Library
    lessons: Mapping[str, Lesson]
    store: Store

    def link(self, query: str) -> Link:
        """A link whose lesson and data exist. Raises InputError for any other."""
        link = read_link(urlencode(lesson.expanded(pairs_of(query), self.lessons)))
        for address in (link.address, *link.shown):
            address.experiment(self.library)
        return link

    def salvage(self, query: str) -> Link:
        """The part of a bad link that can be shown."""
        pairs = pairs_of(query)
        names = dict.fromkeys(["view", *SPECS, *(name for name, _ in pairs if name not in (*SOURCE, "pin"))])
        groups = [[pair for pair in pairs if pair[0] in SOURCE]]
        groups += [[pair] for pair in pairs if pair[0] == "pin"]
        groups += [[pair for pair in pairs if pair[0] == name] for name in names]
        kept: Pairs = []
        # Twice, since one part may be right only with a later one: a forest, say, with a sweep of bins.
        for group in [*filter(None, groups[:100])] * 2:
            if group[0] not in kept and self._is_sound(kept + group):
                kept += group
        return self.link(urlencode(kept))

    def _is_sound(self, pairs: Pairs) -> bool:
        try:
            link = self.link(urlencode(pairs))
            for pin in link.pins:
                pin.experiment(self.library)
        except InputError:
            return False
        return True

    def experiments(self, link: Link) -> list[Experiment]:
        return [address.experiment(self.library) for address in link.shown]

    def scene(self, link: Link, most_runs: Sequence[int] | None = None) -> Scene:
        """With the runs that are stored now, or with no more of them than a screen had."""
        experiments = self.experiments(link)
        runs = [self.store.first_runs(each) for each in experiments]
        if most_runs is not None:
            runs = [found[:most] for found, most in zip(runs, most_runs, strict=True)]
        return Scene(link, link.address.experiment(self.library), experiments, runs)

    def place(self, link: Link) -> lesson.Place | None:
        return lesson.Place.of(dict(link.pairs), self.lessons)
