"""Outcomes as files."""

import csv
import io
import json
import os
import secrets
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from lmc_dash.errors import InputError
from lmc_dash.experiment.comparison import table_row
from lmc_dash.experiment.outcome import FORMAT, Outcome
from lmc_dash.figures.html import standalone
from lmc_dash.figures.picture import comparison_picture, picture

KINDS = {"html": "text/html", "csv": "text/csv", "json": "application/json"}


def export(outcome: Outcome, kind: str, show: str = "mean", axes: str = "fit") -> str:
    if kind == "html":
        dataset = outcome.experiment.dataset
        return standalone(picture(outcome, show, axes), dataset.name, dataset.credit)
    if kind == "csv":
        columns = outcome.columns()
        return _csv([list(columns), *zip(*(column.tolist() for column in columns.values()), strict=True)])
    return json.dumps(outcome.to_dict(), allow_nan=False) + "\n"


def export_comparison(
    labels: Sequence[str], outcomes: Sequence[Outcome], kind: str, axes: str = "fit"
) -> str:
    if kind == "html":
        return standalone(comparison_picture(labels, outcomes, axes), "A comparison")
    whole = comparison_dict(labels, outcomes)
    if kind == "csv":
        return _csv([list(whole["table"][0]), *(row.values() for row in whole["table"])])
    return json.dumps(whole, allow_nan=False) + "\n"


def comparison_dict(labels: Sequence[str], outcomes: Sequence[Outcome]) -> dict[str, Any]:
    table = [table_row(label, outcome) for label, outcome in zip(labels, outcomes, strict=True)]
    return {"format": FORMAT, "table": table, "results": [outcome.to_dict() for outcome in outcomes]}


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([_not_a_formula(cell) for cell in row] for row in rows)
    return out.getvalue()


def _not_a_formula(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def kind_of(path: Path) -> str:
    """The kind of file that a path asks for. Called before the work, so that a slip costs no wait."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in KINDS:
        raise InputError(f"Cannot write {path}: the name must end in .html, .csv or .json.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    return kind


def write_whole(path: Path, content: str) -> None:
    """Write a file whole or not at all."""
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("x", encoding="utf-8", newline="") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)
