"""A table as it was read, for a user to check and correct. `dataclasses.asdict` makes it ready for JSON."""

from dataclasses import dataclass

import numpy as np

from lmc_dash.data.catalogue import CATALOGUE
from lmc_dash.data.dataset import Dataset
from lmc_dash.data.prepare import Prepared
from lmc_dash.data.table import DAY_OF_1970, SHOWN_ROWS, Column, Guess, Kind, Table
from lmc_dash.data.targets import can_be_target
from lmc_dash.data.words import number_text, short


@dataclass(frozen=True)
class PreviewColumn:
    name: str
    kind: Kind
    used: bool
    used_by_default: bool
    reason: str | None  # why it is left out
    cells: tuple[str, ...]  # the first few, as written
    read: tuple[str, ...]  # the same, as read; "" is missing


@dataclass(frozen=True)
class ClassCount:
    name: str
    count: int


@dataclass(frozen=True)
class Preview:
    title: str
    rows: int = 0
    columns: tuple[PreviewColumn, ...] = ()
    target: str | None = None
    targets: tuple[str, ...] = ()  # the columns that would do
    classes: tuple[ClassCount, ...] = ()
    positive: str | None = None  # None where more than two classes are kept
    guesses: tuple[Guess, ...] = ()
    notes: tuple[str, ...] = ()
    problem: str | None = None


def preview(prepared: Prepared) -> Preview:
    table, dataset = prepared.table, prepared.dataset
    columns = (
        PreviewColumn(
            name,
            column.kind,
            used=name != prepared.target and name not in prepared.left_out,
            used_by_default=name not in prepared.suspects,
            reason=prepared.left_out.get(name),
            cells=tuple(map(short, column.cells or _as_read(column))),
            read=tuple(map(short, _as_read(column))),
        )
        for name, column in table.columns.items()
    )
    return Preview(
        table.name,
        len(dataset.y) if dataset else table.rows,
        tuple(columns),
        prepared.target,
        tuple(name for name in table.columns if can_be_target(table, name)),
        tuple(ClassCount(name, count) for name, count in prepared.counts.items()),
        dataset.classes[1] if dataset and len(dataset.classes) == 2 else None,
        table.guesses,
        tuple(prepared.notes),
        prepared.problem,
    )


def bundled_preview(whole: Dataset, chosen: Dataset) -> Preview:
    """`chosen` is `whole`, or one of its classes against the rest."""
    columns = {
        name: Column(
            "category" if is_category else "number", values, categories=whole.categories.get(name, ())
        )
        for name, values, is_category in zip(whole.columns, whole.values, whole.categorical, strict=True)
    }
    columns[whole.target] = Column("category", whole.y.astype(float), categories=whole.classes)
    counts = dict(zip(whole.classes, np.bincount(whole.y).tolist(), strict=True))
    title = CATALOGUE[whole.name].title if whole.name in CATALOGUE else whole.name
    return preview(Prepared(Table(title, columns), whole.target, counts, dataset=chosen))


def _as_read(column: Column) -> list[str]:
    shown = []
    for row, value in enumerate(column.values[:SHOWN_ROWS]):
        if np.isnan(value):
            shown.append("")
        elif column.kind == "date":
            moment = np.datetime64(round((value - DAY_OF_1970) * 86_400), "s")
            shown.append(str(moment).replace("T", " ").removesuffix(" 00:00:00"))
        elif column.categories:
            shown.append(column.categories[int(value)])
        else:
            shown.append(
                column.cells[row] if column.kind == "category" and column.cells else number_text(value)
            )
    return shown
