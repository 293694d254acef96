"""A tree's questions in the features' own units. The learner saw only bins and category numbers."""

import math
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lmc_dash.data.dataset import Dataset

FIRST_DAY = datetime(1899, 12, 30)
MOST_NAMED = 6  # categories in one question
MISSING = "missing"


class Question(NamedTuple):
    """A row for which this is true goes to the node's first child."""

    feature: str
    test: str  # such as "< 2.5" or "is red or green"
    below: float = math.nan  # the number in a test with "<". A missing cell is not below anything.

    def __str__(self) -> str:
        return f"{self.feature} {self.test}"


class Feature:
    """One column of a data set, with the codes that it was binned to."""

    def __init__(self, dataset: Dataset, index: int, codes: np.ndarray, bins: int) -> None:
        self.name, self.values, self.codes = dataset.columns[index], dataset.values[index], codes
        self.is_category, self.is_date = bool(dataset.categorical[index]), self.name in dataset.dates
        self.names = dataset.categories.get(self.name, ())
        extremes = [float(np.nan_to_num(extreme.reduce(self.values))) for extreme in (np.fmin, np.fmax)]
        self.low, self.high = dataset.limits or extremes
        self.bins = int(self.high) + 1 if self.is_category else bins
        self.has_missing = bool(np.isnan(self.values).any())
        self._asked: dict[int, Question] = {}

    @property
    def span(self) -> int:
        """How many codes it may have. Missing cells have the last."""
        return self.bins + self.has_missing

    def question(self, threshold: int) -> Question:
        """What is true of exactly those rows whose code is `threshold` or less."""
        if threshold not in self._asked:
            self._asked[threshold] = (self._among if self.is_category else self._under)(threshold)
        return self._asked[threshold]

    def spelt(self, value: float) -> str:
        if self.is_category:
            return self.names[int(value)] if int(value) < len(self.names) else f"#{int(value)}"
        if self.is_date:
            return (FIRST_DAY + timedelta(days=value)).isoformat(" ").removesuffix(" 00:00:00")
        return repr(value + 0.0).removesuffix(".0").replace("-", "−")

    def _among(self, threshold: int) -> Question:
        if threshold >= self.bins - 1:
            return Question(self.name, f"is not {MISSING}")
        among, others = range(threshold + 1), range(threshold + 1, self.bins)
        if len(among) <= len(others) + self.has_missing or len(others) > MOST_NAMED:
            return Question(self.name, f"is {_listed(self._names(among), 'or')}")
        no = self._names(others) + ([MISSING] if self.has_missing else [])
        denial = {1: "not", 2: "neither"}.get(len(no), "none of")
        return Question(self.name, f"is {denial} {_listed(no, 'nor' if len(no) == 2 else 'and')}")

    def _names(self, codes: range) -> list[str]:
        if len(codes) > MOST_NAMED:
            return [f"one of the {len(codes):,} from {self.spelt(codes[0])} to {self.spelt(codes[-1])}"]
        return list(map(self.spelt, codes))

    def _under(self, threshold: int) -> Question:
        if threshold >= self.bins - 1:
            return Question(self.name, f"is not {MISSING}")
        greatest, least = self._sides[0][threshold], self._sides[1][threshold + 1]
        width = self.high / self.bins - self.low / self.bins
        edge = self.low * (1 - (threshold + 1) / self.bins) + self.high * ((threshold + 1) / self.bins)
        # The shortest number that parts the rows as the bin's edge does, and is drawn in the same place.
        near = (each for each in self._roundings(edge, width) if abs(each - edge) <= width / 2)
        below = next((each for each in near if greatest < each <= least), float(least))
        return Question(self.name, f"{'before' if self.is_date else '<'} {self.spelt(below)}", below)

    def _roundings(self, value: float, width: float) -> Iterator[float]:
        """The numbers on either side of a value, the nearer first, and ever finer."""
        if self.is_date:  # to a day, an hour, a minute and a second
            for parts in (1, 24, 24 * 60, 24 * 60 * 60):
                yield from (rounding(value * parts) / parts for rounding in (round, math.ceil, math.floor))
            return
        coarsest = math.floor(math.log10(width or 1)) + 1
        for power in range(coarsest, coarsest - 8, -1):
            half = float(f"5e{power - 1}")
            yield from (round(value + shift, -power) for shift in (0, half, -half))

    @cached_property
    def _sides(self) -> tuple[np.ndarray, np.ndarray]:
        """For each code, the greatest value up to it and the least from it on."""
        greatest, least = np.full(self.bins + 1, -np.inf), np.full(self.bins + 1, np.inf)
        np.fmax.at(greatest, self.codes, self.values)
        np.fmin.at(least, self.codes, self.values)
        return np.maximum.accumulate(greatest), np.minimum.accumulate(least[::-1])[::-1]


def _listed(names: list[str], conjunction: str) -> str:
    *others, last = names
    return f"{', '.join(others)} {conjunction} {last}" if others else last
