"""From a table and the user's choices to a two-class data set."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import numpy as np

from lmc_dash.data import labels, reports
from lmc_dash.data.choices import Choices
from lmc_dash.data.dataset import Dataset
from lmc_dash.data.identifiers import IDENTIFIER, is_identifier
from lmc_dash.data.table import Table, counted, folded, listed, quoted, short
from lmc_dash.errors import InputError

CHOSEN = "left out by choice"
EMPTY = "empty"


@dataclass
class Reading:
    """What was decided about a table, as far as its first problem."""

    target: str | None = None
    classes: dict[str, int] = field(default_factory=dict)
    positive: str | None = None
    left_out: dict[str, str] = field(default_factory=dict)  # a column's name, and why
    suspects: dict[str, str] = field(default_factory=dict)  # the same, had the user made no choice
    dataset: Dataset | None = None
    problem: str | None = None

    def result(self) -> Dataset:
        if self.dataset is None:
            raise InputError(self.problem)
        return self.dataset


def prepare(table: Table, choices: Choices) -> Reading:
    reading = Reading()
    try:
        _decide(reading, table, choices)
    except InputError as error:
        reading.problem = str(error)
    return reading


def preview(table: Table, reading: Reading) -> dict[str, Any]:
    """The table and its reading, ready for JSON."""
    columns = [
        {
            "name": name,
            "kind": column.kind,
            "used": name != reading.target and name not in reading.left_out,
            "used_by_default": name not in reading.suspects,
            "reason": reading.left_out.get(name),
            "cells": [short(cell) for cell in column.cells],
        }
        for name, column in table.columns.items()
    ]
    return {
        "title": table.name,
        "rows": len(reading.dataset.y) if reading.dataset else table.rows,
        "columns": columns,
        "target": reading.target,
        "classes": [{"name": name, "count": count} for name, count in reading.classes.items()],
        "positive": reading.positive,
        "notes": list(reading.dataset.notes if reading.dataset else table.notes),
        "problem": reading.problem,
    }


def _decide(reading: Reading, table: Table, choices: Choices) -> None:
    reading.suspects = _suspects(table)
    reading.left_out = dict(reading.suspects)
    drop, keep = ({_find_column(table, name) for name in names} for names in (choices.drop, choices.keep))
    usable = [name for name, column in table.columns.items() if column.kind != "empty"]
    if not usable:
        raise InputError("The table has no values: every cell is blank or missing.")
    last = ([name for name in usable if name not in drop] or usable)[-1]
    target = reading.target = _find_column(table, choices.target) if choices.target else last

    for name in table.columns if table.curated else keep.intersection(usable):
        reading.left_out.pop(name, None)
    reading.left_out |= {name: CHOSEN for name in table.columns if name in drop}
    reading.left_out.pop(target, None)

    reading.classes, codes = labels.classes_of(target, table.columns[target].in_full())
    if choices.positive:
        reading.positive = labels.find_class(choices.positive, reading.classes, target)
    elif target == usable[-1] and table.positive in reading.classes:
        reading.positive = table.positive
    else:
        reading.positive = labels.usual_positive(reading.classes)
    y = codes == list(reading.classes).index(reading.positive)
    reading.dataset = _dataset(table, reading, target, reading.positive, y)


def _suspects(table: Table) -> dict[str, str]:
    suspects = {}
    for name, column in table.columns.items():
        if column.kind == "empty":
            suspects[name] = EMPTY
        elif column.doubt or is_identifier(name, column.kind, column.values):
            suspects[name] = column.doubt or IDENTIFIER
    return suspects


def _find_column(table: Table, given: str | int) -> str:
    given, names = str(given), list(table.columns)
    if given in table.columns:
        return given
    by_spelling = {folded(name): name for name in reversed(names)}
    if folded(given) in by_spelling:
        return by_spelling[folded(given)]
    if given.isdecimal() and len(given) < 9 and 1 <= int(given) <= len(names):
        return names[int(given) - 1]
    near = get_close_matches(folded(given)[:120], by_spelling, n=1)
    hint = f"Did you mean {quoted(by_spelling[near[0]])}?" if near and not given.isdecimal() else ""
    hint = hint or f"Give a number from 1 to {len(names):,}, or a name: {listed([*map(quoted, names)], 12)}."
    raise InputError(f"There is no column {quoted(given)}. {hint}")


def _dataset(table: Table, reading: Reading, target: str, positive: str, y: np.ndarray) -> Dataset:
    classes = labels.two_classes(reading.classes, positive)
    features = {
        name: column.in_full()
        for name, column in table.columns.items()
        if name != target and name not in reading.left_out
    }
    labelled = ~np.isnan(table.columns[target].values)
    X = np.empty((len(y), len(features)), order="F")
    categories = {name: column.categories for name, column in features.items() if column.categories}
    for values, (name, column) in zip(X.T, features.items(), strict=True):
        values[:] = column.values if len(y) == table.rows else column.values[labelled]
        if column.kind == "category" and len(y) < table.rows:  # a category may have gone with those rows
            present = ~np.isnan(values)
            kept, values[present] = np.unique(values[present], return_inverse=True)
            if name in categories:
                categories[name] = tuple(column.categories[int(code)] for code in kept)
    if not any((values.view(np.uint64) != values[:1].view(np.uint64)).any() for values in X.T):
        why = ["Every feature has the same value in all rows."] if features else []
        why = [*why, *_left_out_notes(reading)] or ["The target is the only column."]
        raise InputError(f"There is no usable feature. {' '.join(why)}")

    notes = [*table.notes, *_left_out_notes(reading)]
    if doubtful := [quoted(name) for name in features if name in reading.suspects]:
        notes.append(f"Used, though they look empty, ambiguous or like identifiers: {listed(doubtful)}.")
    if len(y) < table.rows:
        notes.append(f"Left out {counted(table.rows - len(y), 'row')} with no label.")
    if len(reading.classes) > 2:
        notes.append(f"The target has {len(reading.classes):,} classes: {quoted(positive)} against the rest.")
    notes += reports.column_notes(features | {target: table.columns[target]})
    notes += [*reports.row_notes(X, y), *reports.feature_notes(features, X, y)]
    categorical = np.array([column.kind == "category" for column in features.values()])
    description = f"The target is {quoted(target)}, and the positive class is {quoted(positive)}."
    return Dataset(
        table.name,
        tuple(X.T),
        y.astype(np.uint8),
        tuple(features),
        categorical,
        classes,
        target,
        description,
        notes=tuple(notes),
        categories=categories,
    )


def _left_out_notes(reading: Reading) -> list[str]:
    notes = []
    for reason in dict.fromkeys(reading.left_out.values()):
        names = listed([quoted(name) for name, why in reading.left_out.items() if why == reason])
        how = "by choice" if reason == CHOSEN else f"as {reason}"
        notes.append(f"Left out {how}: {names}.")
    return notes
