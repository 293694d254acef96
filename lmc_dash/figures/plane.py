"""The information plane. A trace's `meta` tells the player when and how to reveal it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lmc_dash.experiment.detail import kept_rounds
from lmc_dash.figures.marks import marks
from lmc_dash.figures.theme import Figure, axis, colour, font, layout, numbers, text
from lmc_dash.theory.trajectories import Trajectories

X_TITLE = "Information on the row:  I(F;X) / H(X)"
Y_TITLE = "Information on the label:  I(F;Y) / H(Y)"
RAMP = [[0, colour("early")], [0.5, colour("middle")], [1, colour("late")]]
HOVER = {"ifx": "I(F;X)/H(X) %{x:.4f}", "ify": "I(F;Y)/H(Y) %{y:.4f}"}
MOST_DOTS, MOST_FAINT_RUNS, MOST_FAINT_ROUNDS, MOST_GRID_ROUNDS = 120, 100, 120, 1000
SERIES_SYMBOLS = ("circle", "square", "diamond", "triangle-up")
SERIES_COLOURS = 7


class Window(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float


class Series(NamedTuple):
    colour: str
    symbol: str
    dash: str


UNIT_SQUARE = Window(0, 1, 0, 1.06)


def plane(runs: Trajectories, show: str = "mean", axes: str = "fit") -> Figure:
    """One experiment: its mean, the mean over faint single runs, or a grid of six single runs."""
    if show == "grid":
        return _grid([runs.only([run]) for run in range(min(6, runs.runs))], axes)
    singles = runs.only(list(range(min(MOST_FAINT_RUNS, runs.runs)))) if show == "runs" else None
    window = _window([runs], axes, singles)
    data = [*([_faint(singles)] if singles else []), *_journey(runs, np.arange(1, runs.rounds + 1), 1.0)]
    return {"data": data, "layout": _frame(window, _region(runs, window)) | _colours(runs.rounds)}


def overlay(named: Sequence[tuple[int, str, Trajectories]], axes: str = "fit") -> Figure:
    """Several experiments, each with its number, its label and its own star."""
    paths, stars = [], []
    for number, label, runs in named:
        hue, symbol, dash = series_style(number)
        rounds = kept_rounds(runs.rounds, MOST_GRID_ROUNDS)
        line: Figure = _path(runs, rounds, ()) | {
            "name": text(label),
            "line": {"color": colour(hue), "width": 2, "dash": dash},
        }
        line["hovertemplate"] = "%{fullData.name}<br>" + line["hovertemplate"]
        start = {"color": colour(hue), "symbol": symbol, "size": 8}
        paths += [line | {"showlegend": False}, _point(runs.point(1), text(label), start)]
        star = {
            "color": colour(hue),
            "symbol": "star",
            "size": 15,
            "line": {"color": colour("card"), "width": 1},
        }
        corner = runs.geometry.lmc_x, runs.geometry.lmc_y
        stars.append(_point(corner, f"LMC of {text(label)}", star) | {"showlegend": False})
    window = _window([runs for _, _, runs in named], axes)
    corners = {(round(runs.geometry.lmc_x, 3), round(runs.geometry.lmc_y, 3)) for _, _, runs in named}
    # Each star has a region of its own, and several would hide the trajectories.
    shapes = _region(named[0][2], window) if len(corners) == 1 else []
    return {"data": paths + stars, "layout": _frame(window, shapes)}


def series_style(number: int) -> Series:
    """The look of one experiment among several. No two of the first 28 share both colour and symbol."""
    dash = "solid" if number < SERIES_COLOURS else "6px,3px"
    return Series(f"series-{number % SERIES_COLOURS}", SERIES_SYMBOLS[number % len(SERIES_SYMBOLS)], dash)


def _frame(window: Window, shapes: list[Figure]) -> Figure:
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


def _colours(rounds: int) -> Figure:
    """Colour by the logarithm of the round. On the page the player's track is the colour bar."""
    ticks = [tick for tick in (1, 3, 10, 30, 100, 300, 1000, 3000) if tick <= rounds]
    bar = {
        "title": {"text": "Round", "font": font(12)},
        "tickvals": numbers(np.log(ticks)),
        "ticktext": [f"{tick:,}" for tick in ticks],
        "tickfont": font(11),
        "thickness": 10,
        "outlinewidth": 0,
    }
    span = {"cmin": 0, "cmax": float(np.log(max(rounds, 2))) + 1e-4}
    return {"coloraxis": {"colorscale": RAMP, "showscale": False, "colorbar": bar, **span}}


def _window(experiments: Sequence[Trajectories], axes: str, singles: Trajectories | None = None) -> Window:
    if axes == "unit":
        return UNIT_SQUARE
    points = [mark.point for runs in experiments for mark in marks(runs)]
    bounds = []
    for index, name in enumerate(("ifx", "ify")):
        curves = [runs.mean[name] for runs in experiments] + (
            [singles.curves[name].ravel()] if singles else []
        )
        values = np.concatenate([*curves, [point[index] for point in points]])
        bounds.append((values.min(), values.max(), max(np.ptp(values), 0.02)))
    (left, right, width), (bottom, top, height) = bounds
    right, left = max(right, left + width), max(0, left - 0.18 * width)
    bottom = max(0, min(bottom, top - height) - 0.12 * height)
    return Window(float(left), float(right + 0.07 * width), float(bottom), float(top + 0.11 * height))


def _region(runs: Trajectories, window: Window, suffix: str = "", labelled: bool = True) -> list[Figure]:
    """Where a model can be: under the lossless ceiling, and right of the line of maximal compression."""
    x, y = runs.geometry.lmc_x, runs.geometry.lmc_y
    common = {"xref": f"x{suffix}", "yref": f"y{suffix}", "layer": "between"}
    # The edges stop at the window, so that their labels sit in the middle of what is seen.
    share = max(window.left / x, window.bottom / y) if x and y else 1
    hugs_axis = x * (1 + share) / 2 - window.left < 0.06 * (window.right - window.left)
    edges = [
        ((x, y, window.right, y), "lossless", "bottom"),
        ((x * share, y * share, x, y), "maximal compression", "top" if hugs_axis else "bottom"),
    ]
    outline = f"M0,0L{x},{y}L{window.right},{y}L{window.right},0Z"
    return [
        {"type": "path", "path": outline, "fillcolor": colour("region"), "line": {"width": 0}, **common}
    ] + [
        {
            "type": "line",
            **dict(zip(("x0", "y0", "x1", "y1"), ends, strict=True)),
            "line": {"color": colour("edge"), "width": 1.25, "dash": "4px,3px"},
            "label": {"text": words * labelled, "font": font(12), "yanchor": anchor, "padding": 5},
            **common,
        }
        for ends, words, anchor in edges
    ]


def _path(runs: Trajectories, rounds: np.ndarray, extras: Sequence[str]) -> Figure:
    extras = [name for name in extras if name in runs.mean]
    formats = {"margin": ".3f", "train_error": ".2%", "test_error": ".2%"}
    lines = [
        f"{name.replace('_', ' ')} %{{customdata[{i}]:{formats[name]}}}" for i, name in enumerate(extras, 1)
    ]
    details = zip(rounds.tolist(), *(numbers(runs.mean[name][rounds - 1]) for name in extras), strict=True)
    return {
        "x": numbers(runs.mean["ifx"][rounds - 1]),
        "y": numbers(runs.mean["ify"][rounds - 1]),
        "customdata": [list(each) for each in details],
        "mode": "lines",
        "hovertemplate": "<br>".join(["<b>Round %{customdata[0]:,}</b>", *HOVER.values(), *lines])
        + "<extra></extra>",
        "meta": {"path": True},
    }


def _journey(runs: Trajectories, rounds: np.ndarray, size: float) -> list[Figure]:
    """A trajectory: its line, dots coloured by round, and marks."""
    line = _path(runs, rounds, ("margin", "train_error", "test_error"))
    dotted = kept_rounds(runs.rounds, int(MOST_DOTS * size**2))
    moved = sum(abs(np.diff(runs.mean[name][dotted - 1], prepend=-1)) for name in HOVER)
    dotted = dotted[moved > 1e-4]  # a heap of dots would bury the star
    dots = {
        "x": numbers(runs.mean["ifx"][dotted - 1]),
        "y": numbers(runs.mean["ify"][dotted - 1]),
        "mode": "markers",
        "marker": {"size": 8 * size, "color": numbers(np.log(dotted), 3), "coloraxis": "coloraxis"},
        "hoverinfo": "skip",
        "showlegend": False,
        "meta": {"dots": dotted.tolist()},
    }
    line |= {"line": {"color": colour("muted"), "width": 1.6 * size}, "showlegend": False}
    return [line, dots, *(mark.trace(size) for mark in marks(runs))]


def _point(point: tuple[float, float], name: str, marker: Figure) -> Figure:
    return {
        "x": [point[0]],
        "y": [point[1]],
        "mode": "markers",
        "name": name,
        "marker": marker,
        "cliponaxis": False,
        "hovertemplate": "%{fullData.name}<br>(%{x:.4f}, %{y:.4f})<extra></extra>",
    }


def _faint(singles: Trajectories) -> Figure:
    """All the single runs as one broken line: one trace draws far faster than a hundred."""
    rounds = kept_rounds(singles.rounds, MOST_FAINT_ROUNDS) - 1
    x, y = (
        [v for run in numbers(singles.curves[name][:, rounds], 4) for v in (*run, None)] for name in HOVER
    )
    line = {"color": colour("faint"), "width": 1}
    return {"x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip", "name": "Single runs"}


def _grid(singles: list[Trajectories], axes: str) -> Figure:
    window = _window(singles, axes)
    if axes == "fit":  # the marks are larger against a small plot
        window = window._replace(top=window.top + 0.05 * (window.top - window.bottom))
    columns = min(3, len(singles))
    rows = -(-len(singles) // columns)
    frame = layout(58, 22, 22, 46, hovermode="closest", shapes=[], annotations=_shared_titles())
    data: list[Figure] = []
    for index, run in enumerate(singles):
        row, column = divmod(index, columns)
        suffix = str(index + 1) if index else ""
        place: dict[str, Any] = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
        for trace in _journey(run, kept_rounds(run.rounds, MOST_GRID_ROUNDS), 0.62):
            # Every run has its marks at rounds of its own, so the legend names the symbols only.
            named = {"name": trace["name"].partition(":")[0]} if "name" in trace else {}
            data.append(trace | place | named | ({"showlegend": False} if index else {}))
        frame["shapes"] += _region(run, window, suffix, labelled=False)
        frame[f"xaxis{suffix}"] = axis(
            range=[window.left, window.right],
            domain=_cell(column, columns, 0.025),
            anchor=place["yaxis"],
            showticklabels=index + columns >= len(singles),
            nticks=4,
        )
        frame[f"yaxis{suffix}"] = axis(
            range=[window.bottom, window.top],
            domain=_cell(rows - 1 - row, rows, 0.08),
            anchor=place["xaxis"],
            showticklabels=column == 0,
            nticks=5,
        )
        title = f"Run {index + 1}: " + (f"LMC at {run.lmc_round:,}" if run.lmc_round else "no LMC")
        where = {
            "xref": f"x{suffix} domain",
            "yref": f"y{suffix} domain",
            "x": 0.5,
            "y": 1,
            "yanchor": "bottom",
        }
        frame["annotations"].append({"text": title, "showarrow": False, "font": font(11, "ink"), **where})
    return {"data": data, "layout": frame | _colours(singles[0].rounds)}


def _cell(index: int, count: int, gap: float) -> list[float]:
    step = (1 + gap) / count
    return [index * step, min(1, (index + 1) * step - gap)]


def _shared_titles() -> list[Figure]:
    common = {"xref": "paper", "yref": "paper", "showarrow": False, "font": font(12.5)}
    return [
        {"text": X_TITLE, "x": 0.5, "y": 0, "yanchor": "top", "yshift": -22, **common},
        {"text": Y_TITLE, "x": 0, "y": 0.5, "xanchor": "right", "xshift": -34, "textangle": -90, **common},
    ]
