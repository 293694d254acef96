"""Which column is the target, and what its classes are."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from lmc_dash.data.table import Column, Table
from lmc_dash.data.words import counted, folded, listed, number_text, quoted
from lmc_dash.errors import InputError

MAX_CLASSES = 10  # with more, one class is set against the rest

_YES = {"1", "true", "t", "yes", "y", "positive", "pos", "+"}
_NO = {"0", "-1", "false", "f", "no", "n", "negative", "neg", "-"}
_MAX_NUMBERED_CLASSES = 30
# The surest first.
_TARGET_WORDS = ["target", "label", "labels", "y", "outcome", "survived", "diagnosis", "churn", "class"]
_TARGET_WORDS += ["species", "result", "response", "default", "fraud", "attrition", "party", "letter"]
_GLANCE_ROWS = 2000


@dataclass(frozen=True)
class Labels:
    """The classes as the target column has them."""

    counts: dict[str, int]
    places: np.ndarray  # each row's place among the classes; -1 where it has no label


@dataclass(frozen=True)
class Classes:
    """The classes as they are learnt."""

    names: tuple[str, ...]  # of two, the second is positive
    y: np.ndarray  # each row's place among the names; -1 where the row is left out
    notes: tuple[str, ...] = ()


def default_target(table: Table, usable: list[str], left_out: dict[str, str]) -> tuple[str, list[str]]:
    """The last column, unless it cannot be a target and another is named like one; and a note on that."""
    if table.target in usable:
        return str(table.target), []
    last = usable[-1]
    ranks = {name: rank for name in usable if (rank := _likeness(name)) is not None}
    likely = [
        name for name in sorted(ranks, key=ranks.__getitem__) if name != last and can_be_target(table, name)
    ]
    if likely and not can_be_target(table, last):
        why = f"The last column, {quoted(last)}, cannot be the target, so {quoted(likely[0])} is."
        return likely[0], [f"{why} The option target changes that."]
    if last in ranks:
        likely = [name for name in likely if ranks[name] <= ranks[last]]
    elif not likely:  # many public tables have their label first
        first = next((name for name in usable if name not in left_out), last)
        if first != last and not _is_named_answer(last, table.columns[last]):
            likely = [first] if can_be_target(table, first, MAX_CLASSES) else []
    note = (
        f"The target is the last column, {quoted(last)}, but {listed(map(quoted, likely), 3)} "
        "could be meant. The option target changes that."
    )
    return last, [note] if likely else []


def _is_named_answer(name: str, column: Column) -> bool:
    """Whether it has a header and says yes or no, as most targets do."""
    values = column.categories or map(number_text, np.unique(column.values[:_GLANCE_ROWS]))
    return not name.startswith("column ") and set(map(_spelling, values)) <= _YES | _NO | {""}


def _likeness(name: str) -> int | None:
    """How much a name sounds like a target's, from 0 for the most."""
    words = re.findall(r"[^\W\d_]+", name.lower())
    known = [word for word in words if word in _TARGET_WORDS and (word != "y" or name.lower() == "y")]
    return min(map(_TARGET_WORDS.index, known), default=None)


def can_be_target(table: Table, name: str, most_numbers: int = _MAX_NUMBERED_CLASSES) -> bool:
    column = table.columns[name]
    if column.deferred or (
        column.kind == "number" and len(np.unique(column.values[:_GLANCE_ROWS])) > most_numbers + 1
    ):
        return False
    with suppress(InputError):
        return sum(rows > 1 for rows in labels_of(name, column).counts.values()) > 1
    return False


def labels_of(target: str, column: Column, positive: str | None = None) -> Labels:
    labelled = ~np.isnan(column.values)
    values = np.unique(column.values[labelled])
    subject = f"The target {quoted(target)}"
    if not len(values):
        raise InputError(f"{subject} is empty.")
    hardly_repeats = len(values) > max(4, labelled.sum() / 2)
    if column.kind == "category":
        if hardly_repeats or not column.categories:
            raise InputError(f"{subject} has {len(values):,} different values, like an identifier.")
        names = [column.categories[int(value)] for value in values]
    else:
        most = 10 if (values % 1).any() else _MAX_NUMBERED_CLASSES
        if column.kind == "date" or hardly_repeats or len(values) > most:
            raise InputError(
                f"{subject} is continuous: it has {len(values):,} different {column.kind}s. "
                "To predict it, cut it into classes first."
            )
        names = [number_text(value) for value in values]
    places = np.where(labelled, np.searchsorted(values, column.values), -1)

    # NA is North America where it is asked for, or where there would be one class without it.
    is_needed = len(names) == len(column.gaps) == 1
    for word, rows in column.gaps.items():
        if is_needed or folded(word) == folded(positive or ""):
            places[rows] = len(names)
            names.append(word)
    if len(names) == 1:
        raise InputError(f"{subject} has only one class, {quoted(names[0])}. Two are needed.")
    return Labels(dict(zip(names, np.bincount(places + 1)[1:].tolist(), strict=True)), places)


def find_class(given: str, names: list[str], target: str) -> str:
    if given in names:
        return given
    if len(matches := [name for name in names if _spelling(name) == _spelling(given)]) == 1:
        return matches[0]
    raise InputError(
        f"The target {quoted(target)} has no class {quoted(given)}. "
        f"Its classes are {listed(map(quoted, names), 12)}."
    )


def _spelling(name: str) -> str:
    try:
        return number_text(float(name.replace(",", "."))) or folded(name)
    except ValueError:
        return folded(name)


def classes_of(labels: Labels, positive: str | None) -> Classes:
    """From 3 to 10 classes stay as they are, unless one of them is to stand against the rest."""
    counts, notes = labels.counts, []
    if positive is None and len(counts) > MAX_CLASSES:
        positive = max(counts, key=counts.__getitem__)
        notes.append(
            f"The target has {len(counts):,} classes, more than {MAX_CLASSES}, so the largest, "
            f"{quoted(positive)}, stands against the rest. The option positive names another."
        )
    if positive is not None:
        others = [name for name in counts if name != positive]
        names = [others[0] if len(others) == 1 else f"not {positive}", positive]
        numbers = [int(name == positive) for name in counts]
    else:
        names = [name for name, rows in counts.items() if rows > 1]
        if len(names) < 2:
            names = list(counts)
        elif lone := [quoted(name) for name in counts if name not in names]:
            notes.append(
                f"Left out the classes that have one row, too few to split: {listed(lone)}. "
                "The option positive keeps them, among the rest."
            )
        if len(names) == 2:
            names = _negative_first(names[0], names[1], counts)
        numbers = [names.index(name) if name in names else -1 for name in counts]

    y = np.array([*numbers, -1], np.int8)[labels.places]
    for name, rows in zip(names, np.bincount(y + 1, minlength=len(names) + 1)[1:], strict=True):
        if rows < 2:
            raise InputError(
                f"The class {quoted(name)} has only {counted(rows, 'row')}: too few to split into training "
                "and test rows. Each class needs at least 2."
            )
    return Classes(tuple(names), y, tuple(notes))


def _negative_first(first: str, second: str, counts: dict[str, int]) -> list[str]:
    """The positive class is the one that says yes, or else the rarer."""
    for no, yes in ((first, second), (second, first)):
        if _spelling(yes) in _YES and _spelling(no) in _NO:
            return [no, yes]
    return [second, first] if counts[first] < counts[second] else [first, second]
