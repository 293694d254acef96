"""The panels that show rows: their scores and, for two features, maps. The player paints what moves."""

import base64
import math
import re
import zlib
from collections.abc import Sequence

import numpy as np

from lmc_dash.data.dataset import Dataset
from lmc_dash.experiment.outcome import Outcome
from lmc_dash.experiment.records import Surface
from lmc_dash.figures.schema import BarSeries, Key, Packed, Panel
from lmc_dash.figures.theme import Figure, axis, class_colours, colour, layout, text
from lmc_dash.settings import SCALES

MOST_NAMED_CATEGORIES = 6
CLASS_SYMBOLS = ("square", "circle", "diamond", "triangle-up")
SURFACE_OPACITY = 0.375
MAP_SIDE, MAP_BLUR, MAP_SHADES = 64, 1.5, 32  # the blur is in cells


def class_name(name: str) -> str:
    """A class called "1" needs a noun to be read as a name."""
    return f"class {name}" if re.fullmatch(r"[\d\s.,+-]+", name) else name


def histogram(outcome: Outcome) -> Panel:
    """One series rises and one hangs, on a square-root axis so that both humps and spikes can be read."""
    scale, classes = outcome.experiment.settings.scale, outcome.experiment.dataset.classes
    if len(classes) == 2:
        names, hues, whole = list(map(class_name, classes)), class_colours(2), "class"
        reading = "Lossless: no bin holds both classes. Compressed: each class is a single spike."
    else:
        names, hues, whole = ["strongest other class", "own class"], ["muted", "accent"], "rows"
        reading = (
            "A row has a score for each class: its own class's is above the line, and the greatest of the "
            "others below. Compressed: a single spike at each end."
        )
    series: list[BarSeries] = [
        {"label": name, "colour": hue, "base": 0, "height": height}
        for name, hue, height in zip(names, hues, (-1, 1), strict=True)
    ]
    shares = (-1, -0.25, 0, 0.25, 1)
    ticks: Figure = {
        "tickvals": [math.copysign(abs(share) ** 0.5, share) for share in shares],
        "ticktext": [f"{abs(share):.0%}" for share in shares],
    }
    across = axis(f"Score, on the {scale} scale", range=[-1.03, 1.03], dtick=0.5)
    up = axis(f"Share of {whole}", range=[-1.05, 1.05], zeroline=True, zerolinecolor=colour("edge"), **ticks)
    kept = outcome.detail.histograms
    return {
        "name": "histogram",
        "title": "Scores in run 1",
        "help": "A run is one random split of the rows. These are the scores that the first run gives its "
        f"training rows, in the very bins that are measured. {reading}",
        "figure": {"data": [{"x": [], "y": []}], "layout": layout(50, 14, 6, 36, xaxis=across, yaxis=up)},
        "bars": {
            "rounds": kept.rounds.tolist(),
            "counts": packed(kept.values[:, SCALES.index(scale)].astype("<u4")),
            "series": series,
        },
    }


def surface(outcome: Outcome) -> Panel | None:
    probed, classes = outcome.detail.surface, outcome.experiment.dataset.classes
    if not probed:
        return None
    hues, strengths = class_colours(len(classes)), np.linspace(0, SURFACE_OPACITY, 256 // len(classes))
    keys: list[Key] = [
        {"label": name[:12], "help": f"The colour of {class_name(name)}.", "colour": hue, "dash": "solid"}
        for name, hue in zip(classes, hues, strict=True)
    ]
    return {
        "name": "surface",
        "title": "Decision surface of run 1",
        "help": "What the first run's model would answer for any point, over its training rows. The stronger "
        "the colour, the surer it is.",
        "keys": keys if len(classes) > 2 else [],  # the histogram names two
        "figure": _scatter(outcome, probed, size=4.5),
        "map": {
            "rounds": probed.shades.rounds.tolist(),
            "shades": packed(probed.shades.values),
            "palette": [(hue, strength) for hue in hues for strength in strengths.round(3).tolist()],
        },
    }


def disagreement(outcome: Outcome) -> Panel | None:
    """Each row's term of V, blurred into a map that fades out where there are no rows."""
    probed, held_out = outcome.detail.surface, outcome.held_out
    if not probed or not held_out or "expressed" not in held_out.mean:
        return None
    rows, bits = held_out.disagreements
    places, frame = feature_axes(outcome.experiment.dataset, outcome.experiment.settings.bins, rows)
    across, up = (
        np.interp(place, frame[name]["range"], (0, MAP_SIDE - 1e-9)).astype(np.int64)
        for place, name in zip(places, ("xaxis", "yaxis"), strict=True)
    )
    steps = np.arange(MAP_SIDE)
    blur = np.exp(-(((steps[:, None] - steps) / MAP_BLUR) ** 2) / 2)

    def blurred(weights: np.ndarray | None) -> np.ndarray:
        return blur @ np.bincount(up * MAP_SIDE + across, weights, MAP_SIDE**2).reshape(MAP_SIDE, -1) @ blur

    density = blurred(None) + 0.3  # as if a little of an agreed row were everywhere
    shades = np.array([blurred(each) / density for each in bits.T]).clip(0, 1) * (MAP_SHADES - 1)
    return {
        "name": "disagreement",
        "title": "Where the runs disagree",
        "help": "The stronger the colour, the more the runs disagree on the rows there, when they have not "
        "seen them. Full colour is one bit, a coin toss. The mean over the rows is V.",
        "figure": _scatter(outcome, probed, size=3),
        "map": {
            "rounds": held_out.rounds.tolist(),
            "shades": packed(np.rint(shades).astype(np.uint8)),
            "palette": [("middle", each) for each in np.linspace(0, 0.9, MAP_SHADES).round(3).tolist()],
        },
    }


def feature_axes(dataset: Dataset, bins: int, rows: np.ndarray) -> tuple[list[np.ndarray], Figure]:
    """Some rows' places along each of two features, and a layout whose axes span exactly their bins."""
    places, frame, chance = [], layout(50, 14, 6, 36), np.random.default_rng(0)
    for name, column, categorical, title in zip(
        ("xaxis", "yaxis"), dataset.values, dataset.categorical, dataset.columns, strict=True
    ):
        low, high = dataset.limits or (
            float(np.nan_to_num(extreme.reduce(column))) for extreme in (np.fmin, np.fmax)
        )
        if categorical or low == high:
            low, high, step = low - 0.5, high + 0.5, 1.0
        else:
            step = (high - low) / bins
        # Missing cells have the code after the last, so they get a strip of their own at the far edge.
        limits = [low, high + step if np.isnan(column).any() else high]
        frame[name] = axis(text(title, 22), range=limits, showgrid=False, nticks=5)
        if 0 < len(names := dataset.categories.get(title, ())) <= MOST_NAMED_CATEGORIES:
            frame[name] |= _category_ticks(names, 9 if name == "yaxis" else 36 // len(names))
            if name == "yaxis":
                frame["margin"]["l"] += 30
        elif categorical:  # its codes are in alphabetical order, and mean nothing as numbers
            frame[name] |= axis(text(title, 14) + ", A to Z", showticklabels=False)
        # Spread within a category's strip, or one class would hide the other.
        spread = chance.uniform(-0.35, 0.35, len(rows)) if categorical else 0
        places.append(np.nan_to_num(column[rows], nan=high + step / 2) + spread)
    return places, frame


def packed(array: np.ndarray) -> Packed:
    return {"shape": array.shape, "deflated": base64.b64encode(zlib.compress(array.tobytes(), 3)).decode()}


def _scatter(outcome: Outcome, probed: Surface, size: float) -> Figure:
    """Run 1's training points."""
    dataset = outcome.experiment.dataset
    (across, up), frame = feature_axes(dataset, outcome.experiment.settings.bins, probed.points)
    data = [
        {
            "x": [float(f"{value:.6g}") for value in across[probed.labels == label]],
            "y": [float(f"{value:.6g}") for value in up[probed.labels == label]],
            "mode": "markers",
            "marker": {
                "size": size,
                "symbol": CLASS_SYMBOLS[label % len(CLASS_SYMBOLS)],
                "color": colour(hue),
                "line": {"width": size / 9, "color": colour("card")},
            },
            "hoverinfo": "skip",
        }
        for label, hue in enumerate(class_colours(len(dataset.classes)))
    ]
    return {"data": data, "layout": frame}


def _category_ticks(names: Sequence[str], letters: int) -> Figure:
    shown = [text(name, letters) for name in names]
    return {"tickvals": list(range(len(names))), "ticktext": shown, "tickangle": 0}
