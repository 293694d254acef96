import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
import scipy.io

from lmc_dash.data import isolation, limits, sources
from lmc_dash.data import library as module
from lmc_dash.data.choices import Choices
from lmc_dash.data.library import Library
from lmc_dash.errors import InputError

CSV = "x,y\n1,no\n2,yes\n4,no\n8,yes\n"
NAME = "file-week-1-csv"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "Week 1.csv").write_text(CSV)
    return tmp_path / "data"


@pytest.fixture
def parses(monkeypatch):
    titles, read_file = [], isolation.read_file
    monkeypatch.setattr(
        isolation, "read_file", lambda path, title: titles.append(title) or read_file(path, title)
    )
    return titles


def test_the_menu_lists_a_folder_s_tables_under_distinct_names(folder):
    for title in ("week_1.csv", "README.md", ".hidden.csv", "~$open.xlsx"):
        (folder / title).write_text(CSV)
    library = Library(folder)
    real, synthetic, files = library.menu(None).values()
    assert (real[0][0], len(real), len(synthetic)) == ("credit", 14, 6)
    assert sorted(library.load(name).name for name, _ in files) == ["Week 1.csv", "week_1.csv"]


def test_a_name_is_never_a_path(folder, monkeypatch):
    outside = folder.parent / "outside.csv"
    outside.write_text(CSV)
    monkeypatch.chdir(folder)
    for name in (str(outside), "Week 1.csv", "file-../outside.csv", "upload-../../outside.csv", "upload-"):
        for ask in (Library(folder).load, Library(folder).preview):
            with pytest.raises(InputError):
                ask(name)


def test_sixty_askers_share_one_parse_and_bundled_names_do_not_wait(folder, parses, monkeypatch):
    started, may_finish, read_file = Event(), Event(), isolation.read_file

    def slowly(path, title):
        started.set()
        assert may_finish.wait(30)
        return read_file(path, title)

    monkeypatch.setattr(isolation, "read_file", slowly)
    library = Library(folder)
    with ThreadPoolExecutor(60) as pool:
        askers = [pool.submit(library.load, NAME) for _ in range(60)]
        assert started.wait(30)
        assert library.load("Credit").name == "credit"
        may_finish.set()
    assert len({id(asker.result()) for asker in askers}) == 1
    assert library.load(NAME, Choices(positive="no")).classes == ("yes", "no")
    assert parses == ["Week 1.csv"]


def test_a_changed_or_removed_file_is_noticed(folder):
    library = Library(folder)
    assert len(library.load(NAME).y) == 4
    (folder / "Week 1.csv").write_text(CSV + "9,no\n")
    assert len(library.load(NAME).y) == 5
    (folder / "Week 1.csv").unlink()
    with pytest.raises(InputError, match="no file"):
        library.load(NAME)


def test_memory_is_bounded(folder, parses, monkeypatch):
    monkeypatch.setattr(module, "MEMORY_BYTES", 150_000)
    (folder / "other.csv").write_text(CSV)
    library = Library(folder)
    for name in (NAME, "file-other-csv", NAME):
        library.load(name)
    assert parses == ["Week 1.csv", "other.csv", "Week 1.csv"]


def test_a_bundled_set_has_a_preview_too():
    shown = json.loads(json.dumps(Library().preview("survival")))
    assert shown["classes"] == [{"name": "died", "count": 81}, {"name": "survived", "count": 225}]
    assert [column["used"] for column in shown["columns"]] == [True, True, True, False]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="no data folder"):
        Library(tmp_path / "absent")


@pytest.fixture
def mat(folder):
    scipy.io.savemat(folder / "a.mat", {"data": np.arange(8.0).reshape(4, 2), "labels": [0, 1, 0, 1]})
    return folder / "a.mat"


def test_a_packed_file_is_read_in_another_process(mat, parses):
    assert Library(mat.parent).load("file-a-mat").X.ravel().tolist() == list(range(8))
    assert parses == []


def test_a_file_that_crashes_its_reader_is_only_refused(mat):
    damaged = bytearray(mat.read_bytes())
    damaged[damaged.index(b"data") + 4] = 255  # the code for the type of the numbers
    mat.write_bytes(damaged)
    with pytest.raises(InputError, match="damaged"):
        Library(mat.parent).load("file-a-mat")
    with pytest.raises(InputError, match="damaged"):
        sources.load(mat)


def test_a_reader_that_takes_too_much_memory_is_ended(mat, monkeypatch):
    monkeypatch.setattr(limits, "MAX_READING_BYTES", 1000)
    with pytest.raises(InputError, match="of memory"):
        Library(mat.parent).load("file-a-mat")
