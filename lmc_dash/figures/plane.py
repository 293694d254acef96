"""The information plane. A trace's `meta` tells the player when and how to reveal it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmc_dash.experiment.votes import HeldOut
from lmc_dash.figures.marks import PATH_STYLES, marks
from lmc_dash.figures.multiples import Plot, multiples
from lmc_dash.figures.theme import Figure, axis, colour, font, layout, numbers, spaced_rounds
from lmc_dash.theory.trajectories import Trajectories

X_TITLE = "Information on the row:  I(F;X) / H(X)"
Y_TITLE = "Information on the label:  I(F;Y) / H(Y)"
RAMP = [[0, colour("early")], [0.5, colour("middle")], [1, colour("late")]]
HOVER = {"ifx": "I(F;X)/H(X) %{x:.4f}", "ify": "I(F;Y)/H(Y) %{y:.4f}"}
MOST_DOTS, MOST_FAINT_RUNS, MOST_FAINT_ROUNDS, MOST_GRID_ROUNDS = 120, 100, 120, 1000
SINGLE_RUNS = 6
REGION = "Models lie in the shade: lossless on its upper edge, maximally compressed on its left."


class Window(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float


UNIT_SQUARE = Window(0, 1, 0, 1.06)


def plane(
    runs: Trajectories, show: str = "mean", axes: str = "fit", held_out: HeldOut | None = None
) -> Figure:
    """One experiment: its mean, the mean over faint single runs, or a grid of six single runs."""
    if show == "grid":
        return _single_runs(runs, axes)
    beside = [faint(runs)] if show == "runs" else []
    if held_out:
        beside += held_out_paths(runs, held_out)
    seen = window([runs], axes, beside)
    data = [*beside, *trajectory(runs, np.arange(1, runs.rounds + 1), 1.0)]
    return {"data": data, "layout": frame(seen, region(runs, seen)) | colour_axis(runs)}


def frame(window: Window, shapes: list[Figure]) -> Figure:
    return layout(
        58,
        22,
        12,
        46,
        xaxis=axis(X_TITLE, 12.5, range=[window.left, window.right]),
        yaxis=axis(Y_TITLE, 12.5, range=[window.bottom, window.top]),
        shapes=shapes,
        hovermode="closest",
    )


def colour_axis(runs: Trajectories) -> Figure:
    """Colour by the logarithm of the round. On the page the player's track is the colour bar."""
    ticks = [tick for tick in (1, 3, 10, 30, 100, 300, 1000, 3000) if tick <= runs.rounds]
    bar = {
        "title": {"text": runs.terms.round.capitalize(), "font": font(12)},
        "tickvals": numbers(np.log(ticks)),
        "ticktext": [f"{tick:,}" for tick in ticks],
        "tickfont": font(11),
        "thickness": 10,
        "outlinewidth": 0,
    }
    span = {"cmin": 0, "cmax": float(np.log(max(runs.rounds, 2))) + 1e-4}
    return {"coloraxis": {"colorscale": RAMP, "showscale": False, "colorbar": bar, **span}}


def window(experiments: Sequence[Trajectories], axes: str, traces: Sequence[Figure] = ()) -> Window:
    """What the axes must span to hold these experiments' paths and marks, and any other traces."""
    if axes == "unit":
        return UNIT_SQUARE
    points = [mark.point for runs in experiments for mark in marks(runs)]
    bounds = []
    for index, (name, key) in enumerate(zip(HOVER, "xy", strict=True)):
        curves = [runs.mean[name] for runs in experiments] + [np.array(trace[key], float) for trace in traces]
        values = np.concatenate([*curves, [point[index] for point in points]])
        low, high = np.nanmin(values), np.nanmax(values)
        bounds.append((low, high, max(high - low, 0.02)))
    (left, right, width), (bottom, top, height) = bounds
    right, left = max(right, left + width), max(0, left - 0.18 * width)
    bottom = max(0, min(bottom, top - height) - 0.12 * height)
    return Window(float(left), float(right + 0.07 * width), float(bottom), float(top + 0.11 * height))


def region(runs: Trajectories, window: Window, labelled: bool = True) -> list[Figure]:
    """Where a model can be: under the lossless ceiling, and right of the line of maximal compression."""
    x, y = runs.geometry.lmc_x, runs.geometry.lmc_y
    common = {"xref": "x", "yref": "y", "layer": "between"}
    # The edges stop at the window, so that their labels sit in the middle of what is seen.
    share = max(window.left / x, window.bottom / y) if x and y else 1
    hugs_axis = x * (1 + share) / 2 - window.left < 0.075 * (window.right - window.left)
    across, up = x / (window.right - window.left), y / (window.top - window.bottom)
    has_room = (1 - share) * math.hypot(across, up) >= 0.5  # for its name, even on a phone
    edges = [
        ((x, y, window.right, y), "lossless", "bottom"),
        (
            (x * share, y * share, x, y),
            "maximal compression" if has_room else "",
            "top" if hugs_axis else "bottom",
        ),
    ]
    outline = f"M0,0L{x},{y}L{window.right},{y}L{window.right},0Z"
    return [
        {"type": "path", "path": outline, "fillcolor": colour("region"), "line": {"width": 0}, **common}
    ] + [
        {
            "type": "line",
            **dict(zip(("x0", "y0", "x1", "y1"), ends, strict=True)),
            "line": {"color": colour("edge"), "width": 1.25, "dash": "4px,3px"},
            "label": {"text": words if labelled else "", "font": font(12), "yanchor": anchor, "padding": 5},
            **common,
        }
        for ends, words, anchor in edges
    ]


def path(runs: Trajectories, rounds: np.ndarray, extras: Sequence[str]) -> Figure:
    """The mean's line at these rounds, with some more measures in its hover."""
    formats = {"margin": ".3f", "train_error": ".2%", "test_error": ".2%"}
    extras = [name for name in extras if name in runs.mean]
    lines = [
        f"{name.replace('_', ' ')} %{{customdata[{i}]:{formats[name]}}}" for i, name in enumerate(extras, 1)
    ]
    curves = [runs.mean[name][rounds - 1] for name in (*HOVER, *extras)]
    return _played(runs.terms.round, rounds, curves, [*HOVER.values(), *lines])


def held_out_paths(runs: Trajectories, held_out: HeldOut) -> list[Figure]:
    """The test rows' path; and, straight below the training path, the height that shuffled labels reach."""
    mean, rounds = held_out.mean, held_out.rounds
    curves = {
        "held_out": [mean["ifx"], mean["ify"]],
        "chance": [runs.mean["ifx"][rounds - 1], mean["chance_ify"]],
    }
    traces = []
    for name, style in PATH_STYLES.items():
        line = {"color": colour(style.colour), "width": style.size}
        line["dash"] = "solid" if style.symbol == "line" else "4px,3px"
        played = _played(runs.terms.round, rounds, curves[name], [style.label, *HOVER.values()])
        traces.append(played | {"name": style.label, "line": line})
    # Without it, a path that doubles back has no visible beginning.
    start = {"color": colour(PATH_STYLES["held_out"].colour), "symbol": "square", "size": 7}
    first = point((mean["ifx"][0], mean["ify"][0]), f"Test rows: first {runs.terms.first}", start)
    return [*traces, first]


def _played(unit: str, rounds: np.ndarray, curves: Sequence[np.ndarray], hover: Sequence[str]) -> Figure:
    x, y, *extras = map(numbers, curves)
    heading = f"<b>{unit.capitalize()} %{{customdata[0]:,}}</b>"
    return {
        "x": x,
        "y": y,
        "customdata": [list(each) for each in zip(rounds.tolist(), *extras, strict=True)],
        "mode": "lines",
        "hovertemplate": "<br>".join([heading, *hover]) + "<extra></extra>",
        "meta": {"path": True},
    }


def trajectory(runs: Trajectories, rounds: np.ndarray, size: float) -> list[Figure]:
    """A trajectory: its line, dots coloured by round, and marks."""
    line = path(runs, rounds, ("margin", "train_error", "test_error"))
    dotted = spaced_rounds(runs.rounds, int(MOST_DOTS * size**2))
    moved = sum(abs(np.diff(runs.mean[name][dotted - 1], prepend=-1)) for name in HOVER)
    dotted = dotted[moved > 1e-4]  # a heap of dots would bury the star
    dots = {
        "x": numbers(runs.mean["ifx"][dotted - 1]),
        "y": numbers(runs.mean["ify"][dotted - 1]),
        "mode": "markers",
        "marker": {"size": 8 * size, "color": np.log(dotted).round(3).tolist(), "coloraxis": "coloraxis"},
        "hoverinfo": "skip",
        "showlegend": False,
        "meta": {"dots": dotted.tolist()},
    }
    line |= {"line": {"color": colour("muted"), "width": 1.6 * size}, "showlegend": False}
    return [line, dots, *(mark.trace(size) for mark in marks(runs))]


def point(place: tuple[float, float], name: str, marker: Figure) -> Figure:
    x, y = numbers(np.array(place))
    return {
        "x": [x],
        "y": [y],
        "mode": "markers",
        "name": name,
        "marker": marker,
        "cliponaxis": False,
        "hovertemplate": "%{fullData.name}<br>(%{x:.4f}, %{y:.4f})<extra></extra>",
    }


def faint(runs: Trajectories) -> Figure:
    """The single runs as one broken line: one trace draws far faster than a hundred."""
    rounds = spaced_rounds(runs.rounds, MOST_FAINT_ROUNDS) - 1
    x, y = (
        [v for run in runs.curves[name][:MOST_FAINT_RUNS, rounds].round(4).tolist() for v in (*run, None)]
        for name in HOVER
    )
    line = {"color": colour("faint"), "width": 1}
    return {"x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip", "name": "Single runs"}


def small_window(experiments: Sequence[Trajectories], axes: str, traces: Sequence[Figure] = ()) -> Window:
    """As `window`, with more room above, since the marks are larger against a small plot."""
    seen = window(experiments, axes, traces)
    return seen._replace(top=seen.top + 0.08 * (seen.top - seen.bottom)) if axes == "fit" else seen


def small_plane(
    title: str, runs: Trajectories, seen: Window, size: float, beside: Sequence[Figure] = ()
) -> Plot:
    """One of several planes. Each has its marks at rounds of its own, so their names give no round."""
    traces = [
        trace | {"name": trace["name"].partition(":")[0]} if "name" in trace else trace
        for trace in trajectory(runs, spaced_rounds(runs.rounds, MOST_GRID_ROUNDS), size)
    ]
    across, up = {"range": [seen.left, seen.right]}, {"range": [seen.bottom, seen.top]}
    return Plot(title, [*beside, *traces], across, up, region(runs, seen, labelled=False))


def _single_runs(runs: Trajectories, axes: str) -> Figure:
    singles = [runs.only([run]) for run in range(min(SINGLE_RUNS, runs.runs))]
    seen = small_window(singles, axes)
    plots = [
        small_plane(f"Run {number}", run, seen, 0.62, _arrival_notes(run, seen))
        for number, run in enumerate(singles, 1)
    ]
    figure = multiples(plots, X_TITLE, Y_TITLE, shared_ranges=True)
    figure["layout"] |= colour_axis(runs)
    return figure


def _arrival_notes(run: Trajectories, seen: Window) -> list[Figure]:
    """In a corner, as playback gets there: a step off the star is too small to see."""
    arrival, departure = int(run.arrivals[0]), int(run.departures[0])
    notes = [(f"LMC at {arrival:,}", arrival, "muted") if arrival else ("no LMC", run.rounds, "muted")]
    if departure:  # a blank line lifts it above the first note, however flat the plot is
        notes.append((f"off at {departure:,}<br> ", departure, "star"))
    return [
        {
            "x": [seen.right - 0.03 * (seen.right - seen.left)],
            "y": [seen.bottom + 0.02 * (seen.top - seen.bottom)],
            "mode": "text",
            "text": [words],
            "textposition": "top left",
            "textfont": font(11, hue),
            "hoverinfo": "skip",
            "showlegend": False,
            "meta": {"from": number},
        }
        for words, number, hue in notes
    ]
