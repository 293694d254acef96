import csv
import io

import numpy as np
import pytest

from lmc_dash.data import limits
from lmc_dash.data.choices import Choices
from lmc_dash.data.reading import delimited
from lmc_dash.data.sources import load
from lmc_dash.errors import InputError

CITIES = ["Bern", "São Paulo", "Zürich"]
HEADER = ["age", "city", "income", "churn"]
X = np.array([[20 + n * 7 % 23, n % 3, (n * n * 37 % 9000) - 1499.75] for n in range(40)])
Y = np.arange(40) % 5 < 2
ROWS = [
    [f"{age:.0f}", CITIES[int(city)], f"{income}", "yes" if churn else "no"]
    for (age, city, income), churn in zip(X, Y, strict=True)
]


def written(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


def incomes(spell):
    return [HEADER, *([*row[:2], spell(float(row[2])), row[3]] for row in ROWS)]


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


@pytest.fixture
def read(tmp_path):
    def read(content, **choices):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load(path, Choices(**choices))

    return read


@pytest.fixture
def read_column(read):
    def read_column(cells, separator=",", **choices):
        rows = [[cell, str(n % 3), "ab"[n % 2]] for n, cell in enumerate(cells)]
        return read(written([["x", "other", "y"], *rows], delimiter=separator), **choices)

    return read_column


CLEAN = written()
QUOTED = written(quoting=csv.QUOTE_ALL)
VARIANTS = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": written(delimiter="\t").encode("utf-16"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "semicolons": written(delimiter=";"),
    "bars": written(delimiter="|"),
    "spaces": written(delimiter=" "),
    "aligned": "".join(f'  {a:>4}  "{b}"\t{c:>12} {d} \n' for a, b, c, d in [HEADER, *ROWS]),
    "padded": CLEAN.replace(",", " , "),
    "padded quotes": QUOTED.replace(",", ", "),
    "apostrophes": QUOTED.replace('"', "'"),
    "no header": written(ROWS),
    "title": "Customers, all regions\n\n" + CLEAN,
    "padded title": "Customers,,,\nExported,2024-01-31,by,Ann\n,,,\n" + CLEAN,
    "title and no header": "# customers\n" + written(ROWS),
    "sep line": "sep=;\n" + written(delimiter=";"),
    "units": written([HEADER, ["years", "", "EUR", ""], *ROWS]),
    "groups": written([["who", "who", "money", "money"], HEADER, *ROWS]),
    "default names": written([range(4), *ROWS]),
    "numbers as names": written([["2019", "city", "2020", "label"], *ROWS]),
    "numpy header": "# " + written(delimiter=" "),
    "R row names": written([HEADER, *([n + 1, *row] for n, row in enumerate(ROWS))]),
    "pandas index": written([["", *HEADER], *([n, *row] for n, row in enumerate(ROWS))]),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in the header": written([[*HEADER, ""], *ROWS]),
    "trailing separator in the rows": written([HEADER, *([*row, ""] for row in ROWS)]),
    "blank rows": written([HEADER, [], *ROWS[:3], ["  "], [""] * 4, *ROWS[3:], *[[""] * 4] * 50]),
    "totals": CLEAN + "Total,,123456,16\n\nSource: the ledger\n",
    "two files joined": written([HEADER, *ROWS[:20], HEADER, *ROWS[20:]]),
    "label spellings": CLEAN.replace("yes", " YES", 3).replace("no\n", "No \n", 4),
    "category spellings": CLEAN.replace("Zürich", "zu\u0308rich", 2).replace("o P", "o\u00a0 P", 2),
    "decimal comma": written(incomes(lambda x: str(x).replace(".", ",")), delimiter=";"),
    "decimal comma and spaces": written(incomes(lambda x: str(x).replace(".", ",")), delimiter=" "),
    "thousands commas": written(incomes(lambda x: f"{x:,}")),
    "thousands points": written(incomes(european), delimiter=";"),
    "accounts": written(incomes(lambda x: f"${x:,}" if x > 0 else f"(${-x:,})")),
    "typographic minus": CLEAN.replace("-", "−"),
    "unit in the cell": written(incomes(lambda x: f"{x} EUR")),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_people_save_it_gives_the_same_numbers(read, variant):
    dataset = read(VARIANTS[variant])
    assert dataset.X.tolist() == X.tolist()
    assert dataset.y.tolist() == Y.tolist()
    assert dataset.categorical.tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("variant", "note"),
    [
        ("no header", "no header row"),
        ("title", "Skipped 1 row above"),
        ("totals", "2 rows below the data, from “Total"),
        ("Windows", "not Unicode"),
        ("trailing separator", "1 empty column"),
        ("two files joined", "repeat of the header"),
        ("label spellings", "were merged: “churn”"),
        ("decimal comma", "decimal comma"),
        ("pandas index", "identifier"),
    ],
)
def test_nothing_is_dropped_or_recoded_silently(read, variant, note):
    assert note in " ".join(read(VARIANTS[variant]).notes)


@pytest.mark.parametrize("variant", ["byte-order mark", "Windows", "UTF-16", "padded", "units", "groups"])
def test_names_come_from_the_header(read, variant):
    assert read(VARIANTS[variant]).columns == ("age", "city", "income")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accented_names_can_be_chosen(read, encoding):
    text = CLEAN.replace("churn", "résilié").replace("yes", "confirmé")
    assert read(text.encode(encoding), target="résilié", positive="confirmé").y.tolist() == Y.tolist()


@pytest.mark.parametrize("gap", ["", " ", "?", " ?", "NA", "n/a", "#DIV/0!", "-", "inf", "about 12"])
@pytest.mark.parametrize("header", [[HEADER], []])
def test_a_gap_among_numbers_is_missing_even_in_the_first_row(read, gap, header):
    dataset = read(written([*header, [gap, *ROWS[0][1:]], *ROWS[1:]]))
    assert np.isnan(dataset.X[0, 0])
    assert dataset.X[1:].tolist() == X[1:].tolist()
    assert "bin of their own" in " ".join(dataset.notes)


def test_a_few_numbers_and_a_word_are_categories(read_column):
    dataset = read_column(["0", "1", "2", "3+", "None"] * 6)
    assert dataset.X[:5, 0].tolist() == [0, 1, 2, 3, 4]
    assert dataset.categorical[0]


def test_other_columns_settle_what_a_point_means(read):
    rows = "1.234;0,5;a\n987;1,5;b\n12.000;2,25;a\n5;0,5;b\n"
    assert read("x;z;y\n" + rows).X[:, 0].tolist() == [1234, 987, 12000, 5]
    assert read("x;z;y\n" + rows.replace(",", ".")).X[:, 0].tolist() == [1.234, 987, 12, 5]


def test_an_unclear_mark_is_reported(read_column):
    assert "Taken to have the decimal mark “.”" in " ".join(read_column(["1,234", "987"] * 3, ";").notes)


@pytest.mark.parametrize(
    "layout",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%m/%d/%y", "%Y/%m/%d"],
)
def test_dates_are_read_as_days(read_column, layout):
    dates = np.datetime64("2024-01-01") + 9 * np.arange(30)
    dataset = read_column([date.strftime(layout) for date in dates.tolist()])
    assert dataset.X[:, 0].tolist() == (45292 + 9 * np.arange(30)).tolist()


def test_ambiguous_dates_are_left_out_until_asked_for(read_column):
    cells = ["01/02/2024", "03/01/2024"] * 3
    assert read_column(cells).columns == ("other",)
    assert "day first or month first" in " ".join(read_column(cells).notes)
    assert read_column(cells, keep="x").X[:2, 0].tolist() == [45323, 45294]


def test_quoted_line_breaks_and_inch_marks_stay_in_their_cells(read):
    dataset = read('x,z,y\n"one\ntwo",1,a\n5" nail,2,b\n"one\ntwo",3,a\n5" nail,5,b\n')
    assert dataset.X.tolist() == [[1, 1], [0, 2], [1, 3], [0, 5]]


def test_a_short_row_is_reported(read):
    dataset = read(written([HEADER, *ROWS[:9], ROWS[9][:3], *ROWS[10:]]))
    assert len(dataset.y) == 39
    assert "line 11" in " ".join(dataset.notes)


def test_arff(read):
    dataset = read(
        "% A comment\n@RELATION r\n@attribute 'the size' numeric\n@attribute grade {1,2,10}\n"
        "@attribute note string\n@attribute class {no,yes}\n@DATA\n"
        "1.5,10,'a, b',yes\n% another\n?,2,'it\\'s',no\n2,1,?,no\n4, 1, 'a, b', yes\n"
    )
    np.testing.assert_array_equal(dataset.X, [[1.5, 2, 0], [np.nan, 1, 1], [2, 0, np.nan], [4, 0, 0]])
    assert dataset.columns == ("the size", "grade", "note")
    assert dataset.categorical.tolist() == [False, True, True]


PROBLEMS = {
    "empty": b"",
    "no rows": " \n,,,\n",
    "only a header": "age,city,churn\n",
    "binary": np.random.default_rng(0).bytes(5000),
    "compressed": b"7z\xbc\xaf" + bytes(50),
    "damaged": b"\x1f\x8b\x08" + bytes(50),
    "This is a picture, not": '<?xml version="1.0"?>\n<svg width="9"><path d="M0,0"/></svg>',
    "“relational”": "@relation r\n@attribute a relational\n@attribute b numeric\n@data\n'1',2\n",
    "JSON": '[{"a": 1, "b": 2},\n{"a": 1, "b": 2}]',
    "only one column": "x\n1\n2\n1\n2\n",
    "Line 7 has 5 cells": written([HEADER, *ROWS[:5], [*ROWS[5], "extra"], *ROWS[6:]]),
    "Line 7 opens a quote": written([HEADER, *ROWS[:5]]) + '1,"Bern,2,no\n' + written(ROWS),
    "Line 42 opens a quote": CLEAN + '1,Bern,2,"no\n' + written(ROWS),
    "sparse": "@relation r\n@attribute a numeric\n@attribute b numeric\n@data\n{0 1}\n",
}


@pytest.mark.parametrize("cause", PROBLEMS)
def test_a_bad_file_gets_its_cause(read, cause):
    with pytest.raises(InputError, match=cause):
        read(PROBLEMS[cause])


@pytest.mark.parametrize("variant", ["clean", "spaces", "apostrophes"])
@pytest.mark.parametrize(
    ("limit", "largest", "noun"),
    [("MAX_ROWS", 40, "rows"), ("MAX_COLUMNS", 4, "columns"), ("MAX_CELLS", 160, "cells")],
)
def test_limits_are_exact(read, monkeypatch, variant, limit, largest, noun):
    monkeypatch.setattr(limits, limit, largest)
    assert len(read(VARIANTS[variant]).y) == 40
    monkeypatch.setattr(limits, limit, largest - 1)
    with pytest.raises(InputError, match=f"limit of {largest - 1} {noun}"):
        read(VARIANTS[variant])


def test_an_oversize_file_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        read(CLEAN)


def test_paths_that_are_no_file(tmp_path):
    with pytest.raises(InputError, match="no file"):
        load(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="folder"):
        load(tmp_path)


def test_a_column_may_mix_date_layouts(read_column):
    dataset = read_column(["2024-03-01", "25/03/2024", "2024-03-02 12:00", "04/03/2024"] * 2)
    assert dataset.X[:4, 0].tolist() == [45352, 45376, 45353.5, 45355]


@pytest.mark.parametrize("first", ["5.1,3.5,rare", "1,2,3", "4,1,a"])
def test_an_unusual_first_row_is_still_data(read, first):
    rows = "".join(f"{n % 9}.5,{n % 4},{'a3'[n % 2]}\n" for n in range(30))
    assert len(read(f"{first}\n{rows}", positive="a").y) == 31


def test_a_separator_inside_every_cell_does_not_split_it(read):
    dataset = read("tags,size,y\n" + "".join(f"a;b;c{n % 3},{n % 7},{n % 2}\n" for n in range(30)))
    assert dataset.columns == ("tags", "size")


def test_accents_that_first_come_late_in_a_file(read):
    text = "x,y\n" + f"{'1' * 50},no\n" * 40_000 + "2,fermé\n3,fermé\n"
    assert read(text).classes == ("no", "fermé")


def test_a_stray_byte_late_in_utf8_changes_no_number(read):
    text = ("x,y\n" + f"{'é' * 50},no\n" * 20_000).encode() + b"\xe9,yes\na,yes\n"
    assert read(text).y.sum() == 2


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_read_in_many_chunks_gives_the_same_numbers(read, monkeypatch, variant):
    monkeypatch.setattr(delimited, "_chunk_rows", lambda width: 7)
    assert read(VARIANTS[variant]).X.tolist() == X.tolist()


def test_a_long_column_of_names_is_left_out_and_can_be_put_back(read):
    order = np.random.default_rng(0).permutation(60_000)
    text = "name,pair,y\n" + "".join(f"N{n:05},P{n // 3},{n % 2}\n" for n in order)
    assert read(text).columns == ("pair",)
    assert read(text, keep="name").X[:, 0].tolist() == order.tolist()
    with pytest.raises(InputError, match="60,000 different values"):
        read(text, target="name")


@pytest.mark.parametrize("row", range(1, 16))
def test_a_long_row_is_refused_wherever_a_chunk_begins(read, monkeypatch, row):
    monkeypatch.setattr(delimited, "_chunk_rows", lambda width: 7)
    with pytest.raises(InputError, match=f"Line {row + 2} has 5 cells"):
        read(written([HEADER, *ROWS[:row], [*ROWS[row], "extra"], *ROWS[row + 1 :]]))


def test_a_word_far_down_a_column_of_numbers(read_column):
    dataset = read_column([*map(str, np.arange(300) % 50), "about 12", "7"])
    np.testing.assert_array_equal(dataset.X[-3:, 0], [49, np.nan, 7])


def test_comments_are_skipped_above_the_header_and_among_the_rows(read):
    text = "# Three sites, spring, summer, autumn\n" + written([HEADER, *ROWS[:9], ["# paused"], *ROWS[9:]])
    assert (read(text).columns, read(text).X.tolist()) == (("age", "city", "income"), X.tolist())


def test_two_spaces_are_a_blank_cell_where_single_spaces_part_the_rest(read):
    dataset = read(written([HEADER, *ROWS[:5], [*ROWS[5][:2], "", ROWS[5][3]], *ROWS[6:]], delimiter=" "))
    assert np.flatnonzero(np.isnan(dataset.X[:, 2])).tolist() == [5]


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["AA", "Aa", "aa"] * 9, ("AA", "Aa", "aa")),
        (["AA"] * 97 + ["Aa"] * 3, ("AA", "Aa")),
        (["mW", "MW"] * 9, ("MW", "mW")),
        (["AABB", "AaBb", "aabb"] * 9, ("AABB", "AaBb", "aabb")),
        (["yes", "yes", "Yes ", "YES", "no"] * 4, ("no", "yes")),
        (["Y", "Y", "y", "N"] * 4, ("N", "Y")),
        (["male", "male", "Male", "female"] * 4, ("female", "male")),
        (["London"] * 30 + ["LOndon", "Leeds"], ("Leeds", "London")),
        ([">50K", ">50K", ">50K.", "<=50K"] * 4, ("<=50K", ">50K")),
    ],
)
def test_spellings_are_merged_only_where_they_are_plainly_one_word(read_column, cells, names):
    dataset = read_column(cells)
    assert dataset.categories["x"] == names
    assert ("were merged" if len(names) < len(set(cells)) else "kept apart") in " ".join(dataset.notes)


def test_points_among_numbers_of_three_digits_mark_thousands(read_column):
    cells = ["2.878", "572", "1.200"] * 3
    assert read_column(cells, ";").X[:3, 0].tolist() == [2878, 572, 1200]
    assert read_column(cells, ";", decimal=".").X[:3, 0].tolist() == [2.878, 572, 1.2]
    assert read_column(cells, ",").X[:3, 0].tolist() == [2.878, 572, 1.2]


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman", "utf-16"])
def test_no_number_depends_on_the_encoding(read, encoding):
    text = written(incomes(lambda x: f"€{x:,}")).replace("São", "Sao").replace("ü", "u")
    assert read(text.encode(encoding)).X.tolist() == X.tolist()


@pytest.mark.parametrize("layout", ["%m/%d/%y %H:%M", "%m/%d/%y %I:%M %p", "%d.%m.%y %H:%M:%S"])
def test_short_dates_with_times(read_column, layout):
    moments = np.datetime64("2024-01-01T06:00") + np.timedelta64(9, "D") * np.arange(30)
    dataset = read_column([moment.strftime(layout) for moment in moments.tolist()])
    assert dataset.X[:, 0].tolist() == (45292.25 + 9 * np.arange(30)).tolist()


def test_times_with_fractions(read_column):
    dataset = read_column([f"10:00:{n:02}.{n % 4 * 25:02}" for n in range(30)])
    seconds = (dataset.X[:, 0] - dataset.X[0, 0]) * 86_400
    np.testing.assert_allclose(seconds, [n + n % 4 / 4 for n in range(30)], atol=1e-4)


def test_na_is_a_class_when_asked_for_or_one_of_two(read):
    def regions(*names):
        return written([["x", "region"], *([n % 7, names[n % len(names)]] for n in range(30))])

    assert read(regions("EU", "NA")).classes == ("EU", "NA")
    assert read(regions("EU", "NA", "AS"), positive="NA").y.tolist() == [0, 1, 0] * 10
    assert read(regions("EU", "NA", "AS"), missing="?").classes == ("AS", "EU", "NA")
    assert "10 rows with no label. If “NA” is a class" in " ".join(read(regions("EU", "NA", "AS")).notes)


def test_the_option_header(read):
    rare_first = "oak,tall,dry\n" + "elm,low,wet\nash,low,damp\nelm,mid,damp\n" * 9
    assert "Line 1 names the columns. The option header" in " ".join(read(rare_first).notes)
    assert len(read(rare_first, header=0, positive="wet").y) == 28
    assert read("a,b,c,d\n" * 300 + CLEAN, header=301).columns == ("age", "city", "income")
    assert read(written([["1", "2", "4", "3"], *ROWS]), header=1).columns == ("1", "2", "4")
    with pytest.raises(InputError, match="line 99, which is blank or not there"):
        read(CLEAN, header=99)


def test_the_options_separator_and_encoding(read):
    text = written(delimiter="~").replace("Bern", "Brno–Židenice").replace("ã", "a").encode("cp1250")
    with pytest.raises(InputError, match="option separator"):
        read(text)
    dataset = read(text, separator="~", encoding="cp1250")
    assert (dataset.X.tolist(), dataset.categories["city"][0]) == (X.tolist(), "Brno–Židenice")


def test_the_options_missing_number_and_category(read_column):
    assert np.isnan(read_column(["1", "-999", "2.5", "-999.0"], missing="-999").X[:, 0]).tolist() == [
        0,
        1,
        0,
        1,
    ]
    assert read_column(["NA", "EU", "unknown"] * 2, missing="Unknown").categories["x"] == ("EU", "NA")
    np.testing.assert_array_equal(read_column(["0", "2", "3+"] * 2, number="x").X[:3, 0], [0, 2, np.nan])
    assert read_column(["10", "01", "1", "2"] * 2, category=1).categories["x"] == ("01", "1", "2", "10")
    assert read_column(["yes", "Yes", "no"] * 2, category="X").categories["x"] == ("no", "Yes", "yes")
    with pytest.raises(InputError, match="both a number and a category"):
        read_column(["1", "2"] * 2, number="x", category="x")


def test_arff_follows_its_own_rules(read):
    dataset = read(
        "@relation r\n@attribute 'Ann\\'s word' {hid,hId,NA,'5%',\"it's\"}\n"
        '@attribute seen date "dd/MM/yyyy HH:mm"\n@attribute class {null,alt}\n@data\n'
        "hid,'01/02/2024 12:00',null % checked, twice\n"
        'hId,"02/02/2024 00:00",alt, {2.5}\n'
        "NA,?,null\n'5%','03/02/2024 06:00',alt\n\"it's\",?,alt\n'it\\'s',?,null\n",
        keep=1,
    )
    assert dataset.categories == {"Ann's word": ("5%", "hId", "hid", "it's", "NA")}
    np.testing.assert_array_equal(dataset.X[:4, 1], [45323.5, 45324, np.nan, 45325.25])
    assert sorted(dataset.classes) == ["alt", "null"]
    assert "weights, which are not used" in " ".join(dataset.notes)


def test_orange_declares_types_and_roles(read):
    rows = "".join(f"{'ab'[n % 2]}\t{n % 3}\t{n % 5}.5\tnote {n % 4}\n" for n in range(20))
    dataset = read("saved\tdeck\tfare\tnote\na b\td\tcontinuous\ts\nclass\t\t\tmeta\n" + rows)
    assert (dataset.target, dataset.columns, len(dataset.y)) == ("saved", ("deck", "fare"), 20)
    assert dataset.categorical.tolist() == [True, False]


def test_utf8_that_is_cut_within_a_character_or_wrongly_chosen(read):
    assert read((CLEAN + "1,Bern,2,ß").encode()[:-1]).y.tolist() == Y.tolist()
    assert read(CLEAN.encode("cp1252"), encoding="utf-8").X.tolist() == X.tolist()


def test_a_chunk_of_digits_among_words_keeps_its_spelling(read_column, monkeypatch):
    monkeypatch.setattr(delimited, "_chunk_rows", lambda width: 4)
    assert read_column(["a", "b"] * 2 + ["01", "1"] * 4 + [""] * 4).categories["x"] == ("01", "1", "a", "b")


@pytest.mark.parametrize(
    "row", ["a|b,{x},{z},{y}", "Smith, J;{x};{z};{y}", "1,5;{x},5;{z},5;{y},0", "a, b\t{x}\t{z}\t{y}"]
)
def test_the_separator_of_a_file_with_two_marks_and_no_header(read, row):
    text = "".join(row.format(x=n % 7, z=n % 3, y=n % 2) + "\n" for n in range(30))
    assert read(text).shape == (30, 3)


def test_an_option_that_does_not_apply_is_named(read):
    assert "The option sheet has no meaning" in " ".join(read(CLEAN, sheet="Data").notes)


@pytest.mark.parametrize("length", [15, 16, 17, 300])
def test_a_late_cell_that_is_longer_than_the_first_is_read_whole(read_column, length):
    late = ["é" * (length // 2) + "z" * (length % 2) + end for end in ("", "a", "b")]
    names = read_column([*(f"N{n:03}" for n in range(300)), *late], keep="x").categories["x"]
    assert (len(names), list(names[-3:])) == (303, late)


def test_padding_that_first_comes_late_in_a_file(read):
    text = "x,city,y\n" + "".join(f"{n % 50},Bern,{n % 2}\n" for n in range(12_000))
    for late in ("  ?,  Bern ,1\n", '?, "Bern",1\n'):
        dataset = read(text + late)
        assert dataset.categories == {"city": ("Bern",)}
        assert np.isnan(dataset.X[:, 0]).tolist() == [False] * 12_000 + [True]


def test_a_stray_byte_in_a_column_of_names(read):
    text = "name,x,y\n" + "".join(f"Zoé{n},{n % 7},{n % 2}\n" for n in range(300))
    dataset = read(text.encode() + b"Ren\xe9e,1,1\n", encoding="utf-8", keep="name")
    assert (dataset.shape, dataset.categories["name"][0]) == ((301, 2), "Ren\ufffde")


def test_blank_rows_are_not_rows_without_a_label(read):
    assert read(VARIANTS["blank rows"]).notes == read(CLEAN).notes


@pytest.mark.filterwarnings("ignore::pandas.errors.DtypeWarning")
def test_cells_that_change_kind_between_pandas_own_blocks(read):
    first, later = ["7,a,,1,", "8,b,,0,"], ["True,01,c,1,", "False,1,d,0,"]
    rows = [row + "0," * 1020 + "1" for row in first * 512 + later * 512]  # a block has 512 rows this wide
    dataset = read("\n".join(rows), header=0, target=4)
    assert list(dataset.categories.values()) == [
        ("7", "8", "False", "True"),
        ("01", "1", "a", "b"),
        ("c", "d"),
    ]


@pytest.mark.parametrize("shift", ["", "x"])
def test_utf8_whose_head_ends_within_a_character(read, shift):
    text = f"x{shift},z,y\n" + f"{'é' * 5000},1,no\n{'é' * 5000},2,sí\n" * 110
    assert read(text).classes == ("no", "sí")
