"""Features and labels that come apart: a pair (X, y), or the authors' .mat layout."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lmc_dash.data import limits
from lmc_dash.data.table import Column, Table, listed, named, number_column, number_text, quoted, truth_column
from lmc_dash.errors import InputError


def read_pair(name: str, X: Any, y: Any) -> Table:
    """Rows are matched by position. The labels become the last column."""
    is_frame = hasattr(X, "iloc")
    if hasattr(X, "toarray"):
        limits.check_shape(*X.shape)
        X = X.toarray()
    try:
        features = X if is_frame else np.asarray(X)
        labels = y if hasattr(y, "iloc") and y.ndim == 1 else np.asarray(y)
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
        names, columns = [*map(str, X.columns)], [_column(series) for _, series in X.items()]
    else:
        if np.ma.isMaskedArray(X):
            features = np.where(X.mask, np.nan, features)
        names, columns = [f"x{n + 1}" for n in range(features.shape[1])], [*map(_column, features.T)]
    target = _column(labels).in_full()
    if target.kind == "empty":
        raise InputError("Every label is missing.")
    return Table(
        name,
        named([*names, str(getattr(y, "name", None) or "label")], [*columns, target]),
        positive=_greater_of_two(target),
        curated=not is_frame and features.dtype.kind in "biuf",
    )


def read_mat(name: str, path: Path) -> Table:
    from scipy.io import loadmat, matlab, whosmat

    with path.open("rb") as file:
        if matlab.matfile_version(file)[0] > 1:
            raise InputError("This .mat file is of version 7.3. Save it again with MATLAB's -v7 option.")
        variables = whosmat(file)
        if not {"data", "labels"} <= {title for title, *_ in variables}:
            found = listed([quoted(title) for title, *_ in variables]) or "nothing"
            raise InputError(
                f"A .mat file must hold the matrices “data” and “labels”. This one holds {found}."
            )
        for title, shape, kind in variables:
            if title in ("data", "labels"):
                if len(shape) != 2 or kind in ("cell", "struct", "object", "char", "function", "opaque"):
                    raise InputError(f"“{title}” in this .mat file must be a matrix of numbers.")
                limits.check_shape(*(shape if title == "data" else sorted(shape, reverse=True)))
        stored = loadmat(file, variable_names=["data", "labels"], spmatrix=False)
    # The authors' script takes class 1 against the rest.
    return replace(read_pair(name, stored["data"], stored["labels"]), positive="1", curated=False)


def _column(values: Any) -> Column:
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return truth_column(values) if values.dtype.kind == "b" else number_column(values)
    if values.dtype.kind == "c":
        raise InputError("Complex numbers cannot be binned. Give their real and imaginary parts as columns.")
    import pandas as pd

    from lmc_dash.data.frames import read_series

    return read_series(pd.Series(values))


def _greater_of_two(target: Column) -> str | None:
    """scikit-learn's positive class, so that scores from a model fitted to this y have the right sign."""
    values = np.unique(target.values[~np.isnan(target.values)])
    if len(values) != 2:
        return None
    return max(target.categories) if target.categories else number_text(values[1])
