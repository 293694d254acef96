"""Tables whose columns come with types: data frames and Parquet files."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from lmc_dash.data import limits
from lmc_dash.data.cells import read_column
from lmc_dash.data.dates import days
from lmc_dash.data.table import SHOWN_ROWS, Column, Table, listed, named, number_column, quoted
from lmc_dash.errors import InputError


def read_frame(name: str, frame: pd.DataFrame) -> Table:
    limits.check_shape(*frame.shape)
    if frame.empty:
        raise InputError("The table is empty: it has no rows or no columns.")
    names = [" ".join(map(str, title)) if isinstance(title, tuple) else str(title) for title in frame.columns]
    return Table(name, named(names, [read_series(series) for _, series in frame.items()]))


def read_series(series: pd.Series) -> Column:
    if series.dtype.kind in "iuf":
        return number_column(series.to_numpy(float, na_value=np.nan))
    if series.dtype.kind == "m":
        return number_column(series.dt.total_seconds().to_numpy(float, na_value=np.nan))
    if series.dtype.kind == "M":
        shown = tuple(series[:SHOWN_ROWS].astype("str").fillna(""))
        return Column("date" if series.notna().any() else "empty", days(series), shown)
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        names = pa.array(list(map(_text, series.cat.categories)), pa.large_string())
        return read_column(pa.DictionaryArray.from_arrays(codes, names, mask=codes < 0))
    if series.dtype == object:
        series = series.map(_text, na_action="ignore")
    return read_column(pa.array(series.astype("str"), pa.large_string()))


def _text(cell: object) -> str:
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)


def read_parquet(name: str, path: Path) -> Table:
    metadata = pq.read_metadata(path)
    limits.check_shape(metadata.num_rows, metadata.num_columns)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    limits.check_unpacked(sum(group.total_byte_size for group in groups))

    schema = metadata.schema.to_arrow_schema()
    unusable = [f.name for f in schema if pa.types.is_nested(f.type) or pa.types.is_fixed_size_binary(f.type)]
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    names = [
        title for title in schema.names if title not in unusable and not title.startswith("__index_level_")
    ]
    names.sort(key=lambda title: title not in index)  # pandas stores its index last, where the target belongs
    # Text stays a dictionary, since one long cell repeated a million times is a tiny file.
    with pq.ParquetFile(path, read_dictionary=names) as file:
        table = read_frame(name, file.read(names).to_pandas(ignore_metadata=True, date_as_object=False))
    notes = (
        [f"Left out as lists, records or raw bytes: {listed([*map(quoted, unusable)])}."] if unusable else []
    )
    return replace(table, notes=tuple(notes))
