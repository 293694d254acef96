"""Many experiments, each reduced to a number: the heat map and the evidence plot."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lmc_dash.data.words import counted
from lmc_dash.experiment.comparison import Comparison, Row, setting_label
from lmc_dash.experiment.evidence import FEWEST_EXPERIMENTS, Evidence
from lmc_dash.experiment.grid import Grid
from lmc_dash.figures.multiples import Plot, multiples
from lmc_dash.figures.panels import FEW_RUNS
from lmc_dash.figures.schema import LegendEntry
from lmc_dash.figures.series import series_style
from lmc_dash.figures.theme import Figure, axis, colour, font, layout, numbers, text
from lmc_dash.settings import SPECS
from lmc_dash.theory.rounding import percent, rounded

MOST_WRITTEN_COLUMNS, MOST_WRITTEN_ROWS = 12, 20  # past these, a cell has no room for its number
MOST_SERIES = 8
A_POINT = "In an evidence plot, a point is one experiment, and its bar the 95% interval of its test error."
OPENS = {"opens": True}  # a click opens the experiment whose place is first in the point's customdata


class Measure(NamedTuple):
    label: str
    digits: str  # % for a share
    needs_held_out: bool = False

    def spelt(self, value: float | None) -> str:
        if value is None:
            return "–"
        return percent(value) if self.digits == "%" else format(float(rounded(value)), self.digits)


# The columns of the comparison's table that a heat map can show.
MEASURES = {
    "final_test_error": Measure("Final test error", "%"),
    "least_test_error": Measure("Least test error", "%"),
    "final_train_error": Measure("Final training error", "%"),
    "balanced_error": Measure("Balanced error", "%", needs_held_out=True),
    "distance": Measure("Distance to the star", ".3f"),
    "expressed": Measure("Expressed information", ".3f", needs_held_out=True),
    "x": Measure("Final x, on the row", ".3f"),
    "y": Measure("Final y, on the label", ".3f"),
    "arrived_share": Measure("Share of runs that reach LMC", "%"),
    "lmc_round": Measure("Round of LMC", ",.0f"),
}


def heat_map(comparison: Comparison, grid: Grid, name: str, asked_runs: Sequence[int] = ()) -> Figure:
    """The first setting goes across. A cell that is short of its `asked_runs` has its number in brackets."""
    measure, across = MEASURES[name], len(grid.values[0])
    places = np.arange(len(comparison.rows)).reshape(across, -1).T
    values = [row[name] if row else None for row in comparison.rows]
    words = [measure.spelt(row[name]) if row else "" for row in comparison.rows]
    hover = [_hover(label, row, name) for label, row in zip(comparison.labels, comparison.rows, strict=True)]
    for place, (row, runs) in enumerate(zip(comparison.rows, asked_runs, strict=False)):
        if row and row["runs"] < runs:
            words[place] = f"({words[place]})"
    known = [value for value in values if value is not None]
    low, high = min(known, default=0), max(known, default=0)
    has_room = across <= MOST_WRITTEN_COLUMNS and len(places) <= MOST_WRITTEN_ROWS

    def cells(each: Sequence[Any]) -> list[list[Any]]:
        return [[each[place] for place in line] for line in places]

    trace = {
        "type": "heatmap",
        "z": cells(values),
        "text": cells(words),
        "texttemplate": "%{text}" if has_room else "",
        "textfont": font(13 if across <= 8 else 10.5, "ink"),
        "customdata": cells([[place, line] for place, line in enumerate(hover)]),
        "hovertemplate": "%{customdata[1]}<extra></extra>",
        "coloraxis": "coloraxis",
        "xgap": 2,
        "ygap": 2,
        "showlegend": False,
        "meta": OPENS,
    }
    ticks = sorted({low, high}) if known else []
    bar: Figure = {
        "title": {"text": "", "font": font(12)},
        "thickness": 10,
        "outlinewidth": 0,
        "tickfont": font(11),
    }
    bar |= {"tickvals": ticks, "ticktext": [measure.spelt(tick) for tick in ticks]}
    colours: Figure = {"colorscale": [[0, colour("heat-low")], [1, colour("heat-high")]], "colorbar": bar}
    colours |= {"cmin": low, "cmax": max(high, low + 1e-9), "showscale": not has_room}
    xaxis, *second = (_setting_axis(comparison, grid, side) for side in range(len(grid.over)))
    yaxis = second[0] if second else axis(range=[-0.5, 0.5], visible=False, showgrid=False, showline=False)
    left = 34 + 7 * max(map(len, yaxis.get("ticktext", [""])))
    frame = layout(left, 22 if has_room else 70, 12, 46, xaxis=xaxis, yaxis=yaxis, coloraxis=colours)
    return {"data": [trace], "layout": frame}


def _setting_axis(comparison: Comparison, grid: Grid, side: int) -> Figure:
    name, values = grid.over[side], grid.values[side]
    if name == "dataset":  # the values may be paths or whole tables, but the labels begin with their names
        step = len(grid.values[1]) if side == 0 and len(grid.over) == 2 else 1
        values = tuple(label.partition(", ")[0] for label in comparison.labels[::step][: len(values)])
    shown = range(0, len(values), -(-len(values) // 20))
    return axis(
        SPECS[name].label if name in SPECS else "Data set",
        12.5,
        range=[-0.5, len(values) - 0.5],
        tickvals=list(shown),
        ticktext=[text(str(values[place]).removesuffix(".0"), 14) for place in shown],
        ticks="",
        showgrid=False,
        showline=False,
    )


def _hover(label: str, row: Row | None, name: str) -> str:
    if row is None:
        return f"<b>{text(label)}</b><br>no runs yet"
    shown = [each for each in dict.fromkeys([name, "final_test_error"]) if row[each] is not None]
    lines = [f"{MEASURES[each].label} {MEASURES[each].spelt(row[each])}" for each in shown]
    return "<br>".join([f"<b>{text(label)}</b>", *lines, counted(row["runs"], "run")])


def evidence_plot(groups: Sequence[Evidence], grid: Grid | None, predictor: str) -> Figure:
    """A plot for each data set and noise level, with its own correlation."""
    plots = [_group_plot(group, groups, grid, predictor) for group in groups]
    unit = ", bits" if predictor == "expressed" else ""
    return multiples(plots, MEASURES[predictor].label + unit, "Final test error, with its 95% interval")


def evidence_panel(group: Evidence, grid: Grid | None, predictor: str) -> Figure:
    plot = _group_plot(group, [group], grid, predictor)
    xaxis = axis(MEASURES[predictor].label, nticks=5) | plot.xaxis
    yaxis = axis("Test error", nticks=5) | plot.yaxis
    frame = layout(50, 14, 8, 36, xaxis=xaxis, yaxis=yaxis, hovermode="closest")
    return {"data": plot.traces, "layout": frame}


def correlations_panel(groups: Sequence[Evidence]) -> Figure:
    """Where there is no room for a plot of each group: a dot for each one's correlation."""
    found = [group for group in groups if group.correlation is not None]
    names = [text(group_name(group, groups), 16) for group in found]
    dots = {
        "x": [group.correlation for group in found],
        "y": list(range(len(found))),
        "text": names,
        "mode": "markers",
        "marker": {"color": colour("accent"), "size": 8},
        "cliponaxis": False,
        "hovertemplate": "%{text}: %{x:+.2f}<extra></extra>",
    }
    xaxis = axis(
        "Rank correlation", range=[-1.05, 1.05], dtick=0.5, zeroline=True, zerolinecolor=colour("edge")
    )
    yaxis = axis(size=10, range=[len(found) - 0.4, -0.6], tickvals=dots["y"], ticktext=names)
    yaxis["showticklabels"] = len(found) <= 16
    left = 12 + 6 * max(map(len, names), default=0) * yaxis["showticklabels"]
    return {"data": [dots], "layout": layout(left, 14, 8, 36, xaxis=xaxis, yaxis=yaxis, hovermode="closest")}


def legend(groups: Sequence[Evidence], grid: Grid | None) -> list[LegendEntry]:
    """What the points' colours and symbols stand for."""
    series = {_series_of(place, row, grid) for group in groups for place, row in group.rows.items()}
    entries: list[LegendEntry] = []
    for number, name in sorted(series):
        hue, symbol, _ = series_style(number)
        entries.append(
            LegendEntry(name=name, label=name, help=A_POINT, when="", round=None, symbol=symbol, colour=hue)
        )
    return entries


def group_name(group: Evidence, groups: Sequence[Evidence]) -> str:
    parts = [group.dataset] if len({each.dataset for each in groups}) > 1 else []
    if len({each.label_noise for each in groups}) > 1:
        parts.append(f"noise {group.label_noise:g}")
    return ", ".join(parts) or group.dataset


def correlation_in_words(group: Evidence) -> str:
    if group.correlation is not None:
        return f"ρ = {signed(group.correlation)}"
    return "too few for ρ" if len(group.rows) < FEWEST_EXPERIMENTS else "no ρ: all tie"


def signed(correlation: float) -> str:
    return f"{round(correlation, 2) + 0.0:+.2f}".replace("-", "−")


def _group_plot(group: Evidence, groups: Sequence[Evidence], grid: Grid | None, predictor: str) -> Plot:
    series: dict[tuple[int, str], list[tuple[int, Row]]] = {}
    for place, row in group.rows.items():
        series.setdefault(_series_of(place, row, grid), []).append((place, row))
    traces = [_points(number, name, members, predictor) for (number, name), members in series.items()]
    x = np.array([row[predictor] for row in group.rows.values()])
    y, width = np.array([_error(row) for row in group.rows.values()]).T
    title = f"{text(group_name(group, groups), 24)}: {correlation_in_words(group)}"
    if any(row["runs"] < FEW_RUNS for row in group.rows.values()):
        width = np.zeros_like(width)
    yaxis = {"range": _padded(max(0, (y - width).min()), (y + width).max()), "tickformat": ".1~%"}
    return Plot(title, traces, {"range": _padded(x.min(), x.max())}, yaxis)


def _series_of(place: int, row: Row, grid: Grid | None) -> tuple[int, str]:
    """Points look alike if they share the first swept setting that varies within a plot."""
    if grid is None:
        return place, row["experiment"]
    for name, values in zip(grid.over, grid.values, strict=True):
        if name not in ("dataset", "label_noise") and len(values) <= MOST_SERIES:
            value = grid.cells[place][name]
            return values.index(value), setting_label(name, value)
    return 0, "An experiment"


def _points(number: int, name: str, members: Sequence[tuple[int, Row]], predictor: str) -> Figure:
    style = series_style(number)
    errors, widths = np.array([_error(row) for _, row in members]).T
    return {
        "x": numbers(np.array([row[predictor] for _, row in members])),
        "y": numbers(errors),
        "error_y": {"array": numbers(widths), "color": colour("edge"), "thickness": 1, "width": 0},
        "customdata": [[place, _hover(row["experiment"], row, predictor)] for place, row in members],
        "hovertemplate": "%{customdata[1]}<extra></extra>",
        "name": text(name),
        "mode": "markers",
        "marker": {"color": colour(style.colour), "symbol": style.symbol, "size": 8},
        "cliponaxis": False,
        "meta": OPENS,
    }


def _error(row: Row) -> tuple[float, float]:
    return row["final_test_error"], row["final_test_error_ci95"] or 0.0


def _padded(low: float, high: float) -> list[float]:
    margin = 0.08 * max(high - low, 0.01)
    return [float(low - margin), float(high + margin)]


def message(words: str) -> Figure:
    """In place of a figure that cannot be drawn yet."""
    note = {"text": "<br>".join(textwrap.wrap(words, 40)), "showarrow": False, "font": font(12)}
    note |= {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5}
    hidden = axis(range=[0, 1], visible=False)
    return {"data": [], "layout": layout(8, 8, 8, 8, xaxis=hidden, yaxis=hidden, annotations=[note])}
