"""Parquet files."""

import io
import json

import numpy as np
from arro3.core import Array, ChunkedArray, DataType, dictionary_dictionary, dictionary_indices
from arro3.io import read_parquet as open_parquet

from lmc_dash.data import limits
from lmc_dash.data.choices import Choices
from lmc_dash.data.reading.raw import Cells, RawColumn, RawTable, blaming_the_file
from lmc_dash.data.table import days
from lmc_dash.data.words import listed, quoted
from lmc_dash.errors import InputError


def read_parquet(content: bytes, choices: Choices) -> RawTable:
    batches, rows = [], 0
    with blaming_the_file():
        reader = open_parquet(io.BytesIO(content), batch_size=50_000)
        schema = reader.schema
        limits.check_shape(0, len(schema))
        for batch in reader:
            rows += batch.num_rows
            limits.check_shape(rows, len(schema))
            batches.append(batch)
        index = json.loads(schema.metadata.get(b"pandas", "{}")).get("index_columns", [])
    columns: list[RawColumn] = []
    unusable = []
    for place, (name, kind) in enumerate(zip(schema.names, schema.types, strict=True)):
        if DataType.is_nested(kind) or DataType.is_fixed_size_binary(kind):
            unusable.append(quoted(name))
        elif rows and not name.startswith("__index_level_"):
            columns.append(_column(name, ChunkedArray([batch.column(place) for batch in batches])))
    notes = [f"Left out as lists, records or raw bytes: {listed(unusable)}."] if unusable else []
    if not columns:
        raise InputError(" ".join(["The table is empty: it has no rows or no columns.", *notes]))
    # pandas stores its index last, where the target belongs.
    columns.sort(key=lambda column: column.name not in index)
    return RawTable(columns, notes=notes)


def _column(name: str, cells: ChunkedArray) -> RawColumn:
    kind = cells.type
    if DataType.is_numeric(kind):
        return RawColumn(name, _floats(cells), "number")
    if DataType.is_duration(kind):
        return RawColumn(
            name, _floats(cells.cast(DataType.duration("us")).cast(DataType.int64())) / 1e6, "number"
        )
    if DataType.is_date(kind) or DataType.is_timestamp(kind):
        milliseconds = _floats(cells.cast(DataType.timestamp("ms", tz=kind.tz)).cast(DataType.int64()))
        return RawColumn(name, days(milliseconds), "date")
    return RawColumn(
        name, Cells.joined([*map(_cells, cells.chunks)]), "text" if DataType.is_time(kind) else "category"
    )


def _cells(chunk: Array) -> Cells:
    if DataType.is_string(chunk.type) or DataType.is_large_string(chunk.type):
        chunk = chunk.cast(DataType.dictionary(DataType.int32(), chunk.type))
    if not DataType.is_dictionary(chunk.type):
        return Cells.coded(chunk.to_pylist(), np.arange(len(chunk)))
    codes = np.nan_to_num(_floats(dictionary_indices(chunk)), nan=-1)
    return Cells.coded(dictionary_dictionary(chunk).to_pylist(), codes)


def _floats(cells: Array | ChunkedArray) -> np.ndarray:
    floats = cells.cast(DataType.float64())
    return np.array(floats.to_pylist() if floats.null_count else floats.to_numpy(), float)
