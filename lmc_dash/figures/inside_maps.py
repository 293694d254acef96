"""Where the Inside view puts rows: on the plane of two features, or else along strips of scores."""

import math
from typing import TypedDict

import numpy as np

from lmc_dash.experiment.questions import MISSING, Feature

MOST_CELLS = 128  # along a side. With more bins than this, a cell has the shade of its middle one.
MOST_NAMED_CATEGORIES = 6


class Axis(TypedDict):
    title: str
    ticks: list[tuple[float, str]]  # each a share of the axis, and its words


def probes(across: Feature, up: Feature) -> np.ndarray:
    """The codes of each cell of a map: row x column x 2."""
    sides = [(min(each.span, MOST_CELLS), each.span) for each in (across, up)]
    codes = [(np.arange(cells) + 0.5) * span / cells for cells, span in sides]
    return np.stack(np.meshgrid(*codes), axis=-1).astype(across.codes.dtype)


def shades(scores: np.ndarray) -> np.ndarray:
    """A byte for each score: 128 and above for one above 0. Small scores are given more than their share."""
    strength = (127 * np.sqrt(np.tanh(np.abs(scores, dtype=np.float32))) + 0.5).astype(np.uint8)
    return np.where(scores > 0, 128 + strength, 127 - strength)


def places(feature: Feature, rows: np.ndarray, salt: int) -> np.ndarray:
    """Each row's share of the way along the axis, which is always inside its own bin."""
    codes, spread = feature.codes[rows].astype(float), jitter(rows, salt)
    if feature.is_category or feature.low == feature.high:
        return (codes + 0.15 + 0.7 * spread) / feature.span
    within = np.nan_to_num(_bins_along(feature, feature.values[rows]) - codes, nan=0.5)
    return (codes + within.clip(0.001, 0.999)) / feature.span


def jitter(rows: np.ndarray, salt: int = 0) -> np.ndarray:
    """From 0 to 1, and the same for a row whichever others are shown."""
    mixed = (rows.astype(np.uint64) + np.uint64(1 + (salt << 32))) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(40)) / 2**24


def axis(feature: Feature) -> Axis:
    if feature.is_category:
        named = range(feature.bins) if feature.bins <= MOST_NAMED_CATEGORIES else (0, feature.bins - 1)
        ticks = [(code + 0.5, feature.spelt(code)) for code in named]
    elif feature.low == feature.high:
        ticks = [(0.5, feature.spelt(feature.low))]
    else:
        values = round_numbers(feature.low, feature.high, 2 if feature.is_date else 5)
        ticks = [(float(_bins_along(feature, np.array(each))), feature.spelt(each)) for each in values]
    if feature.has_missing:
        ticks = [tick for tick in ticks if feature.is_category or tick[0] < 0.8 * feature.bins]
        ticks.append((feature.bins + 0.5, MISSING))
    return Axis(title=feature.name, ticks=[(place / feature.span, words) for place, words in ticks])


def round_numbers(low: float, high: float, most: int) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten, with no more than `most` gaps."""
    least = high / most - low / most
    power = math.floor(math.log10(least))
    gap = next(each * 10.0**power for each in (1, 2, 5, 10) if each * 10.0**power >= least)
    return [round(n * gap, -power) for n in range(math.ceil(low / gap), math.floor(high / gap) + 1)]


def reach(scores: np.ndarray) -> float:
    """The round number at which a strip ends, to hold these scores."""
    greatest = max(float(np.abs(scores).max()), 1e-3)
    power = math.floor(math.log10(greatest))
    return next(
        float(f"{each}e{power}") for each in (1, 2, 3, 5, 10) if each * 10.0**power >= greatest * (1 - 1e-9)
    )


def _bins_along(feature: Feature, values: np.ndarray) -> np.ndarray:
    return (values / 2 - feature.low / 2) / (feature.high / 2 - feature.low / 2) * feature.bins
