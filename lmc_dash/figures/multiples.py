"""Small multiples: one plot for each of several things, on one sheet."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from lmc_dash.figures.plane import cell
from lmc_dash.figures.theme import Figure, axis, font, layout

MOST_COLUMNS = 5
ROW_GAP = 0.33  # of a row's height: room for ticks and the next title
PAGE_WIDTH, ROW_HEIGHT = 700, 165  # in pixels: printed across a page, the type stays at 7 points or more


class Plot(NamedTuple):
    title: str
    traces: list[Figure]
    xaxis: Figure  # what its axes need beside a place
    yaxis: Figure
    shapes: Sequence[Figure] = ()


def columns_for(count: int) -> int:
    return count if count <= 3 else min(math.ceil(math.sqrt(count + count // 8)), MOST_COLUMNS)


def printed_size(count: int) -> tuple[int, ...]:
    """The plots' height and the sheet's width, unless the usual ones will do."""
    rows = math.ceil(count / columns_for(count))
    return (max(2, rows) * ROW_HEIGHT, PAGE_WIDTH) if count > 1 else ()


def multiples(plots: Sequence[Plot], x_title: str, y_title: str, columns: int | None = None) -> Figure:
    """Each plot has axes of its own. The legend names each symbol once."""
    columns = columns or columns_for(len(plots))
    rows = math.ceil(len(plots) / columns)
    frame = layout(62, 22, 22, 48, hovermode="closest", shapes=[], annotations=_titles(x_title, y_title))
    frame["meta"] = {"rows": rows, "columns": columns}  # for the page to make room
    data, named = [], set()
    for index, plot in enumerate(plots):
        row, column = divmod(index, columns)
        x, y = (f"{letter}{index + 1 if index else ''}" for letter in "xy")
        across, up = cell(column, columns, 0.06), cell(rows - 1 - row, rows, ROW_GAP / rows)
        frame[x.replace("x", "xaxis")] = axis(domain=across, anchor=y, nticks=4) | plot.xaxis
        frame[y.replace("y", "yaxis")] = axis(domain=up, anchor=x, nticks=4) | plot.yaxis
        frame["shapes"] += [shape | {"xref": x, "yref": y} for shape in plot.shapes]
        above = {"xref": f"{x} domain", "yref": f"{y} domain", "x": 0.5, "y": 1, "yanchor": "bottom"}
        frame["annotations"].append(
            {"text": plot.title, "showarrow": False, "font": font(12, "ink"), **above}
        )
        for trace in plot.traces:
            is_new = trace.get("showlegend", True) and trace["name"] not in named
            named |= {trace["name"]} if is_new else set()
            data.append(trace | {"xaxis": x, "yaxis": y, "showlegend": is_new})
    return {"data": data, "layout": frame}


def _titles(across: str, up: str) -> list[Figure]:
    common = {"xref": "paper", "yref": "paper", "showarrow": False, "font": font(12.5)}
    return [
        {"text": across, "x": 0.5, "y": 0, "yanchor": "top", "yshift": -24, **common},
        {"text": up, "x": 0, "y": 0.5, "xanchor": "right", "xshift": -40, "textangle": -90, **common},
    ]
