"""What a view of the dashboard declares, and what it is given to draw."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.outcome import Outcome
from lmc_dash.experiment.records import Run
from lmc_dash.settings import Spec
from lmc_dash.web.links import Address, Changes, Link

if TYPE_CHECKING:
    import dash

    from lmc_dash.web.site import Site

Menu = Mapping[str, Sequence[tuple[str, str]]]  # by group, the data sets' names and titles
Readings = Mapping[str, str]  # by data set, the query of how this browser last read it
Parts = dict[str, Any]  # values for the layout, by "id.property"

PICTURE = "picture.data"  # the part that the player shows: `components.content(picture)`


@dataclass(frozen=True, eq=False)
class Scene:
    """A link with its data and the runs that exist so far. All that is on screen follows from it."""

    link: Link
    chosen: Experiment  # what the controls are set to
    experiments: Sequence[Experiment]  # one for each of `link.shown`
    runs: Sequence[Sequence[Run]]

    @cached_property
    def outcomes(self) -> list[Outcome | None]:
        """None stands for an experiment with no run yet."""
        return [Outcome.gather(*each) for each in zip(self.experiments, self.runs, strict=True)]

    @property
    def done(self) -> tuple[int, ...]:
        return tuple(map(len, self.runs))

    @property
    def total(self) -> tuple[int, ...]:
        return tuple(each.settings.runs for each in self.experiments)


@dataclass(frozen=True, eq=False)
class View:
    """One place in the dashboard. Listing it in `site.VIEWS` gives it a tab, controls, jobs and exports."""

    name: str  # as in `view=`
    title: str
    # The picture, once some run exists. It is cached, for all rounds at once.
    draw: Callable[[Scene], Parts]
    export: Callable[[Scene, str, int | None], str | bytes]  # a file of this kind, paused at this round
    experiments: Callable[[Link], Sequence[Address]] = lambda link: [link.address]  # may raise InputError
    # What a lesson's step can look at besides the plane: X for each card "X-panel". No run need exist.
    subjects: Callable[[Scene], Sequence[str]] = lambda scene: ()

    # Its share of the link.
    specs: Mapping[str, Spec] = field(default_factory=dict)  # checked, and each gets a control
    parameters: tuple[str, ...] = ()  # free text, which may repeat; `experiments` checks it
    defaults: Mapping[str, Any] = field(default_factory=dict)  # for a data set or setting that is not named
    entry: Callable[[Link], Changes] = lambda link: {}  # what its tab changes in the link of another view
    tab: Callable[[Link], str] | None = None  # the tab's words, if not always the title
    private: Callable[[Link], Changes] = lambda link: {"pin": None}  # takes out what is not on show

    # Its share of the sidebar. Settings that are not among `main` are under More.
    main: tuple[str, ...] = ("depth", "rounds", "bins", "scale", "show", "held_out")
    hidden: Callable[[Link], Collection[str]] = lambda link: ()
    header: Callable[[Scene, Menu], Any] = lambda scene, menu: None  # components above the controls
    fields: tuple[str, ...] = ()  # the ids of dcc controls in `header`, whose values go to `edit`
    edit: Callable[[Link, str, Any, Readings], Changes] = lambda link, name, value, readings: {name: value}

    # Components of its own, beside the player's. They, and its assets, are fetched when it is opened.
    layout: Callable[[], Any] = lambda: None  # `draw` may fill these too
    # Under assets/: style sheets, and scripts with `connect(player, {edit})` and `show("x.data", value)`.
    assets: tuple[str, ...] = ()
    is_quick: bool = False  # it needs so few runs that an answer waits a moment for them, to save a job
    register: Callable[["dash.Dash", "Site"], None] = lambda app, site: None  # callbacks and routes

    @property
    def own_parameters(self) -> tuple[str, ...]:
        return (*self.specs, *self.parameters)
