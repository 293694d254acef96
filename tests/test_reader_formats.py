import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
import scipy.sparse
import xlwt

from lmc_dash.data import limits
from lmc_dash.data.files import read_file
from lmc_dash.data.sources import load
from lmc_dash.errors import InputError

STEPS = np.arange(30)
FRAME = pd.DataFrame(
    {
        "weight": np.where(STEPS == 4, np.nan, 1.125 + STEPS % 7),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(STEPS, "D"),
        "colour": np.array(["red", "blue", "green"])[STEPS % 3],
        "member": STEPS % 4 == 0,
        "label": STEPS % 2,
    }
)
X = np.column_stack([FRAME.weight, 45292 + STEPS, np.array([2, 0, 1])[STEPS % 3], FRAME.member])


def write_xls(path):
    book = xlwt.Workbook()
    book.add_sheet("About").write(0, 0, "Prose comes first.")
    sheet = book.add_sheet("Data")
    sheet.write(1, 2, "A title")
    dates = xlwt.easyxf(num_format_str="yyyy-mm-dd")
    for row, cells in enumerate([FRAME.columns, *FRAME.astype(object).fillna("").to_numpy()], 3):
        for column, cell in enumerate(cells, 1):
            sheet.write(row, column, cell, *([dates] if column == 2 else []))
    book.save(str(path))


def write_xlsx(path):
    with path.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as book:
        pd.DataFrame({"About": ["A line of prose."] * 200}).to_excel(book, sheet_name="About", index=False)
        FRAME.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        book.sheets["Data"]["XFD1048576"].number_format = "0.0"  # a format without a value is harmless


WRITERS = {
    "csv": lambda path: FRAME.to_csv(path, index=False),
    "xls": write_xls,
    "xlsx": write_xlsx,
    "parquet": FRAME.to_parquet,
    "parquet with an index": FRAME.set_axis(STEPS**2).astype({"colour": "category"}).to_parquet,
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "no extension"


@pytest.mark.parametrize("kind", WRITERS)
def test_every_format_gives_the_same_data(path, kind):
    WRITERS[kind](path)
    dataset = load(path)
    np.testing.assert_array_equal(dataset.X, X)
    assert dataset.columns == ("weight", "day", "colour", "member")
    assert (
        dataset.fingerprint == load(FRAME).fingerprint == load((FRAME.iloc[:, :-1], FRAME.label)).fingerprint
    )


@pytest.mark.parametrize("kind", ["xls", "xlsx", "parquet"])
def test_a_file_cut_short_is_called_damaged(path, kind):
    WRITERS[kind](path)
    path.write_bytes(path.read_bytes()[:1500])
    with pytest.raises(InputError, match="damaged"):
        load(path)


@pytest.mark.parametrize("store", [np.asarray, scipy.sparse.csc_array])
def test_the_authors_layout_takes_class_1_against_the_rest(path, store):
    data = np.column_stack([STEPS % 7, STEPS % 5]).astype(float)
    scipy.io.savemat(path, {"data": store(data), "labels": np.minimum(STEPS % 4, 2)}, appendmat=False)
    dataset = load(path)
    assert dataset.X.tolist() == data.tolist()
    assert dataset.y.tolist() == (STEPS % 4 == 1).tolist()


def test_another_mat_layout_is_named(path):
    scipy.io.savemat(path, {"X": X}, appendmat=False)
    with pytest.raises(InputError, match="This one holds “X”"):
        load(path)


def test_a_mat_file_is_measured_before_it_is_unpacked(path):
    data = scipy.sparse.csc_array((900_000, 4000))
    scipy.io.savemat(path, {"data": data, "labels": STEPS}, appendmat=False)
    with pytest.raises(InputError, match="cells"):
        load(path)


def test_a_parquet_file_is_measured_before_it_is_unpacked(path, monkeypatch):
    pq.write_table(pa.table({"x": np.zeros(limits.MAX_ROWS + 1, bool)}), path)
    monkeypatch.delattr(pq.ParquetFile, "read")
    with pytest.raises(InputError, match="1,000,000 rows"):
        read_file(path, "long.parquet")


def test_parquet_lists_are_left_out_with_a_note(path):
    FRAME.assign(tags=[[1, 2]] * 30).to_parquet(path)
    assert "lists, records or raw bytes: “tags”" in load(path).notes[0]


def test_a_far_cell_cannot_make_a_workbook_fill_the_memory(path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ900000"] = 1
    book.save(path)
    with pytest.raises(InputError, match="row 900,000 and column 702"):
        load(path)


def test_nor_can_a_long_shared_string(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
        archive.writestr("xl/worksheets/a.xml", "<s>" + '<row><c t="s"><v>0</v></c></row>' * 9000 + "</s>")
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'a' * 30_000}</t></si></sst>")
    with pytest.raises(InputError, match="unpacks to more"):
        load(path)


def test_nor_can_compression(path, monkeypatch):
    write_xlsx(path)
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", path.stat().st_size)
    with pytest.raises(InputError, match="unpacks to more"):
        read_file(path, "packed.xlsx")


def test_an_empty_workbook_and_a_plain_zip(path):
    openpyxl.Workbook().save(path)
    with pytest.raises(InputError, match="empty"):
        load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("table.csv", "a,b")
    with pytest.raises(InputError, match="zip archive"):
        load(path)
