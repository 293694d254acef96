"""What a sweep goes over: one or two settings, and the values of each."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from lmc_dash.data.catalogue import PAPER_SETS
from lmc_dash.errors import InputError
from lmc_dash.settings import SPECS, Settings

MOST_CELLS = 200

# All that can be swept, with the values that it takes unless told otherwise.
SWEEPS: dict[str, tuple[Any, ...]] = {name: spec.sweep for name, spec in SPECS.items() if spec.sweep} | {
    "dataset": tuple(PAPER_SETS)
}


@dataclass(frozen=True)
class Grid:
    over: tuple[str, ...]  # one or two of SWEEPS
    values: tuple[tuple[Any, ...], ...]  # for each of them

    @classmethod
    def read(cls, asked: Mapping[str, Iterable[Any] | None], settings: Settings) -> "Grid":
        """A checked grid. A setting's values are a list, text such as "1, 2, 6", or None for the usual."""
        if not 1 <= len(asked) <= 2:
            raise InputError(f"A sweep goes over one or two settings, not {len(asked)}.")
        grid = cls(tuple(asked), tuple(_values(name, given) for name, given in asked.items()))
        if (cells := math.prod(map(len, grid.values))) > MOST_CELLS:
            raise InputError(f"A sweep takes up to {MOST_CELLS} experiments, not {cells:,}.")
        ignored = [name for name in grid.over if not settings.obeys(name)]
        if ignored and "learner" not in grid.over:
            raise InputError(
                f"The learner {settings.learner} ignores {ignored[0]}. "
                "Sweep another setting, or choose another learner."
            )
        return grid

    @property
    def cells(self) -> list[dict[str, Any]]:
        """What each experiment changes. The last setting varies fastest."""
        return [dict(zip(self.over, cell, strict=True)) for cell in product(*self.values)]


def _values(name: str, given: Iterable[Any] | None) -> tuple[Any, ...]:
    if name not in SWEEPS:
        raise InputError(f"A sweep goes over one of {', '.join(SWEEPS)}, not “{str(name)[:40]}”.")
    if isinstance(given, str):
        given = given.replace(",", " ").replace(";", " ").split()
    if not isinstance(given, Iterable | None):
        raise InputError(f"The values of {name} must be a list, such as [{given}].")
    values = SWEEPS[name] if given is None else tuple(given) or SWEEPS[name]
    if name == "dataset":
        return values
    return tuple(dict.fromkeys(SPECS[name].read(name, value) for value in values))
