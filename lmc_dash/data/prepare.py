"""From a table and the user's choices to a data set."""

import hashlib
import threading
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
from cachetools import cached

from lmc_dash.data import notes, targets
from lmc_dash.data.choices import Choices
from lmc_dash.data.dataset import Dataset, column_fingerprint
from lmc_dash.data.identifiers import IDENTIFIER, is_identifier
from lmc_dash.data.table import Column, Table
from lmc_dash.data.words import counted, find_name, listed, quoted
from lmc_dash.errors import InputError

CHOSEN = "left out by choice"
EMPTY = "empty"

# Columns cut down to the labelled rows, so that data sets which differ by a dropped column share them too.
_cut_columns: WeakValueDictionary[tuple[str, bytes], np.ndarray] = WeakValueDictionary()


@dataclass(eq=False)
class Prepared:
    """What was decided about a table, as far as its first problem."""

    table: Table
    target: str | None = None
    counts: dict[str, int] = field(default_factory=dict)  # the rows of each class that the target has
    left_out: dict[str, str] = field(default_factory=dict)  # a column's name, and why
    suspects: dict[str, str] = field(default_factory=dict)  # the same, had the user made no choice
    notes: list[str] = field(default_factory=list)
    dataset: Dataset | None = None
    problem: str | None = None

    def result(self) -> Dataset:
        if self.dataset is None:
            raise InputError(self.problem)
        return self.dataset


def prepare(table: Table, choices: Choices) -> Prepared:
    prepared = Prepared(table, suspects=_suspects(table))
    try:
        prepared.dataset = _decide(prepared, table, choices)
    except InputError as error:
        prepared.problem = str(error)
    prepared.notes += notes.guess_notes(table)
    if prepared.dataset:
        prepared.dataset = replace(prepared.dataset, notes=tuple(prepared.notes))
    return prepared


@cached(WeakKeyDictionary(), key=lambda table: table, lock=threading.Lock())
def _suspects(table: Table) -> dict[str, str]:
    suspects = {}
    for name, column in table.columns.items():
        if column.kind == "empty":
            suspects[name] = EMPTY
        elif column.doubt or is_identifier(name, column.kind, column.values):
            suspects[name] = column.doubt or IDENTIFIER
    return suspects


def _decide(prepared: Prepared, table: Table, choices: Choices) -> Dataset:
    names, left_out = list(table.columns), prepared.left_out
    left_out |= prepared.suspects
    prepared.notes += table.notes
    drop, keep = ({find_name(each, names) for each in given} for given in (choices.drop, choices.keep))
    usable = [name for name in names if table.columns[name].kind != "empty"]
    if not usable:
        raise InputError("The table has no values: every cell is blank or missing.")
    if choices.target:
        target = find_name(choices.target, names)
    else:
        target, why = targets.default_target(table, [n for n in usable if n not in drop] or usable, left_out)
        prepared.notes[:0] = why
    prepared.target = target

    for name in names if table.curated else keep.intersection(usable):
        left_out.pop(name, None)
    left_out |= {name: CHOSEN for name in names if name in drop}
    left_out.pop(target, None)

    try:
        labels = targets.labels_of(target, table.columns[target].in_full(), choices.positive)
    except InputError as error:
        others = [quoted(name) for name in usable if name != target and targets.can_be_target(table, name)]
        fix = (
            f"These would do as the option target: {listed(others, 12)}."
            if others
            else "No column has classes."
        )
        raise InputError(f"{error} {fix}") from None
    prepared.counts, positive = labels.counts, None
    if choices.positive:
        positive = targets.find_class(choices.positive, list(labels.counts), target)
    elif target == table.target and table.positive in labels.counts:
        positive = table.positive
    classes = targets.classes_of(labels, positive)

    prepared.notes += [*classes.notes, *_left_out_notes(left_out)]
    if unlabelled := int((labels.places < 0).sum()):
        words = listed(quoted(word) for word in table.columns[target].gaps if word not in labels.counts)
        how = f" If {words} is a class, give other words as the option missing." if words else ""
        prepared.notes.append(f"Left out {counted(unlabelled, 'row')} with no label.{how}")
    return _dataset(prepared, target, classes)


def _dataset(prepared: Prepared, target: str, classes: targets.Classes) -> Dataset:
    table, kept = prepared.table, classes.y >= 0
    y = classes.y[kept].astype(np.uint8)
    rows = None if kept.all() else hashlib.sha256(kept.data).digest()
    features = {
        name: _cut(column.in_full(), kept, rows) if rows else column.in_full()
        for name, column in table.columns.items()
        if name != target and name not in prepared.left_out
    }
    values = tuple(column.values for column in features.values())
    for shared in (*values, y):
        shared.flags.writeable = False
    if not any((each.view(np.uint64) != each[:1].view(np.uint64)).any() for each in values):
        why = ["Every feature has the same value in all rows."] if features else []
        why = [*why, *_left_out_notes(prepared.left_out)] or ["The target is the only column."]
        raise InputError(f"There is no usable feature. {' '.join(why)}")

    if doubtful := [quoted(name) for name in features if name in prepared.suspects]:
        prepared.notes.append(
            f"Used, though they look empty, ambiguous or like identifiers: {listed(doubtful)}."
        )
    prepared.notes += notes.column_notes(features | {target: table.columns[target]})
    prepared.notes += [*notes.row_notes(values, y), *notes.feature_notes(features, y)]
    return Dataset(
        table.name,
        values,
        y,
        tuple(features),
        np.array([column.kind == "category" for column in features.values()]),
        classes.names,
        target,
        _description(target, classes.names),
        categories={name: column.categories for name, column in features.items() if column.categories},
        dates=tuple(name for name, column in features.items() if column.kind == "date"),
    )


def _cut(column: Column, kept: np.ndarray, rows: bytes) -> Column:
    """The column in the kept rows. A category may go with the others."""
    values, categories = column.values[kept], column.categories
    if column.kind == "category":
        present = ~np.isnan(values)
        codes, values[present] = np.unique(values[present], return_inverse=True)
        categories = tuple(categories[int(code)] for code in codes) if categories else ()
    key = (column.kind + column_fingerprint(column.values), rows)
    return replace(column, values=_cut_columns.setdefault(key, values), categories=categories)


def _description(target: str, classes: tuple[str, ...]) -> str:
    if len(classes) == 2:
        return f"The target is {quoted(target)}, and the positive class is {quoted(classes[1])}."
    return f"The target is {quoted(target)}, which has {len(classes)} classes."


def _left_out_notes(left_out: dict[str, str]) -> list[str]:
    found = []
    for reason in dict.fromkeys(left_out.values()):
        names = listed(quoted(name) for name, why in left_out.items() if why == reason)
        how = "by choice" if reason == CHOSEN else f"as {reason}"
        undo = "" if reason in (CHOSEN, EMPTY) else " The option keep puts a column back."
        found.append(f"Left out {how}: {names}.{undo}")
    return found
