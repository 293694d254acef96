"""The page's address. It holds the whole state, and is checked here before anything is done with it."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from urllib.parse import parse_qsl, urlencode

from lmc_dash.data.choices import Choices
from lmc_dash.data.library import Library
from lmc_dash.errors import InputError
from lmc_dash.experiment.comparison import sweep_values
from lmc_dash.experiment.definition import Experiment
from lmc_dash.figures.html import SPEEDS
from lmc_dash.settings import SPECS, VIEW_SPECS, Settings, Spec

DEFAULT_DATASET = "credit"
MOST_PINS = 6
CONTROLS = ("dataset", *SPECS, *VIEW_SPECS)

_SOURCE = ("dataset", *vars(Choices()))
_PAGE_SPECS = VIEW_SPECS | {
    "view": Spec("View", "", kind=str, choices=("explore", "compare")),
    "speed": Spec("Speed", "", kind=str, choices=SPEEDS),
}
_OTHERS = ("round", "sweep", "values", "pin", "controls", "embed", "present", "lesson", "step", "answer")
_PARAMETERS = (*_SOURCE, *SPECS, *_PAGE_SPECS, *_OTHERS)


@dataclass(frozen=True)
class Address:
    """One experiment, by name."""

    dataset: str
    choices: Choices
    settings: Settings

    @classmethod
    def read(cls, query: str) -> "Address":
        pairs = parse_qsl(query)
        settings = Settings.parse({name: value for name, value in pairs if name in SPECS})
        return cls(dict(pairs).get("dataset", DEFAULT_DATASET).strip(), Choices.from_query(pairs), settings)

    @property
    def query(self) -> str:
        return urlencode(
            [("dataset", self.dataset), *self.choices.to_query(), *self.settings.changed().items()]
        )

    def experiment(self, library: Library) -> Experiment:
        return Experiment(library.load(self.dataset, self.choices), self.settings, self.choices)


@dataclass(frozen=True)
class Link:
    """What a page is to show."""

    controls: Address  # what the controls are set to
    compared: tuple[Address, ...]  # empty when exploring
    show: str
    axes: str

    @classmethod
    def read(cls, query: str) -> "Link":
        pairs = parse_qsl(query)
        given = dict(pairs)
        _check_names(given)
        page = {name: spec.read(name, given.get(name, spec.choices[0])) for name, spec in _PAGE_SPECS.items()}
        controls = Address.read(query)
        pins = [Address.read(value) for name, value in pairs if name == "pin"]
        if len(pins) > MOST_PINS:
            raise InputError(f"pin takes up to {MOST_PINS} experiments, not {len(pins)}.")
        compared: list[Address] = []
        if page["view"] == "compare":
            swept = given.get("sweep", "" if pins else "depth")
            compared = _sweep(controls, swept, given.get("values")) if swept else pins
        link = cls(controls, tuple(compared), page["show"], page["axes"])
        last = max(address.settings.rounds for address in link.shown)
        Spec("Round", "", low=1, high=last).read("round", given.get("round", 1))
        return link

    @property
    def shown(self) -> tuple[Address, ...]:
        return self.compared or (self.controls,)


def _sweep(base: Address, over: str, given: str | None) -> list[Address]:
    values = sweep_values(over, given, base.settings)
    if over == "dataset":
        return [base if name == base.dataset else Address(name, Choices(), base.settings) for name in values]
    return [replace(base, settings=replace(base.settings, **{over: value})) for value in values]


def _check_names(given: dict[str, str]) -> None:
    """Links pick up strangers' parameters on their travels, so only a near miss is taken for a slip."""
    for name in given.keys() - set(_PARAMETERS):
        if near := get_close_matches(name, _PARAMETERS, n=1, cutoff=0.8):
            raise InputError(f"There is no setting called “{name[:40]}”. Did you mean {near[0]}?")
    for name in given.get("controls", "").replace(",", " ").split():
        Spec("Controls", "", kind=str, choices=CONTROLS).read("Each of controls", name)


def salvage(query: str, library: Library) -> str:
    """The part of a bad link that can be shown."""
    pairs = parse_qsl(query)
    first = [_SOURCE, ("view",), ("pin",), *((name,) for name in SPECS)]
    groups = first + [(name,) for name in _PARAMETERS if not any(name in group for group in first)]
    kept: list[tuple[str, str]] = []
    for group in groups:
        if added := [pair for pair in pairs if pair[0] in group]:
            try:
                link = Link.read(urlencode(kept + added))
                for address in (link.controls, *link.compared):
                    address.experiment(library)
            except InputError:
                continue
            kept += added
    return urlencode(kept)
