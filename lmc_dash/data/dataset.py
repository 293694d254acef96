"""The record that every source of data is turned into."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Dataset:
    """A two-class table, ready to be binned."""

    name: str
    X: np.ndarray  # rows x features, float64; NaN is missing; a category column holds 0, 1, 2, ...
    y: np.ndarray  # bool, True for the positive class
    columns: tuple[str, ...]
    categorical: np.ndarray  # bool, one a column
    classes: tuple[str, str]  # negative, positive
    description: str = ""
    credit: str = ""  # who made it, and its licence
    notes: tuple[str, ...] = ()  # what reading it dropped, recoded or found suspicious
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by column, the codes' known names

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that the numbers depend on, and of no name."""
        digest = hashlib.sha256(repr(self.X.shape).encode())
        for array in (self.X.T, self.y, self.categorical):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()
