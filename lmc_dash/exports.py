"""Outcomes as files."""

import csv
import io
import json
import math
import os
import secrets
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lmc_dash.errors import InputError
from lmc_dash.experiment.comparison import Comparison
from lmc_dash.experiment.outcome import Outcome
from lmc_dash.figures.comparison import Look, comparison_picture
from lmc_dash.figures.picture import picture
from lmc_dash.figures.schema import Picture
from lmc_dash.figures.theme import Figure, in_light_theme

KINDS = {"html": "text/html", "csv": "text/csv", "json": "application/json"}
PRINTED = ("pdf", "svg", "png")  # by matplotlib; the page makes its own pictures, in the browser


def export(
    outcome: Outcome, kind: str, show: str = "mean", axes: str = "fit", paused_at: int | None = None
) -> bytes:
    dataset = outcome.experiment.dataset
    if kind == "json":
        return _json(outcome.to_dict())
    if kind == "csv":
        columns = outcome.columns()
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        return _csv(
            [[*columns, "dataset", "target"], *([*row, dataset.name, dataset.target] for row in rows)]
        )
    return _drawn(picture(outcome, show, axes), kind, dataset.name, dataset.credit, paused_at)


def export_comparison(comparison: Comparison, kind: str, look: Look, paused_at: int | None = None) -> bytes:
    if kind == "json":
        return _json(comparison.to_dict())
    if kind == "csv":
        rows = [row for row in comparison.rows if row]
        return _csv([list(rows[0]), *(row.values() for row in rows)])
    drawn = comparison_picture(comparison, look)
    return _drawn(drawn, kind, "A comparison", credits_of(comparison), paused_at)


def credits_of(comparison: Comparison) -> str:
    datasets = [outcome.experiment.dataset for outcome in comparison.outcomes]
    return " ".join(dict.fromkeys(f"{each.name}: {each.credit}" for each in datasets if each.credit))


def printable(drawn: Picture) -> Figure:
    """The main figure as it stands alone: with real colours, a legend and a caption."""
    return in_light_theme(
        {"data": drawn["plane"]["data"], "layout": drawn["plane"]["layout"] | drawn["print"]}
    )


def _drawn(drawn: Picture, kind: str, title: str, credit: str, paused_at: int | None) -> bytes:
    # Dash and matplotlib are each slower to import than most experiments are to run.
    if kind == "html":
        from lmc_dash.components import standalone

        return standalone(drawn, title, credit, paused_at).encode()
    from lmc_dash.figures.printing import render

    return render(printable(drawn), kind)


def _json(whole: dict[str, Any]) -> bytes:
    return f"{json.dumps(whole, allow_nan=False)}\n".encode()


def _csv(rows: Iterable[Iterable[Any]]) -> bytes:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([_cell(cell) for cell in row] for row in rows)
    return out.getvalue().encode()


def _cell(value: Any) -> Any:
    """Text stays text in a spreadsheet, and what was not measured is blank."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return None if isinstance(value, float) and math.isnan(value) else value


def kind_of(path: Path) -> str:
    """The kind of file that a path asks for. Called before the work, so that a slip costs no wait."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in (*KINDS, *PRINTED):
        raise InputError(f"Cannot write {path}: the name must end in .html, .csv, .json, .pdf, .svg or .png.")
    if kind in PRINTED and not find_spec("matplotlib"):
        raise InputError(f"Cannot write {path} without matplotlib. Install it: pip install matplotlib")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    return kind


def write_whole(path: Path, content: bytes) -> None:
    """Write a file whole or not at all."""
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)
