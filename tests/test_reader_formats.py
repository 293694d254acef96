import datetime
import gzip
import subprocess
import sys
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
from lmc_dash.data.choices import NO_CHOICES, Choices
from lmc_dash.data.reading.files import read_file
from lmc_dash.data.sources import load, read_table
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


def write_ods(path):
    with path.open("wb") as file:
        FRAME.to_excel(file, engine="odf", index=False)


def write_zip(path, **others):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("study/table.csv", FRAME.to_csv(index=False))
        archive.writestr("__MACOSX/study/._table.csv", bytes(5000))
        for name, text in others.items():
            archive.writestr(name.replace("_", "."), text)


WRITERS = {
    "ods": write_ods,
    "gz": lambda path: path.write_bytes(gzip.compress(FRAME.to_csv(index=False).encode())),
    "zip": lambda path: write_zip(path, README_md="prose " * 999),
    "parquet with delta strings": lambda path: FRAME.to_parquet(
        path, use_dictionary=False, column_encoding={"colour": "DELTA_BYTE_ARRAY"}
    ),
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


@pytest.mark.parametrize(
    ("store", "version"), [(np.asarray, "5"), (scipy.sparse.csc_array, "5"), (np.asarray, "4")]
)
def test_the_authors_layout_takes_class_1_against_the_rest(path, store, version):
    data = np.column_stack([STEPS % 7, STEPS % 5]).astype(float)
    scipy.io.savemat(
        path,
        {"data": store(data), "labels": store(np.minimum(STEPS % 4, 2.0)[:, None])},
        appendmat=False,
        format=version,
    )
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


def test_a_parquet_file_past_the_limit_is_refused(path):
    pq.write_table(pa.table({"x": np.zeros(limits.MAX_ROWS + 1, bool)}), path)
    with pytest.raises(InputError, match="1,000,000 rows"):
        read_file(path, "long.parquet", NO_CHOICES)


def test_parquet_lists_are_left_out_with_a_note(path):
    tensors = pa.FixedShapeTensorArray.from_numpy_ndarray(np.zeros((30, 2, 2)))
    pq.write_table(pa.table(FRAME.assign(tags=[[1, 2]] * 30)).append_column("image", tensors), path)
    assert "raw bytes: “tags” and “image”" in read_file(path, "lists.parquet", NO_CHOICES).notes[0]


def test_a_far_cell_cannot_make_a_workbook_fill_the_memory(path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ900000"] = 1
    book.save(path)
    with pytest.raises(InputError, match="631,800,000 cells"):
        load(path)


@pytest.mark.parametrize("kind", ["xlsx", "gz", "zip"])
def test_nor_can_compression(path, monkeypatch, kind):
    WRITERS[kind](path)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 500)
    with pytest.raises(InputError, match="unpacks to more"):
        read_file(path, "packed.xlsx", NO_CHOICES)


def test_an_empty_workbook_and_a_zip_with_no_table(path):
    openpyxl.Workbook().save(path)
    with pytest.raises(InputError, match="empty"):
        load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.png", "a")
        archive.writestr("b.png", "b")
    with pytest.raises(InputError, match=r"It holds “a\.png” and “b\.png”"):
        load(path)


def read(path, **choices):
    return read_file(path, "file", Choices(**choices))


def test_a_sheet_and_its_header_can_be_chosen(path):
    with path.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as book:
        FRAME[:12].to_excel(book, sheet_name="Data", index=False, startrow=2)
        FRAME[["colour", "label"]].loc[[*STEPS] * 3].to_excel(book, sheet_name="Longer", index=False)
    sheet = read(path).guesses[0]
    assert (sheet.value, sheet.alternatives, sheet.notable) == ("Longer", ("Data", "Longer"), True)
    assert read(path, sheet="data").rows == read(path, sheet=1, header=3).rows == 12
    assert read(path, sheet=1).guesses[1].value == "3"
    with pytest.raises(InputError, match=r"no sheet “Dta”\. Did you mean “Data”"):
        read(path, sheet="Dta")


def test_a_file_in_an_archive_can_be_chosen(path):
    write_zip(path, test_csv="x,y\n1,a\n2,b\n")
    assert (read(path).rows, read(path, sheet="test.csv").rows) == (30, 2)
    assert read(path).guesses[0].alternatives == ("study/table.csv", "test.csv")


def test_a_workbook_s_typed_cells_are_taken_as_they_are(path):
    book = openpyxl.Workbook()
    book.active.append(["stay", "price", "typed", "y"])
    for n in range(12):
        book.active.append([datetime.timedelta(hours=5 * n), 1.234 if n else 572, f"{n},5", n % 2])
    book.save(path)
    stay, price, typed, _ = (column.values[:2].tolist() for column in read(path).columns.values())
    assert (stay, price, typed) == ([0, 18_000], [572, 1.234], [0.5, 1.5])


def test_parquet_types_with_gaps(path):
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None], "Int64"),
            "when": pd.to_datetime(["2024-01-01 13:00", None]).tz_localize("Europe/Paris"),
            "day": [datetime.date(2024, 1, 1), None],
            "stay": pd.to_timedelta(["90s", None]),
            "time": [datetime.time(12, 0, 0, 250_000), None],
            "word": ["NA", None],
            "flag": pd.array([True, None], "boolean"),
        }
    )
    frame.to_parquet(path)
    for table in (read(path), read_table(frame, NO_CHOICES)):
        values = np.array([column.values for column in table.columns.values()])
        assert values[:, 0].tolist() == pytest.approx(
            [1, 45292.5, 45292, 90, 2.5 + 0.25 / 86_400, 0, 0], abs=1e-8
        )
        assert np.isnan(values[:, 1]).all()


def test_every_format_is_read_without_pyarrow(tmp_path):
    for kind in ("csv", "xlsx", "parquet"):
        WRITERS[kind](tmp_path / kind)
    code = (
        "import sys; sys.modules['pyarrow'] = None; from pathlib import Path;"
        "from lmc_dash.data.choices import Choices; from lmc_dash.data.reading.files import read_file;"
        "print([read_file(Path(sys.argv[1], kind), kind, Choices()).rows for kind in sys.argv[2:]])"
    )
    command = [sys.executable, "-c", code, tmp_path, "csv", "xlsx", "parquet"]
    assert subprocess.check_output(command, text=True).strip() == "[30, 30, 30]"


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_parquet_text_is_taken_as_it_is_in_every_batch(path, dtype):
    cells = ["01", "1", " 1", "NA", None] * 12_000 + [str(n) for n in range(100, 300)]
    pd.DataFrame({"x": pd.Series(cells, dtype=dtype)}).to_parquet(path)
    column = read(path).columns["x"]
    assert [None if np.isnan(code) else column.categories[int(code)] for code in column.values] == cells
