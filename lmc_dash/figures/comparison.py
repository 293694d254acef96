"""Several experiments on one plane, with their errors beside it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmc_dash.experiment.comparison import table_row
from lmc_dash.experiment.outcome import Outcome
from lmc_dash.figures import panels, plane
from lmc_dash.figures.marks import STYLES
from lmc_dash.figures.picture import framed
from lmc_dash.figures.schema import Panel, Picture
from lmc_dash.figures.theme import Figure, colour, spaced_rounds, text
from lmc_dash.theory.trajectories import Trajectories

SERIES_SYMBOLS = ("circle", "square", "diamond", "triangle-up")
SERIES_COLOURS = 7

Named = Sequence[tuple[int, str, Trajectories]]  # each experiment's number, label and runs


class Series(NamedTuple):
    colour: str
    symbol: str
    dash: str


def series_style(number: int) -> Series:
    """The look of one experiment among several. No two of the first 28 share both colour and symbol."""
    dash = "solid" if number < SERIES_COLOURS else "6px,3px"
    return Series(f"series-{number % SERIES_COLOURS}", SERIES_SYMBOLS[number % len(SERIES_SYMBOLS)], dash)


def comparison_picture(
    labels: Sequence[str], outcomes: Sequence[Outcome | None], axes: str = "fit"
) -> Picture:
    """Experiments that have no runs yet keep their place, so that colours and rows never move."""
    present = [(number, outcome) for number, outcome in enumerate(outcomes) if outcome]
    named = [(number, labels[number], outcome.trajectories) for number, outcome in present]
    errors = [
        compared_errors(named, "test_error", "test-errors", "Test error", panels.TEST_HELP),
        compared_errors(named, "train_error", "train-errors", "Training error", panels.TRAIN_HELP),
    ]
    drawn = framed(overlay(named, axes), errors, [outcome for _, outcome in present])
    drawn["series"] = [
        series_style(number)._asdict()
        | {"label": label}
        | ({"row": table_row(label, outcome), "evidence": _evidence(outcome)} if outcome else {})
        for number, (label, outcome) in enumerate(zip(labels, outcomes, strict=True))
    ]
    return drawn


def _evidence(outcome: Outcome) -> dict[str, str]:
    return {name: check.evidence for name, check in outcome.claims.items()}


def overlay(named: Named, axes: str = "fit") -> Figure:
    """Each experiment's path and star. A star that several share is nobody's colour."""
    corners = [(round(runs.geometry.lmc_x, 3), round(runs.geometry.lmc_y, 3)) for _, _, runs in named]
    sharing, paths, stars = Counter(corners), [], {}
    for (number, label, runs), corner in zip(named, corners, strict=True):
        hue, symbol, dash = series_style(number)
        line = plane.path(runs, spaced_rounds(runs.rounds, plane.MOST_GRID_ROUNDS), ())
        line |= {"name": text(label), "line": {"color": colour(hue), "width": 2, "dash": dash}}
        line["hovertemplate"] = "%{fullData.name}<br>" + line["hovertemplate"]
        start = {"color": colour(hue), "symbol": symbol, "size": 8}
        paths += [line | {"showlegend": False}, plane.point(runs.point(1), text(label), start)]
        shared = sharing[corner] > 1
        star = {"symbol": "star", "size": 15, "line": {"color": colour("card"), "width": 1}}
        star["color"] = colour("star" if shared else hue)
        name = STYLES["lmc"].label if shared else f"LMC of {text(label)}"
        place = runs.geometry.lmc_x, runs.geometry.lmc_y
        stars[corner] = plane.point(place, name, star) | {"showlegend": len(sharing) == 1}
    window = plane.window([runs for _, _, runs in named], axes)
    # Each star has a region of its own, and several would hide the trajectories.
    shapes = plane.region(named[0][2], window) if len(sharing) == 1 else []
    return {"data": [*paths, *stars.values()], "layout": plane.frame(window, shapes)}


def compared_errors(named: Named, measure: str, name: str, title: str, help: str) -> Panel:
    lines = []
    for number, label, runs in named:
        hue, _, dash = series_style(number)
        rounds = spaced_rounds(runs.rounds, plane.MOST_GRID_ROUNDS)
        lines.append(panels.curve(rounds, runs.mean[measure][rounds - 1], text(label, 30), hue, ".2%", dash))
    values = np.concatenate([line["y"] for line in lines])
    frame = panels.by_round(max(runs.rounds for _, _, runs in named), panels.error_axis(values.min(), values.max()))
    frame["hovermode"] = "x unified" if len(lines) <= 6 else "closest"
    return {"name": name, "title": title, "help": help, "figure": {"data": lines, "layout": frame}, "cursor": True}
