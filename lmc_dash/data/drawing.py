"""Points that someone drew, as a data set. Its name spells every point, so nothing has to be stored.

After the prefix, each point is three letters of URL-safe base 64: the number, most significant letter first,
((2 * class + flipped) * SIDE + across) * SIDE + up. A place counts half units, on axes from 0 to 100.
"""

import hashlib
import string
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lmc_dash.data.dataset import Dataset
from lmc_dash.errors import InputError

PREFIX = "drawn-"
SIDE, EXTENT = 200, 100.0  # the places along an axis, and its length
CLASSES = ("orange", "blue", "green")
COLUMNS = ("across", "up")
MOST_POINTS = 1000
TRACED_POINTS = 300  # of another table, which leaves room to draw
LEAST_POINTS = 2  # of a class: one to train on, and one to test

_LETTERS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_"
_DAMAGED = "This drawing's link is damaged, perhaps cut short. Copy all of it again."


class Point(NamedTuple):
    across: int
    up: int
    label: int
    flipped: bool = False  # only a mark: `label` is what the point has now


def is_drawing(name: object) -> bool:
    """A name with a suffix or a folder is a file's."""
    return isinstance(name, str) and name.startswith(PREFIX) and not set(name) & set("./\\")


def name_of(points: Iterable[Point]) -> str:
    """Of several points in one place, the last stays."""
    placed = {point[:2]: point for point in points}
    _check_size(len(placed))
    letters = []
    for across, up, label, flipped in placed.values():
        if not (0 <= across < SIDE and 0 <= up < SIDE and 0 <= label < len(CLASSES)):
            raise InputError("A point of the drawing is outside its axes, or of a class that it cannot have.")
        number = ((2 * label + flipped) * SIDE + across) * SIDE + up
        letters += [_LETTERS[number >> shift & 63] for shift in (12, 6, 0)]
    return PREFIX + "".join(letters)


def points_of(name: str) -> list[Point]:
    letters = name.removeprefix(PREFIX)
    _check_size(len(letters) // 3)
    if len(letters) % 3 or not set(letters) <= set(_LETTERS):
        raise InputError(_DAMAGED)
    numbers = np.array([_LETTERS.index(each) for each in letters], np.int64).reshape(-1, 3) @ (4096, 64, 1)
    if (numbers >= 2 * len(CLASSES) * SIDE**2).any():
        raise InputError(_DAMAGED)
    label, flipped, across, up = np.unravel_index(numbers, (len(CLASSES), 2, SIDE, SIDE))
    return list(map(Point, across.tolist(), up.tolist(), label.tolist(), (flipped == 1).tolist()))


def _check_size(points: int) -> None:
    if points > MOST_POINTS:
        raise InputError(f"A drawing holds up to {MOST_POINTS:,} points. Erase some first.")


def lacking(points: Iterable[Point]) -> str:
    """What must be added before a model can learn, such as "1 more orange point". Empty if nothing."""
    counts = np.bincount([point.label for point in points], minlength=2).tolist()
    needs = [
        f"1 more {name} point" if count else f"{LEAST_POINTS} {name} points"
        for name, count in zip(CLASSES, counts, strict=False)
        if count < LEAST_POINTS
    ]
    return " and ".join(needs)


@lru_cache(64)
def load(name: str) -> Dataset:
    points = points_of(name)
    if needed := lacking(points):
        raise InputError(f"This drawing needs at least {needed} before a model can learn from it.")
    across, up, labels, _ = np.array(points).T
    values, y = (across * (EXTENT / SIDE), up * (EXTENT / SIDE)), labels.astype(np.uint8)
    for shared in (*values, y):
        shared.flags.writeable = False
    return Dataset(
        f"drawing {hashlib.sha256(name.encode()).hexdigest()[:4]}",  # which tells two apart in a comparison
        values,
        y,
        COLUMNS,
        np.zeros(2, bool),
        CLASSES[: y.max() + 1],
        "colour",
        "A drawing. Its points are kept in the link, and nowhere else.",
        source=name,
        limits=(0.0, EXTENT),
        row_keys=across * SIDE + up,
    )


def traced(dataset: Dataset) -> list[Point]:
    """Some rows of a table of two numbers, fitted to the axes."""
    rows = np.sort(np.random.default_rng(0).permutation(len(dataset.y))[:TRACED_POINTS])
    ends = (SIDE // 40, SIDE - 1 - SIDE // 40)
    across, up = (np.interp(each[rows], (each.min(), each.max()), ends).round() for each in dataset.values)
    points = zip(across, up, dataset.y[rows], strict=True)
    return points_of(name_of(Point(int(x), int(y), int(label)) for x, y, label in points))
