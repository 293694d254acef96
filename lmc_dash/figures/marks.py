"""The marked points of the plane: where each is, how it is drawn, and what it means."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lmc_dash.figures.schema import LegendEntry
from lmc_dash.figures.theme import Figure, colour, numbers
from lmc_dash.theory.rounding import short_percent
from lmc_dash.theory.trajectories import Trajectories


class Style(NamedTuple):
    label: str
    symbol: str
    size: float
    colour: str
    help: str


# The paper's symbols, sized to nest: star in square in ring.
STYLES = {
    "first_model": Style("First tree", "square", 10, "first", "Where the model starts."),
    "train_min": Style(
        "Least training error",
        "circle",
        10,
        "ink",
        "The first round with the fewest mistakes on the training rows, in the mean. Most runs get there "
        "sooner.",
    ),
    "test_min": Style(
        "Least test error",
        "square-open",
        22,
        "test",
        "The first round with the fewest mistakes on the test rows, which the model has never seen.",
    ),
    "margin_max": Style(
        "Greatest margin",
        "circle-open",
        36,
        "margin",
        "The first round at which the model is, on average, surest of the right training labels.",
    ),
    "lmc": Style(
        "Paper's ideal (LMC)",
        "star",
        15,
        "star",
        "Lossless maximal compression: the score keeps all that the training rows say about the label, and "
        "nothing else. The data fixes this corner. Its round is the first at which every run is there.",
    ),
    "lossless": Style(
        "Best lossless model",
        "diamond-open",
        13,
        "accent",
        "Scores each row with the classes' shares among the rows that look like it. No model that loses "
        "nothing lies further left.",
    ),
    "majority": Style(
        "Margin maximiser",
        "triangle-up",
        11,
        "margin",
        "Gives each row the commonest label among the rows that look like it. Its scores cannot say "
        "“unsure”, so it loses information.",
    ),
}

# Each of these is known only once every round is, so to show it early tells what is still to come.
HINDSIGHT = ("train_min", "test_min", "margin_max")

# The paths that the held-out view adds. Their size is a line's width.
PATH_STYLES = {
    "held_out": Style(
        "Test rows",
        "line",
        1.8,
        "test",
        "The same ratios, measured on rows that the model has never seen. Counting on few rows makes both "
        "too high.",
    ),
    "chance": Style(
        "Chance level",
        "dashed-line",
        1.4,
        "muted",
        "The height that the training scores reach against shuffled labels, which they know nothing of: what "
        "counting gives for free.",
    ),
}


@dataclass(frozen=True)
class Mark:
    name: str
    label: str
    point: tuple[float, float]
    round: int | None
    when: str
    fixed: bool = False  # a property of the data, so it is there before playback reaches it

    def trace(self, size: float = 1.0) -> Figure:
        style = STYLES[self.name]
        x, y = numbers(np.array(self.point))
        hollow = style.symbol.endswith("open")
        outline = {"width": 2 * size**0.5} if hollow else {"width": 0.75, "color": colour("card")}
        return {
            "x": [x],
            "y": [y],
            "mode": "markers",
            "name": f"{self.label}: {self.when}" if self.when else self.label,
            "marker": {
                "symbol": style.symbol,
                "size": style.size * size,
                "color": colour(style.colour),
                "line": outline,
            },
            "cliponaxis": False,
            "meta": {"from": 1 if self.fixed else self.round, "hindsight": self.name in HINDSIGHT},
            **({"hovertemplate": _FIXED_HOVER} if self.fixed else {"hoverinfo": "skip"}),
        }


_FIXED_HOVER = "<b>%{fullData.name}</b><br>(%{x:.4f}, %{y:.4f})<extra></extra>"


def arrival(runs: Trajectories) -> str:
    if runs.lmc_round:
        return f"{runs.terms.round} {runs.lmc_round:,}"
    if runs.arrived_share == 1:
        return "reached, but never by all at once"
    if runs.arrived_share:
        return f"reached by {short_percent(runs.arrived_share)} of runs"
    return "not reached by any run"


def marks(runs: Trajectories) -> list[Mark]:
    fixed = runs.geometry
    labels = {name: style.label for name, style in STYLES.items()} | {
        "first_model": f"First {runs.terms.first}"
    }
    found = [
        Mark(name, labels[name], runs.point(number), number, f"{runs.terms.round} {number:,}")
        for name, number in runs.landmarks.items()
    ]
    found.append(
        Mark("lmc", labels["lmc"], (fixed.lmc_x, fixed.lmc_y), runs.lmc_round, arrival(runs), fixed=True)
    )
    if fixed.noisy:
        points = {
            "lossless": (fixed.lossless_x, fixed.lmc_y),
            "majority": (fixed.majority_x, fixed.majority_y),
        }
        found += [Mark(name, labels[name], point, None, "", fixed=True) for name, point in points.items()]
    return found


def legend(runs: Trajectories, of_mean: bool, held_out: bool) -> list[LegendEntry]:
    """Single runs have marks at rounds of their own, so their legend names the symbols only."""
    entries = []
    for mark in marks(runs):
        entry = _entry(mark.name, STYLES[mark.name]._replace(label=mark.label))
        if of_mean:
            entry.update({"when": mark.when, "round": mark.round})
        entries.append(entry)
    if of_mean and held_out:
        entries += [_entry(name, style) for name, style in PATH_STYLES.items()]
    return entries


def _entry(name: str, style: Style) -> LegendEntry:
    label, symbol, _, hue, help = style
    return {
        "name": name,
        "label": label,
        "help": help,
        "symbol": symbol,
        "colour": hue,
        "when": "",
        "round": None,
    }
