"""The planes of several experiments, laid over each other or apart, and their errors."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from lmc_dash.experiment.outcome import Outcome
from lmc_dash.figures import marks, panels, plane
from lmc_dash.figures.multiples import columns_for, multiples
from lmc_dash.figures.schema import LegendEntry, Panel
from lmc_dash.figures.series import series_style
from lmc_dash.figures.theme import Figure, colour, spaced_rounds, text
from lmc_dash.theory.trajectories import Trajectories

SAME_STAR = 0.003  # stars nearer than this overlap when drawn; those of two seeds differ by less
BAND = "The band is the 95% interval of the mean."


class Named(NamedTuple):
    number: int  # its place in the comparison, which fixes its colour
    label: str
    outcome: Outcome

    @property
    def runs(self) -> Trajectories:
        return self.outcome.trajectories


def share_a_star(named: Sequence[Named]) -> bool:
    return all(math.dist(_star(a.runs), _star(b.runs)) < SAME_STAR for a, b in combinations(named, 2))


def _star(runs: Trajectories) -> tuple[float, float]:
    return runs.geometry.lmc_x, runs.geometry.lmc_y


def overlay(named: Sequence[Named], axes: str) -> Figure:
    """Each experiment's path, on the way to the star that they share."""
    traces = []
    for each in named:
        runs, (hue, symbol, dash) = each.runs, series_style(each.number)
        line = plane.path(runs, spaced_rounds(runs.rounds, plane.MOST_GRID_ROUNDS), ())
        line |= {"name": text(each.label), "line": {"color": colour(hue), "width": 2, "dash": dash}}
        line["hovertemplate"] = "%{fullData.name}<br>" + line["hovertemplate"]
        start = {"color": colour(hue), "symbol": symbol, "size": 8}
        traces += [line | {"showlegend": False}, plane.point(runs.point(1), text(each.label), start)]
    star = {
        "symbol": "star",
        "size": 15,
        "color": colour("star"),
        "line": {"color": colour("card"), "width": 1},
    }
    traces.append(plane.point(_star(named[0].runs), marks.STYLES["lmc"].label, star))
    window = plane.window([each.runs for each in named], axes)
    return {"data": traces, "layout": plane.frame(window, plane.region(named[0].runs, window))}


def apart(named: Sequence[Named], show: str, axes: str) -> Figure:
    """A plane for each experiment. With `show` as grid, some single runs follow it, as in the paper."""
    fewest = min(each.runs.runs for each in named)  # so that each experiment fills one row
    singles = min(plane.SINGLE_RUNS // len(named), fewest) if show == "grid" else 0
    columns = singles + 1 if singles and len(named) > 1 else columns_for(len(named) * (singles + 1))
    size = 0.8 if columns <= 2 else 0.62 if columns == 3 else 0.52
    shown: list[tuple[Named, str, Trajectories]] = []
    for each in named:
        shown.append((each, f"{each.label}: mean" if singles else each.label, each.runs))
        shown += [(each, f"Run {n + 1}", each.runs.only([n])) for n in range(singles)]
    faint = {each.number: [plane.faint(each.runs)] if show == "runs" else [] for each in named}
    plots = []
    for each, title, runs in shown:
        # Plots of one data set have the same ranges, so that they can be compared by eye.
        alike = [other for other in shown if _data(other[0]) == _data(each)]
        lines = [line for other, _, _ in alike for line in faint[other.number]]
        window = plane.small_window([other_runs for _, _, other_runs in alike], axes, lines)
        plots.append(plane.small_plane(text(title, 100 // columns), runs, window, size, faint[each.number]))
    figure = multiples(plots, plane.X_TITLE, plane.Y_TITLE, columns)
    figure["layout"] |= plane.colour_axis(max((each.runs for each in named), key=lambda runs: runs.rounds))
    return figure


def _data(named: Named) -> str:
    return named.outcome.experiment.dataset.fingerprint


def legend(named: Sequence[Named]) -> list[LegendEntry]:
    entries = (entry for each in named for entry in marks.legend(each.runs, of_mean=False, held_out=False))
    return list({entry["name"]: entry for entry in entries}.values())


def error_panels(named: Sequence[Named]) -> list[Panel]:
    described = [
        ("test_error", "test-errors", "Test error", panels.TEST_HELP),
        ("train_error", "train-errors", "Training error", panels.TRAIN_HELP),
    ]
    return [
        {
            "name": name,
            "title": title,
            "help": f"{help} {BAND}",
            "figure": _errors(found, measure),
            "cursor": True,
        }
        for measure, name, title, help in described
        if (found := [each for each in named if measure in each.runs.mean])
    ]


def _errors(named: Sequence[Named], measure: str) -> Figure:
    bands, lines = [], []
    for each in named:
        runs, (hue, _, dash) = each.runs, series_style(each.number)
        rounds = spaced_rounds(runs.rounds, plane.MOST_GRID_ROUNDS)
        lines.append(
            panels.curve(rounds, runs.mean[measure][rounds - 1], text(each.label, 30), hue, ".2%", dash)
        )
        bands.append(panels.band(runs.mean[measure], runs.half_width[measure], hue) | {"opacity": 0.11})
    are_few = any(each.runs.runs < panels.FEW_RUNS for each in named)
    values = np.concatenate([trace["y"] for trace in (lines if are_few else bands)])
    frame = panels.by_round(
        max(each.runs.rounds for each in named), panels.error_axis(values.min(), values.max())
    )
    return {
        "data": bands + lines,
        "layout": frame | {"hovermode": "x unified" if len(lines) <= 6 else "closest"},
    }
