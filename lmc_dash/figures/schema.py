"""The shape of what crosses to the browser. A colour is a name in theme.PALETTE."""

from typing import Any, Literal, NotRequired, TypedDict

from lmc_dash.figures.theme import Figure


class Packed(TypedDict):
    """An array's bytes, deflated and then in base 64."""

    shape: tuple[int, ...]
    deflated: str


class Key(TypedDict):
    """Names a line of a panel."""

    label: str
    help: str
    colour: str
    dash: Literal["solid", "dashed", "dotted"]
    number: NotRequired[str]  # a name in Picture.numbers, to show as a percentage at the cursor


class BarSeries(TypedDict):
    """A bar goes from `base` to `base + height * sqrt(count / the series' total)`."""

    label: str
    colour: str
    base: float
    height: float


class Bars(TypedDict):
    rounds: list[int]
    counts: Packed  # little-endian uint32: round x level x series. The levels span x from -1 to 1.
    series: list[BarSeries]


class Map(TypedDict):
    rounds: list[int]
    shades: Packed  # uint8: round x row x column. It fills the axes, with row 0 at the bottom.
    palette: list[tuple[str, float]]  # each shade's colour and opacity


class Panel(TypedDict):
    """A figure beside the plane. The player moves one of `cursor`, `bars` and `map` over it."""

    name: str
    title: str
    help: str
    figure: Figure
    keys: NotRequired[list[Key]]
    cursor: NotRequired[bool]  # x is the round, on a log axis
    bars: NotRequired[Bars]
    map: NotRequired[Map]


class LegendEntry(TypedDict):
    name: str
    label: str
    help: str
    symbol: str
    colour: str
    when: str
    round: int | None  # where a click goes


class Verdict(TypedDict):
    verdict: str
    evidence: str
    numbers: dict[str, float | None]


class Picture(TypedDict):
    """All that the player needs, live or in an exported page."""

    rounds: int
    # A trace's `meta` says how it is played: {"path": True}, with each point's round first in its
    # customdata; {"dots": each point's round}; or {"from": the round at which it appears}.
    # {"hindsight": True} marks what only later rounds can tell, which a lesson hides until it is answered.
    plane: Figure
    print: Figure  # what the plane's layout needs to stand alone
    caption: str
    title: str
    panels: list[Panel]

    # Of one experiment:
    unit: NotRequired[str]  # what a round is called
    legend: NotRequired[list[LegendEntry]]
    numbers: NotRequired[dict[str, list[float | None]]]  # one a round; None where it is not measured
    headings: NotRequired[dict[str, str]]  # of the numbers that the Table shows, in order
    sentences: NotRequired[list[tuple[str, str]]]  # headline and rest; {name} stands for a number
    situations: NotRequired[list[int]]  # each round's sentence
    aside: NotRequired[str]
    noise: NotRequired[str]  # whether the data is noisy, and why
    claims: NotRequired[dict[str, Verdict]]

    # Of a comparison:
    series: NotRequired[list[dict[str, Any]]]
    still: NotRequired[bool]  # the main figure has no rounds to play
