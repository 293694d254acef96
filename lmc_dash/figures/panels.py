"""The panels beside the plane. The player draws the cursor, the bars and the surface over them."""

import base64
import math
import zlib
from collections.abc import Sequence

import numpy as np

from lmc_dash.experiment.detail import kept_rounds
from lmc_dash.experiment.outcome import Outcome
from lmc_dash.experiment.records import Surface
from lmc_dash.figures.marks import STYLES, marks
from lmc_dash.figures.plane import MOST_GRID_ROUNDS, series_style
from lmc_dash.figures.theme import Figure, axis, colour, font, layout, numbers, text
from lmc_dash.settings import SCALES
from lmc_dash.theory.trajectories import Trajectories

MOST_BAND_ROUNDS = 300
MOST_NAMED_CATEGORIES = 6


def errors(runs: Trajectories) -> Figure:
    curves = [("train_error", "train", "ink", "faint"), ("test_error", "test", "test", "test-band")]
    curves = [curve for curve in curves if curve[0] in runs.mean]
    bands = [_band(runs, name, fill) for name, _, _, fill in curves]
    lines = [_curve(runs, name, label, hue, ".2%") for name, label, hue, _ in curves]
    frame = _by_round(runs.rounds, _error_axis(0, max(max(band["y"]) for band in bands)))
    dots = _mark_dots(runs, {"train_min": "train_error", "test_min": "test_error"})
    return {"data": bands + lines + dots, "layout": frame | _phases(runs)}


def information(runs: Trajectories) -> Figure:
    lines = [
        _curve(runs, "ify", "of the label", "accent", ".4f"),
        _curve(runs, "ifx", "of the row", "negative", ".4f", dash="5px,2px"),
        _curve(runs, "margin", "margin", "margin", ".4f", dash="2px,2px"),
    ]
    low = min(0, float(runs.mean["margin"].min()) - 0.05)
    frame = _by_round(runs.rounds, axis("Share", range=[low, 1.12], dtick=0.5))
    return {
        "data": lines + _mark_dots(runs, {"margin_max": "margin", "lmc": "ifx"}),
        "layout": frame | _phases(runs),
    }


def compared_errors(named: Sequence[tuple[int, str, Trajectories]], name: str) -> Figure:
    lines = []
    for number, label, runs in named:
        hue, _, dash = series_style(number)
        lines.append(_curve(runs, name, text(label, 30), hue, ".2%", dash, MOST_GRID_ROUNDS))
    rounds = max(runs.rounds for _, _, runs in named)
    values = np.concatenate([line["y"] for line in lines])
    frame = _by_round(rounds, _error_axis(values.min(), values.max()))
    return {"data": lines, "layout": frame | {"hovermode": "x unified" if len(lines) <= 6 else "closest"}}


def histogram(outcome: Outcome) -> Figure:
    """Positives rise and negatives hang, on a square-root axis so that both humps and spikes can be read."""
    scale = outcome.experiment.settings.scale
    counts = outcome.detail.histograms.values[:, SCALES.index(scale)]
    shares = (-1, -0.25, 0, 0.25, 1)
    ticks: Figure = {
        "tickvals": [math.copysign(abs(share) ** 0.5, share) for share in shares],
        "ticktext": [f"{abs(share):.0%}" for share in shares],
    }
    frame = layout(
        50,
        14,
        6,
        36,
        xaxis=axis(f"Score, on the {scale} scale", range=[-1.03, 1.03], dtick=0.5),
        yaxis=axis(
            "Share of class", range=[-1.05, 1.05], zeroline=True, zerolinecolor=colour("edge"), **ticks
        ),
    )
    return {
        "data": [{"x": [], "y": []}],
        "layout": frame,
        "rounds": outcome.detail.histograms.rounds.tolist(),
        "counts": _packed(counts.astype("<u4")),
    }


def surface(outcome: Outcome, probed: Surface) -> Figure:
    """The training points, placed within the span of their bins."""
    dataset, bins = outcome.experiment.dataset, outcome.experiment.settings.bins
    places, frame, chance = [], layout(50, 14, 6, 36), np.random.default_rng(0)
    for name, column, categorical, title in zip(
        ("xaxis", "yaxis"), dataset.X.T, dataset.categorical, dataset.columns, strict=True
    ):
        known = np.nan_to_num(column, nan=np.nan_to_num(np.fmin.reduce(column)))
        low, high = float(known.min()), float(known.max())
        if categorical or low == high:
            low, high, step = low - 0.5, high + 0.5, 1.0
        else:
            step = (high - low) / bins
        # Missing cells have the code after the last, so they get a strip of their own at the far edge.
        limits = [low, high + step * bool(np.isnan(column).any())]
        frame[name] = axis(text(title, 22), range=limits, showgrid=False, nticks=5)
        if 0 < len(names := dataset.categories.get(title, ())) <= MOST_NAMED_CATEGORIES:
            frame[name] |= _category_ticks(names, 9 if name == "yaxis" else 36 // len(names))
            frame["margin"]["l"] += 30 * (name == "yaxis")
        elif categorical:  # its codes are in alphabetical order, and mean nothing as numbers
            frame[name] |= axis(text(title, 14) + ", A to Z", showticklabels=False)
        # Spread within a category's strip, or one class would hide the other.
        spread = categorical * chance.uniform(-0.35, 0.35, len(probed.points))
        places.append(np.nan_to_num(column[probed.points], nan=high + step / 2) + spread)
    data = [
        {
            "x": [float(f"{value:.6g}") for value in places[0][probed.labels == label]],
            "y": [float(f"{value:.6g}") for value in places[1][probed.labels == label]],
            "mode": "markers",
            "marker": {
                "size": 4.5,
                "symbol": symbol,
                "color": colour(hue),
                "line": {"width": 0.5, "color": colour("card")},
            },
            "hoverinfo": "skip",
        }
        for label, hue, symbol in ((False, "negative", "square"), (True, "positive", "circle"))
    ]
    return {
        "data": data,
        "layout": frame,
        "rounds": probed.shades.rounds.tolist(),
        "shades": _packed(probed.shades.values),
    }


def _category_ticks(names: Sequence[str], letters: int) -> Figure:
    shown = [text(name, letters) for name in names]
    return {"tickvals": list(range(len(names))), "ticktext": shown, "tickangle": 0}


def _packed(array: np.ndarray) -> Figure:
    return {"shape": array.shape, "deflated": base64.b64encode(zlib.compress(array.tobytes(), 3)).decode()}


def _error_axis(lowest: float, highest: float) -> Figure:
    span = max(highest - lowest, 0.01)
    limits = [float(lowest - 0.06 * span), float(lowest + 1.08 * span)]
    return axis("Error", range=limits, tickformat=".1~%", nticks=5)


def _by_round(rounds: int, yaxis: Figure) -> Figure:
    """Rounds on a log axis, since nearly everything happens in the first few."""
    ticks = [tick for tick in (1, 2, 5, 10, 20, 50, 100, 200, 500) if tick <= rounds]
    span = math.log10(max(rounds, 2))
    xaxis = axis(
        "Round",
        type="log",
        range=[-0.02 * span, 1.03 * span],
        tickvals=ticks if rounds <= 500 else [1, 10, 100, 1000],
        tickformat=",d",
        showspikes=False,
        unifiedhovertitle={"text": "Round %{x:,}"},
    )
    return layout(50, 14, 18, 36, xaxis=xaxis, yaxis=yaxis, hovermode="x unified")


def _curve(
    runs: Trajectories, name: str, label: str, hue: str, digits: str, dash: str = "solid", most: int = 5000
) -> Figure:
    rounds = kept_rounds(runs.rounds, most)
    return {
        "x": rounds.tolist(),
        "y": numbers(runs.mean[name][rounds - 1]),
        "name": label,
        "mode": "lines" if runs.rounds > 1 else "markers",
        "line": {"color": colour(hue), "width": 1.8, "dash": dash},
        "hovertemplate": f"%{{fullData.name}} %{{y:{digits}}}<extra></extra>",
    }


def _band(runs: Trajectories, name: str, fill: str) -> Figure:
    """One standard deviation either side of the mean."""
    rounds = kept_rounds(runs.rounds, MOST_BAND_ROUNDS)
    mean, spread = runs.mean[name][rounds - 1], runs.spread[name][rounds - 1]
    return {
        "x": [*rounds.tolist(), *rounds[::-1].tolist()],
        "y": numbers(np.concatenate([mean + spread, np.maximum(mean - spread, 0)[::-1]])),
        "mode": "none",
        "fill": "toself",
        "fillcolor": colour(fill),
        "hoverinfo": "skip",
    }


def _mark_dots(runs: Trajectories, curve_of: dict[str, str]) -> list[Figure]:
    dots = []
    for mark in marks(runs):
        if mark.name in curve_of and mark.round:
            style = STYLES[mark.name]
            marker = {
                "symbol": style.symbol,
                "size": 8 if style.size <= 10 else 11,
                "color": colour(style.colour),
            }
            dots.append(
                {
                    "x": [mark.round],
                    "y": [float(runs.mean[curve_of[mark.name]][mark.round - 1])],
                    "mode": "markers",
                    "marker": marker | {"line": {"width": 1.6 * style.symbol.endswith("open")}},
                    "cliponaxis": False,
                    "hoverinfo": "skip",
                }
            )
    return dots


def _phases(runs: Trajectories) -> Figure:
    fitted = runs.landmarks["train_min"]
    shapes, labels = [], []
    for start, end, name, fill in (
        (1, fitted, "fitting", "fitting"),
        (fitted, runs.rounds, "compression", "region"),
    ):
        box = {"x0": start, "x1": end, "yref": "paper", "y0": 0, "y1": 1}
        shapes.append(
            {"type": "rect", **box, "fillcolor": colour(fill), "line": {"width": 0}, "layer": "below"}
        )
        if math.log(end / start) > 0.018 * len(name) * math.log(runs.rounds):  # wide enough for its name
            where = {"x": math.log10(start * end) / 2, "y": 1, "yref": "paper", "yanchor": "bottom"}
            labels.append({"text": name, "showarrow": False, "font": font(10.5), **where})
    return {"shapes": shapes, "annotations": labels}
