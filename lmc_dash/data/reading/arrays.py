"""Tables that are arrays already: a data frame, a pair (X, y), or the matrices of a .mat file."""

import io
from typing import Any

import numpy as np

from lmc_dash.data import limits
from lmc_dash.data.choices import Choices
from lmc_dash.data.reading.raw import Cells, RawColumn, RawTable, blaming_the_file, cell_text
from lmc_dash.data.table import days
from lmc_dash.data.words import listed, number_text, quoted
from lmc_dash.errors import InputError


def read_frame(frame: Any) -> RawTable:
    limits.check_shape(*frame.shape)
    if frame.empty:
        raise InputError("The table is empty: it has no rows or no columns.")
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    return RawTable([_column(name, series) for name, (_, series) in zip(names, frame.items(), strict=True)])


def read_pair(X: Any, y: Any) -> RawTable:
    """Rows are matched by position. The labels become the last column."""
    is_frame = hasattr(X, "iloc")
    try:
        features = X if is_frame else _dense(X)
        labels = y if hasattr(y, "iloc") and y.ndim == 1 else _dense(y)
    except InputError:
        raise
    except ValueError:
        raise InputError("The rows of X, or those of y, differ in length.") from None
    if labels.ndim == 2 and 1 in labels.shape:
        labels = labels.ravel()
    if features.ndim != 2 or 0 in features.shape:
        raise InputError(f"X must be a table of rows and features, not of shape {features.shape}.")
    if labels.shape != features.shape[:1]:
        raise InputError(
            f"X has {len(features):,} rows, so y must be as many labels, not of shape {labels.shape}."
        )
    limits.check_shape(*features.shape)

    if is_frame:
        columns = read_frame(X).columns
    else:
        columns = [_column(f"x{number}", values) for number, values in enumerate(features.T, 1)]
        for column in columns if features.dtype.kind in "US" else ():
            column.type = "text"  # numpy turns the numbers of a mixed table into text
    target, classes = _labels(str(getattr(y, "name", None) or "label"), labels)
    curated = not is_frame and features.dtype.kind in "biuf"
    positive = classes[1] if len(classes) == 2 else None
    return RawTable([*columns, target], target=len(columns), positive=positive, curated=curated)


def read_mat(content: bytes, choices: Choices) -> RawTable:
    from scipy.io import loadmat, whosmat

    if content.startswith(b"MATLAB 7.3"):
        raise InputError("This .mat file is of version 7.3. Save it again with MATLAB's -v7 option.")
    with blaming_the_file():
        variables = {name: (shape, kind) for name, shape, kind in whosmat(io.BytesIO(content))}
    if not {"data", "labels"} <= variables.keys():
        found = listed(map(quoted, variables)) or "nothing"
        raise InputError(f"A .mat file must hold the matrices “data” and “labels”. This one holds {found}.")
    for name in ("data", "labels"):
        shape, kind = variables[name]
        if len(shape) != 2 or kind in ("cell", "struct", "object", "char", "function", "opaque"):
            raise InputError(f"“{name}” in this .mat file must be a matrix of numbers.")
        limits.check_shape(*(shape if name == "data" else sorted(shape, reverse=True)))
    with blaming_the_file():
        stored = loadmat(io.BytesIO(content), variable_names=["data", "labels"], spmatrix=False)
    table = read_pair(stored["data"], stored["labels"])
    table.positive, table.curated = "1", False  # the authors' script takes class 1 against the rest
    return table


def _dense(given: Any) -> np.ndarray:
    if hasattr(given, "toarray"):
        limits.check_shape(*sorted((*given.shape, 1), reverse=True)[:2])
        return given.toarray()
    return np.where(given.mask, np.nan, given.data) if np.ma.is_masked(given) else np.asarray(given)


def _labels(name: str, labels: Any) -> tuple[RawColumn, list[str]]:
    """The classes in scikit-learn's order, so that scores from a model fitted to these labels match them."""
    column = _column(name, labels if labels.dtype.name != "category" else np.asarray(labels))
    if isinstance(cells := column.data, Cells):
        names, places = np.unique(cells.texts, return_inverse=True)
        column = RawColumn(name, Cells(names, places[cells.places]), "ordered")
        classes = [each for each in names[np.unique(places[cells.places])].tolist() if each]
    else:
        classes = [number_text(value) for value in np.unique(cells[np.isfinite(cells)])[:3] + 0.0]
    if not classes:
        raise InputError("Every label is missing.")
    return column, classes


def _column(name: str, values: Any) -> RawColumn:
    """From an array or a Series. Arrays of numbers are spared the import of pandas."""
    kind = values.dtype.kind
    if kind == "c":
        raise InputError("Complex numbers cannot be binned. Give their real and imaginary parts as columns.")
    if kind == "M":
        return RawColumn(name, days(values), "date")
    if kind == "m":
        return RawColumn(name, np.asarray(values, "timedelta64[us]") / np.timedelta64(1, "s"), "number")
    if isinstance(values, np.ndarray) and kind in "iuf":
        return RawColumn(name, values.astype(float), "number")
    if isinstance(values, np.ndarray) and kind == "b":
        return RawColumn(name, Cells.coded(["False", "True"], values), "category")
    import pandas as pd

    series = pd.Series(values)
    held = pd.api.types.infer_dtype(series)
    if held in ("floating", "integer", "mixed-integer-float", "decimal"):
        return RawColumn(name, series.to_numpy(float, copy=True, na_value=np.nan), "number")
    if held in ("categorical", "string", "bytes", "boolean"):
        is_ordered = held == "categorical" and series.cat.ordered
        return RawColumn(name, Cells.of(series), "ordered" if is_ordered else "category")
    return RawColumn(name, Cells.of(series.map(cell_text, na_action="ignore")))  # a mixture declares nothing
