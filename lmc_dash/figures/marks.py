"""The marked points of the plane: where each is, how it is drawn, and what it means."""

from dataclasses import dataclass
from typing import NamedTuple

from lmc_dash.figures.theme import Figure, colour
from lmc_dash.theory.trajectories import Trajectories


class Style(NamedTuple):
    label: str
    symbol: str
    size: float
    colour: str
    help: str


# The paper's symbols, sized to nest: star in square in ring.
STYLES = {
    "first_model": Style("First tree", "square", 10, "first", "The model after one round: a single tree."),
    "train_min": Style(
        "Least training error",
        "circle",
        10,
        "ink",
        "The first round with the fewest mistakes on the training rows. Fitting ends here.",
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
        "Lossless maximal compression: the score keeps all that the rows say about the label, and nothing "
        "else. The data fixes this corner. Its round is the first at which every run is there.",
    ),
    "lossless": Style(
        "Best lossless model",
        "diamond-open",
        13,
        "accent",
        "Scores each row with the share of positives among the rows that look like it. No model that loses "
        "nothing lies further left.",
    ),
    "majority": Style(
        "Margin maximiser",
        "triangle-up",
        11,
        "margin",
        "Gives each row the commonest label among the rows that look like it. Its two scores cannot say "
        "“unsure”, so it loses information.",
    ),
}


@dataclass(frozen=True)
class Mark:
    name: str
    point: tuple[float, float]
    round: int | None
    when: str
    fixed: bool = False  # a property of the data, so it is there before playback reaches it

    def trace(self, size: float = 1.0) -> Figure:
        style = STYLES[self.name]
        hollow = style.symbol.endswith("open")
        outline = {"width": 2 * size**0.5} if hollow else {"width": 0.75, "color": colour("card")}
        return {
            "x": [self.point[0]],
            "y": [self.point[1]],
            "mode": "markers",
            "name": f"{style.label}: {self.when}" if self.when else style.label,
            "marker": {
                "symbol": style.symbol,
                "size": style.size * size,
                "color": colour(style.colour),
                "line": outline,
            },
            "cliponaxis": False,
            "meta": {"from": 1 if self.fixed else self.round},
            **({"hovertemplate": _FIXED_HOVER} if self.fixed else {"hoverinfo": "skip"}),
        }

    def legend_entry(self) -> Figure:
        return {"name": self.name, "round": self.round, "when": self.when, **STYLES[self.name]._asdict()}


_FIXED_HOVER = "<b>%{fullData.name}</b><br>(%{x:.4f}, %{y:.4f})<extra></extra>"


def arrival(runs: Trajectories) -> str:
    if runs.lmc_round:
        return f"round {runs.lmc_round:,}"
    if runs.arrived_share:
        return f"not reached; {100 * runs.arrived_share:.3g}% of runs did"
    return "not reached by any run"


def marks(runs: Trajectories) -> list[Mark]:
    fixed = runs.geometry
    found = [
        Mark(name, runs.point(number), number, f"round {number:,}") for name, number in runs.landmarks.items()
    ]
    found.append(Mark("lmc", (fixed.lmc_x, fixed.lmc_y), runs.lmc_round, arrival(runs), fixed=True))
    if fixed.noisy:
        found.append(Mark("lossless", (fixed.lossless_x, fixed.lmc_y), None, "", fixed=True))
        found.append(Mark("majority", (fixed.majority_x, fixed.majority_y), None, "", fixed=True))
    return found
