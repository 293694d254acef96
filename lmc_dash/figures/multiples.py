"""Small multiples: one plot for each of several things, on one sheet."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from lmc_dash.figures.theme import Figure, axis, font, layout

MOST_COLUMNS = 5
GAPS = 0.3, 0.33  # of a column's width, and of a row's height: room for ticks and titles
SHARED_GAPS = 0.075, 0.16  # the same, with no ticks between the plots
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


def multiples(
    plots: Sequence[Plot], x_title: str, y_title: str, columns: int | None = None, shared_ranges: bool = False
) -> Figure:
    """The legend names each symbol once. With `shared_ranges`, only the outer plots have tick labels."""
    columns = columns or columns_for(len(plots))
    rows = math.ceil(len(plots) / columns)
    column_gap, row_gap = SHARED_GAPS if shared_ranges else GAPS
    ticks = 4 if len(plots) > 1 else 7
    frame = layout(62, 22, 22, 48, hovermode="closest", shapes=[], annotations=_titles(x_title, y_title))
    if not shared_ranges:
        frame["meta"] = {"rows": rows, "columns": columns}  # for the page to make room for the ticks
    data, named = [], set()
    for index, plot in enumerate(plots):
        row, column = divmod(index, columns)
        suffix = str(index + 1) if index else ""
        x, y = f"x{suffix}", f"y{suffix}"
        across = axis(domain=_domain(column, columns, column_gap / max(columns, 3)), anchor=y, nticks=ticks)
        up = axis(domain=_domain(rows - 1 - row, rows, row_gap / rows), anchor=x, nticks=ticks)
        if shared_ranges:
            across["showticklabels"], up["showticklabels"] = index + columns >= len(plots), column == 0
        frame[f"xaxis{suffix}"], frame[f"yaxis{suffix}"] = across | plot.xaxis, up | plot.yaxis
        frame["shapes"] += [shape | {"xref": x, "yref": y} for shape in plot.shapes]
        above = {"xref": f"{x} domain", "yref": f"{y} domain", "x": 0.5, "y": 1, "yanchor": "bottom"}
        frame["annotations"].append(
            {"text": plot.title, "showarrow": False, "font": font(12, "ink"), **above}
        )
        for trace in plot.traces:
            is_new = trace.get("showlegend", True) and trace["name"] not in named
            if is_new:
                named.add(trace["name"])
            data.append(trace | {"xaxis": x, "yaxis": y, "showlegend": is_new})
    return {"data": data, "layout": frame}


def _domain(index: int, count: int, gap: float) -> list[float]:
    step = (1 + gap) / count
    return [index * step, min(1, (index + 1) * step - gap)]


def _titles(across: str, up: str) -> list[Figure]:
    common = {"xref": "paper", "yref": "paper", "showarrow": False, "font": font(12.5)}
    return [
        {"text": across, "x": 0.5, "y": 0, "yanchor": "top", "yshift": -24, **common},
        {"text": up, "x": 0, "y": 0.5, "xanchor": "right", "xshift": -40, "textangle": -90, **common},
    ]
