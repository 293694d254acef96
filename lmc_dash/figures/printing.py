"""Our Plotly figures as PDF, SVG or PNG, with no browser: matplotlib draws what the figure describes.

Nothing here knows what a figure shows. It translates the part of Plotly's schema that this package uses.
"""

import html
import io
import re
import warnings
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure as Sheet
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator
from matplotlib.transforms import blended_transform_factory, offset_copy

from lmc_dash.figures.theme import Figure

PIXELS_PER_INCH = 96
POINTS = 72 / PIXELS_PER_INCH  # in a pixel, which is Plotly's unit
PNG_SCALE = 3
SYMBOLS = {"circle": "o", "square": "s", "diamond": "D", "triangle-up": "^", "star": "*", "x": "X"}
SYMBOL_SIZES = {"star": 1.45, "diamond": 0.85, "triangle-up": 1.15}  # to match Plotly's, which nest
DASHES = {"dot": "2px,3px", "dash": "6px,4px"}
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a user's name stays a $
    "font.family": "DejaVu Sans",
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "lmc",  # the same figure gives the same bytes
    "lines.scale_dashes": False,
}
TEXT_SCALE = 0.93  # DejaVu Sans is wider than Inter, for which the figures leave room


def render(figure: Figure, kind: str) -> bytes:
    """A figure that has a size and real colours, as the bytes of a pdf, svg or png file."""
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        out = io.BytesIO()
        draw(figure).savefig(out, format=kind, dpi=PIXELS_PER_INCH * PNG_SCALE)
    return out.getvalue()


def draw(figure: Figure) -> Sheet:
    layout = figure["layout"]
    sheet = Sheet((layout["width"] / PIXELS_PER_INCH, layout["height"] / PIXELS_PER_INCH))
    paper = sheet.add_axes(_box(layout, [0, 1], [0, 1]), zorder=1)
    paper.set_axis_off()
    suffixes = [name.removeprefix("xaxis") for name in layout if name.startswith("xaxis")]
    plots = {suffix: _plot(sheet, layout, suffix) for suffix in suffixes}
    colours = _colour_axis(layout["coloraxis"]) if "coloraxis" in layout else None
    for shape in layout.get("shapes", ()):
        _shape(plots[shape["xref"][1:]], shape)
    entries = []
    for trace in figure["data"]:
        plot = plots[trace.get("xaxis", "x")[1:]]
        if trace.get("type") == "heatmap":
            _heat_map(plot, trace, colours)
        elif (drawn := _scatter(plot, trace, colours)) and "name" in trace and trace.get("showlegend", True):
            entries.append((drawn, _plain(trace["name"])))
    for note in layout.get("annotations", ()):
        _annotation(paper, plots, note)
    if layout.get("showlegend") and entries:
        _legend(paper, layout["legend"], entries)
    if colours and layout["coloraxis"].get("showscale"):
        _colour_bar(paper, colours, layout["coloraxis"]["colorbar"])
    return sheet


def _box(layout: Figure, across: list[float], up: list[float]) -> tuple[float, float, float, float]:
    """Where a domain of the plotting area lies on the sheet: left, bottom, width and height."""
    margin, width, height = layout["margin"], layout["width"], layout["height"]
    x = (margin["l"] + np.array(across) * (width - margin["l"] - margin["r"])) / width
    y = (margin["b"] + np.array(up) * (height - margin["b"] - margin["t"])) / height
    return x[0], y[0], x[1] - x[0], y[1] - y[0]


def _plot(sheet: Sheet, layout: Figure, suffix: str) -> Axes:
    across, up = layout[f"xaxis{suffix}"], layout[f"yaxis{suffix}"]
    plot = sheet.add_axes(_box(layout, across.get("domain", [0, 1]), up.get("domain", [0, 1])))
    plot.set(xlim=across["range"], ylim=up["range"], axisbelow=True)
    plot.spines[["top", "right"]].set_visible(False)
    for axis, side, described in ((plot.xaxis, "bottom", across), (plot.yaxis, "left", up)):
        visible = described.get("visible", True)
        axis.set_visible(visible)
        plot.spines[side].set(
            color=_colour(described["linecolor"]), visible=visible and described["showline"]
        )
        if "tickvals" in described:
            axis.set_ticks(described["tickvals"], [_plain(each) for each in described["ticktext"]])
        else:
            axis.set_major_locator(MaxNLocator(described.get("nticks", 8), steps=[1, 2, 5, 10]))
            if described.get("tickformat", "").endswith("%"):
                axis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):g}%")
        axis.set_minor_locator(NullLocator())
        font = _font(described["tickfont"])
        axis.set_tick_params(length=0, labelsize=font["fontsize"], labelcolor=font["color"])
        axis.set_tick_params(label1On=described.get("showticklabels", True))
        axis.set_label_text(_plain(described["title"]["text"]), **_font(described["title"]["font"]))
        if described.get("showgrid", True):
            axis.grid(color=_colour(described["gridcolor"]), linewidth=POINTS)
    return plot


def _scatter(plot: Axes, trace: Figure, colours: ScalarMappable | None) -> Artist | None:
    """Draws a trace, and returns what stands for it in a legend."""
    x, y = (np.array(trace[name], dtype=float) for name in "xy")
    mode = trace.get("mode", "lines")
    drawn: Artist | None = None
    if mode == "text":
        for place, words in zip(zip(x, y, strict=True), trace["text"], strict=True):
            plot.text(*place, _plain(words), ha="right", va="bottom", **_font(trace["textfont"]))
        return None
    if trace.get("fill") == "toself":
        drawn = plot.fill(x, y, facecolor=_colour(trace["fillcolor"]), linewidth=0)[0]
    if bars := trace.get("error_y"):
        plot.errorbar(x, y, bars["array"], fmt="none", ecolor=_colour(bars["color"]), elinewidth=POINTS)
    style = _line(trace["line"]) if "lines" in mode else {"linestyle": "none"}
    marker = trace.get("marker", {}) if "markers" in mode else {}
    if colours and "coloraxis" in marker:
        shades = colours.to_rgba(np.array(marker["color"]))
        return plot.scatter(x, y, (marker["size"] * POINTS) ** 2, shades, linewidths=0, zorder=2)
    if mode != "none":
        clipped = trace.get("cliponaxis", True)
        drawn = plot.plot(x, y, **style, **(_marker(marker) if marker else {}), clip_on=clipped)[0]
    return drawn


def _line(line: Figure) -> dict[str, Any]:
    dash = DASHES.get(line.get("dash", "")) or line.get("dash", "")
    pattern = [float(length) * POINTS for length in re.findall(r"[\d.]+", dash)]
    return {
        "color": _colour(line["color"]),
        "linewidth": line.get("width", 2) * POINTS,
        "linestyle": (0, pattern) if pattern else "solid",
    }


def _marker(marker: Figure) -> dict[str, Any]:
    symbol, colour, outline = marker.get("symbol", "circle"), _colour(marker["color"]), marker.get("line", {})
    shape = symbol.removesuffix("-open")
    hollow = shape != symbol
    return {
        "marker": SYMBOLS[shape],
        "markersize": marker["size"] * POINTS * SYMBOL_SIZES.get(shape, 1),
        "markerfacecolor": "none" if hollow else colour,
        "markeredgecolor": _colour(outline["color"]) if "color" in outline and not hollow else colour,
        "markeredgewidth": outline.get("width", int(hollow)) * POINTS,
    }


def _heat_map(plot: Axes, trace: Figure, colours: ScalarMappable | None) -> None:
    assert colours, "a heat map takes its colours from the layout's colour axis"
    values = np.array(trace["z"], dtype=float)
    edges = [np.arange(cells + 1) - 0.5 for cells in values.shape[::-1]]
    gap = trace.get("xgap", 0) * POINTS
    plot.pcolormesh(*edges, colours.to_rgba(np.ma.masked_invalid(values)), edgecolor="white", linewidth=gap)
    if trace["texttemplate"]:
        for (row, column), words in np.ndenumerate(trace["text"]):
            plot.text(column, row, _plain(str(words)), ha="center", va="center", **_font(trace["textfont"]))


def _shape(plot: Axes, shape: Figure) -> None:
    if shape["type"] == "path":
        corners = np.array([corner.split(",") for corner in shape["path"].strip("MZ").split("L")], float)
        plot.fill(*corners.T, facecolor=_colour(shape["fillcolor"]), linewidth=0, zorder=1)
        return
    x, y = [shape["x0"], shape["x1"]], [shape["y0"], shape["y1"]]
    plot.plot(x, y, **_line(shape["line"]), zorder=1)
    if words := shape.get("label", {}).get("text"):
        across, up = np.diff(plot.transData.transform(np.transpose([x, y])), axis=0)[0]
        angle, above = np.arctan2(up, across), shape["label"].get("yanchor") != "top"
        gap = 3 if above else -3
        plot.annotate(
            _plain(words),
            (np.mean(x), np.mean(y)),
            (-gap * np.sin(angle), gap * np.cos(angle)),
            textcoords="offset points",
            rotation=np.degrees(angle),
            rotation_mode="anchor",
            ha="center",
            va="bottom" if above else "top",
            **_font(shape["label"]["font"]),
        )


def _annotation(paper: Axes, plots: dict[str, Axes], note: Figure) -> None:
    def frame(reference: str) -> Any:
        if reference == "paper":
            return paper.transAxes
        plot = plots[reference.split()[0][1:]]
        return plot.transAxes if reference.endswith("domain") else plot.transData

    place = blended_transform_factory(frame(note.get("xref", "x")), frame(note.get("yref", "y")))
    across, up = (note.get(name, 0) * POINTS for name in ("xshift", "yshift"))
    paper.text(
        note["x"],
        note["y"],
        _plain(note["text"]),
        transform=offset_copy(place, paper.get_figure(root=True), across, up, units="points"),
        ha=note.get("xanchor", "center"),
        va=note.get("yanchor", "center").replace("middle", "center"),
        multialignment=note.get("align", "center"),
        rotation=-note.get("textangle", 0),
        linespacing=1.4,
        **_font(note["font"]),
    )


def _legend(paper: Axes, legend: Figure, entries: list[tuple[Artist, str]]) -> None:
    columns = round(1 / legend["entrywidth"])
    by_column = [entry for column in range(columns) for entry in entries[column::columns]]
    drawn = paper.legend(
        *zip(*by_column, strict=True),
        ncols=columns,
        loc="upper left",
        bbox_to_anchor=(0, legend["y"]),
        frameon=False,
        borderaxespad=0,
        labelspacing=0.75,
        fontsize=12 * POINTS * TEXT_SCALE,
    )
    for handle in drawn.legend_handles:
        if isinstance(handle, Line2D):
            handle.set(markersize=np.clip(handle.get_markersize(), 7, 11))


def _colour_axis(described: Figure) -> ScalarMappable:
    ramp = [(place, _colour(colour)) for place, colour in described["colorscale"]]
    limits = Normalize(described["cmin"], described["cmax"])
    return ScalarMappable(limits, LinearSegmentedColormap.from_list("ramp", ramp))


def _colour_bar(paper: Axes, colours: ScalarMappable, described: Figure) -> None:
    width = described["thickness"] * paper.figure.dpi / PIXELS_PER_INCH / paper.bbox.width
    bar = paper.figure.colorbar(colours, cax=paper.inset_axes((1.025, 0, width, 0.93)))
    bar.set_ticks(described["tickvals"], labels=described["ticktext"], **_font(described["tickfont"]))
    bar.ax.tick_params(length=0)
    bar.ax.spines[:].set_visible(False)
    title = described["title"]
    bar.ax.set_title(_plain(title["text"]), loc="left", **_font(title["font"]))


def _font(font: Figure) -> dict[str, Any]:
    return {"fontsize": font["size"] * POINTS * TEXT_SCALE, "color": _colour(font["color"])}


def _colour(css: str) -> Any:
    if not css.startswith("rgba"):
        return css
    red, green, blue, opacity = map(float, css.strip("rgba()").split(","))
    return red / 255, green / 255, blue / 255, opacity


def _plain(text: str) -> str:
    """Plotly's text without its tags. Users' own brackets were escaped, and so come back as they were."""
    return html.unescape(re.sub("<[^>]+>", "", text.replace("<br>", "\n")))
