"""A data set from whatever a caller has: a name, a path, a data frame or arrays."""

import os
from pathlib import Path
from typing import Any

from lmc_dash.data import catalogue
from lmc_dash.data.arrays import read_pair
from lmc_dash.data.choices import NO_CHOICES, Choices
from lmc_dash.data.dataset import Dataset
from lmc_dash.data.isolation import read_safely
from lmc_dash.data.prepare import prepare
from lmc_dash.data.table import Table, short
from lmc_dash.errors import InputError


def load(source: Any, choices: Choices = NO_CHOICES) -> Dataset:
    """A bundled name comes before a file of that name; ./credit or a Path means the file."""
    if isinstance(source, str) and source.strip().lower() in catalogue.CATALOGUE:
        source = catalogue.load(source.strip().lower())
    if not isinstance(source, Dataset):
        return prepare(_table(source), choices).result()
    if choices != NO_CHOICES:
        raise InputError(
            f"The data set {source.name} has its target and columns fixed. "
            "target, positive, drop and keep are for your own files and tables."
        )
    return source


def _table(source: Any) -> Table:
    if isinstance(source, str | os.PathLike):
        return _file(os.fspath(source))
    if isinstance(source, tuple | list) and len(source) == 2:
        return read_pair("arrays", *source)
    if hasattr(source, "iloc") and source.ndim == 2:
        from lmc_dash.data.frames import read_frame

        return read_frame("data frame", source)
    raise InputError(
        "Give the data as a bundled name, a path, a pandas DataFrame or a pair (X, y), "
        f"not as {type(source).__name__}."
    )


def _file(given: str) -> Table:
    # Unlike Path's methods, these do not raise on a name that no file could have.
    path = Path(os.path.expanduser(given))  # noqa: PTH111
    if os.path.isfile(path):  # noqa: PTH113
        return read_safely(path, short(path.name, 120))
    shown = f"“{short(given, 200)}”"
    if given and os.path.exists(path):  # noqa: PTH110
        raise InputError(f"{shown} is a folder or a stream, not a file. Name a file that holds the table.")
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"There is no file {shown}.")
    raise InputError(f"There is no data set or file called {shown}. {catalogue.suggestion(given)}")
