"""The target column's classes, and which of them is positive."""

from contextlib import suppress

import numpy as np

from lmc_dash.data.table import Column, counted, folded, listed, number_text, quoted
from lmc_dash.errors import InputError

_YES = {"1", "true", "t", "yes", "y", "positive", "pos", "+"}
_NO = {"0", "-1", "false", "f", "no", "n", "negative", "neg", "-"}
_MAX_NUMBERED_CLASSES = 30


def classes_of(target: str, column: Column) -> tuple[dict[str, int], np.ndarray]:
    """Each class with its number of rows, and each labelled row's place among the classes."""
    labels = column.values[~np.isnan(column.values)]
    values, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    subject, fix = f"The target {quoted(target)}", "Choose a column of classes as the target"
    if not len(values):
        raise InputError(f"{subject} is empty. {fix}.")
    hardly_repeats = len(values) > max(4, len(labels) / 2)
    if column.kind == "category":
        if hardly_repeats or not column.categories:
            raise InputError(f"{subject} has {len(values):,} different values, like an identifier. {fix}.")
        names = [column.categories[int(value)] for value in values]
    else:
        most = 10 if (values % 1).any() else _MAX_NUMBERED_CLASSES
        if column.kind == "date" or hardly_repeats or len(values) > most:
            raise InputError(
                f"{subject} is continuous: it has {len(values):,} different {column.kind}s. "
                f"{fix}, or cut this one into two classes first."
            )
        names = [number_text(value) for value in values]
    if len(names) == 1:
        raise InputError(f"{subject} has only one class, {quoted(names[0])}. Two are needed.")
    return dict(zip(names, counts.tolist(), strict=True)), codes


def find_class(given: str, classes: dict[str, int], target: str) -> str:
    spellings = [folded(given)]
    with suppress(ValueError):
        spellings.append(number_text(float(given.replace(",", "."))))
    by_spelling = {folded(name): name for name in classes}
    for spelling in spellings:
        if spelling in by_spelling:
            return by_spelling[spelling]
    raise InputError(
        f"The target {quoted(target)} has no class {quoted(given)}. "
        f"Its classes are {listed([quoted(name) for name in classes], 12)}."
    )


def usual_positive(classes: dict[str, int]) -> str:
    """Of two classes the one that says yes, or else the rarer. Of more, the largest."""
    if len(classes) > 2:
        return max(classes, key=classes.__getitem__)
    first, second = classes
    for yes, no in ((first, second), (second, first)):
        if folded(yes) in _YES and folded(no) in _NO:
            return yes
    return min(second, first, key=classes.__getitem__)


def two_classes(classes: dict[str, int], positive: str) -> tuple[str, str]:
    """The names of the negative and the positive class, once both are known to be large enough."""
    others = [name for name in classes if name != positive]
    negative = others[0] if len(others) == 1 else f"not {positive}"
    for name, rows in ((positive, classes[positive]), (negative, sum(classes[name] for name in others))):
        if rows < 2:
            raise InputError(
                f"The class {quoted(name)} has only {counted(rows, 'row')}: too few to split into training "
                "and test rows. Each class needs at least 2."
            )
    return negative, positive
