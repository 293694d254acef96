"""The page's address. It holds the whole state, and this is the only place where it is parsed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlencode

from lmc_dash.data.catalogue import CATALOGUE
from lmc_dash.data.choices import OPTIONS, Choices
from lmc_dash.data.library import FILE, UPLOAD, Library
from lmc_dash.errors import InputError
from lmc_dash.experiment.definition import Experiment
from lmc_dash.settings import SPECS, VIEW_SPECS, Settings, Spec

if TYPE_CHECKING:
    from lmc_dash.web.view import View

Pairs = list[tuple[str, str]]
Changes = Mapping[str, Any]  # by parameter: a value, a list of values, or None to remove it

DEFAULT_DATASET = "credit"
MOST_PINS = 6
SOURCE = ("dataset", *OPTIONS)  # the parameters that name a table and say how it is read
ALWAYS_WRITTEN = ("depth", "rounds", "bins")  # so that the address shows what can be changed in it
SPEED = Spec("Speed", "", kind=str, choices=("0.25", "0.5", "1", "2", "4"))
# These arrange the page or place the player, and change nothing in the picture.
ARRANGEMENT = ("round", "speed", "present", "embed", "controls", "lesson", "step", "answer")
_COMMON = ("view", *SOURCE, *SPECS, *VIEW_SPECS, "pin", *ARRANGEMENT)


def pairs_of(query: str) -> Pairs:
    """A query's parameters. A name may be spelt as its flag is."""
    pairs = parse_qsl(query.removeprefix("?"), keep_blank_values=True)
    return [(name.strip().lower().replace("-", "_"), value) for name, value in pairs]


def changed(pairs: Iterable[tuple[str, str]], changes: Changes) -> Pairs:
    result = [pair for pair in pairs if pair[0] not in changes]
    for name, given in changes.items():
        values = given if isinstance(given, list | tuple) else [given]
        result += [(name, spelt(value)) for value in values if value is not None]
    return result


def spelt(value: object) -> str:
    """A value as a link or a field shows it."""
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    return "" if value is None else str(value)


def is_own_data(name: str) -> bool:
    return name.startswith((FILE, UPLOAD))


def dataset_name(given: str) -> str:
    """Names in the menu are in lower case. Any other is left as it is, since its case may hold data."""
    name = given.strip()
    return name.lower() if name.lower() in CATALOGUE or is_own_data(name.lower()) else name


@dataclass(frozen=True)
class Address:
    """One experiment, by name."""

    dataset: str
    choices: Choices
    settings: Settings

    @classmethod
    def read(cls, query: str) -> "Address":
        pairs = pairs_of(query)
        settings = Settings.parse({name: value.strip() for name, value in pairs if name in SPECS})
        name = dataset_name(dict(pairs).get("dataset", "")) or DEFAULT_DATASET
        return cls(name, Choices.from_query(pairs), settings)

    @property
    def source(self) -> Pairs:
        return [("dataset", self.dataset), *self.choices.to_query()]

    @property
    def query(self) -> str:
        return urlencode(changed(self.source, self.settings.changed()))

    def experiment(self, library: Library) -> Experiment:
        return Experiment(library.load(self.dataset, self.choices), self.settings, self.choices)


@dataclass(frozen=True)
class Link:
    """What a page is to show: a checked address, in its one spelling."""

    pairs: tuple[tuple[str, str], ...]
    view: "View" = field(compare=False)
    address: Address = field(compare=False)  # what the controls are set to
    pins: tuple[Address, ...] = field(compare=False)
    shown: tuple[Address, ...] = field(compare=False, default=())  # the experiments in the picture

    @classmethod
    def read(cls, query: str, views: Mapping[str, "View"]) -> "Link":
        """Raises InputError for the first thing that is wrong. The first of `views` is the default."""
        pairs = [pair for pair in pairs_of(query) if pair[1]]
        given = dict(pairs)
        _check_names(given, [*_COMMON, *(name for view in views.values() for name in view.own_parameters)])
        first = next(iter(views))
        view = views[Spec("View", "", kind=str, choices=tuple(views)).read("view", given.get("view", first))]
        address = Address.read(urlencode([*view.defaults.items(), *pairs]))
        pins = tuple(dict.fromkeys(Address.read(value) for name, value in pairs if name == "pin"))
        if len(pins) > MOST_PINS:
            raise InputError(f"Up to {MOST_PINS} experiments can be pinned. Remove one first.")

        written = {*ALWAYS_WRITTEN, *view.defaults, *address.settings.changed()}
        values: dict[str, Any] = {name: getattr(address.settings, name) for name in SPECS if name in written}
        for name, spec in (VIEW_SPECS | dict(view.specs)).items():
            if name in given and (value := spec.read(name, given[name])) != _default(spec):
                values[name] = value
        values |= {name: [value for key, value in pairs if key == name] for name in view.parameters}
        values["pin"] = [pin.query for pin in pins]
        start = address.source if view.name == first else [("view", view.name), *address.source]
        link = cls(tuple(changed(start, values)), view, address, pins)
        shown = tuple(view.experiments(link))
        arrangement = _arrangement(given, view, max(each.settings.rounds for each in shown))
        return replace(link, pairs=tuple(changed(link.pairs, arrangement)), shown=shown)

    def get(self, name: str) -> str:
        """A parameter's text, or its default, or nothing."""
        spec = VIEW_SPECS.get(name) or self.view.specs.get(name)
        return self._given.get(name, spelt(_default(spec)) if spec else "")

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.pairs if key == name]

    @property
    def query(self) -> str:
        return urlencode(self.pairs)

    @property
    def picture_query(self) -> str:
        """The part that the picture depends on."""
        return urlencode([pair for pair in self.pairs if pair[0] not in ARRANGEMENT])

    @property
    def shows_controls(self) -> bool:
        """Whether the picture is of the one experiment that the controls describe, or of its first runs."""
        first, runs = self.shown[0], self.address.settings.runs
        is_same = replace(first, settings=replace(first.settings, runs=runs)) == self.address
        return is_same and len(self.shown) == 1 and not self.get("sweep") and not self.shows_pins

    @property
    def shows_pins(self) -> bool:
        return "pin" not in self.view.private(self)

    def href(self, **changes: Any) -> str:
        """A link to this page with some changes. It names no round, since the player moves on."""
        return "?" + urlencode(changed(self.pairs, {"round": None} | changes))

    def opening(self, address: Address, view: str | None = None) -> str:
        """A link to another experiment, which keeps the pins and the way that the page is arranged."""
        kept = [pair for pair in self.pairs if pair[0] in ("pin", "axes", "present", "embed", "controls")]
        return "?" + urlencode(changed([*pairs_of(address.query), *kept], {"view": view}))

    @cached_property
    def _given(self) -> dict[str, str]:
        return dict(self.pairs)


def _default(spec: Spec) -> object:
    return spec.choices[0] if spec.choices else False if spec.kind is bool else None


def _arrangement(given: Mapping[str, str], view: "View", last_round: int) -> Changes:
    numbers = {
        "round": Spec("Round", "", low=1, high=last_round),
        "speed": SPEED,
        "step": Spec("Step", "", low=1),
        "answer": Spec("Answer", ""),
    }
    values = {name: spec.read(name, given[name]) for name, spec in numbers.items() if name in given}
    for name in ("present", "embed"):
        values[name] = None if given.get(name, "0").strip().lower() in ("0", "false", "no") else 1
    control = Spec("Controls", "", kind=str, choices=("dataset", *SPECS, *VIEW_SPECS, *view.specs))
    controls = [control.read("Each of controls", each) for each in listed(given.get("controls", ""))]
    values |= {"controls": ",".join(controls) or None, "lesson": given.get("lesson")}
    return {name: values.get(name) for name in ARRANGEMENT}


def listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _check_names(given: Iterable[str], known: list[str]) -> None:
    """Links pick up strangers' parameters on their travels, so only a near miss is taken for a slip."""
    for name in set(given) - set(known):
        if near := get_close_matches(name[:40], known, n=1, cutoff=0.8):
            raise InputError(f"There is no setting called “{name[:40]}”. Did you mean {near[0]}?")
