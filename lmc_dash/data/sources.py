"""A data set from whatever a caller has: a name, a path, a data frame or arrays."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lmc_dash.data import catalogue, drawing, targets
from lmc_dash.data.choices import NO_CHOICES, Choices
from lmc_dash.data.dataset import Dataset
from lmc_dash.data.prepare import prepare
from lmc_dash.data.reading.arrays import read_frame, read_pair
from lmc_dash.data.reading.columns import understand
from lmc_dash.data.reading.isolation import read_safely
from lmc_dash.data.table import Table
from lmc_dash.data.words import listed, short
from lmc_dash.errors import InputError


def load(source: Any, choices: Choices = NO_CHOICES) -> Dataset:
    """A bundled name comes before a file of that name; ./credit or a Path means the file."""
    if isinstance(source, str) and source.strip().lower() in catalogue.CATALOGUE:
        source = catalogue.load(source.strip().lower())
    elif isinstance(source, str) and drawing.is_drawing(source) and not os.path.isfile(source):  # noqa: PTH113
        source = drawing.load(source)
    if not isinstance(source, Dataset):
        return prepare(read_table(source, choices), choices).result()
    if others := dict(replace(choices, positive=None).to_query()):
        raise InputError(
            f"The data set {source.name} has its target and columns fixed. Give {listed(others, 12)} "
            "only for your own files and tables."
        )
    return _against_the_rest(source, choices.positive) if choices.positive else source


def read_table(source: Any, choices: Choices) -> Table:
    if isinstance(source, str | os.PathLike):
        return _file(os.fspath(source), choices)
    if isinstance(source, tuple | list) and len(source) == 2:
        return understand("arrays", read_pair(*source), choices)
    if hasattr(source, "iloc") and source.ndim == 2:
        return understand("data frame", read_frame(source), choices)
    raise InputError(
        "Give the data as a bundled name, a path, a pandas DataFrame or a pair (X, y), "
        f"not as {type(source).__name__}."
    )


def _against_the_rest(dataset: Dataset, positive: str) -> Dataset:
    counts = dict(zip(dataset.classes, np.bincount(dataset.y).tolist(), strict=True))
    positive = targets.find_class(positive, list(counts), dataset.target)
    classes = targets.classes_of(targets.Labels(counts, dataset.y), positive)
    return replace(dataset, y=classes.y.astype(np.uint8), classes=classes.names)


def _file(given: str, choices: Choices) -> Table:
    # Unlike Path's methods, these do not raise on a name that no file could have.
    path = Path(os.path.expanduser(given))  # noqa: PTH111
    if os.path.isfile(path):  # noqa: PTH113
        return read_safely(path, short(path.name, 120), choices)
    shown = f"“{short(given, 200)}”"
    if given and os.path.exists(path):  # noqa: PTH110
        raise InputError(f"{shown} is a folder or a stream, not a file. Name a file that holds the table.")
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"There is no file {shown}.")
    raise InputError(f"There is no data set or file called {shown}. {catalogue.suggestion(given)}")
