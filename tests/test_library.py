import json
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from threading import Event

import numpy as np
import pandas as pd
import pytest
import scipy.io

from lmc_dash.data import limits, memory, sources
from lmc_dash.data.choices import Choices
from lmc_dash.data.library import Library
from lmc_dash.data.reading import isolation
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
        isolation,
        "read_file",
        lambda path, title, choices: titles.append(title) or read_file(path, title, choices),
    )
    return titles


def test_the_menu_lists_a_folder_s_tables_under_distinct_names(folder):
    for title in ("week_1.csv", "README.md", ".hidden.csv", "~$open.xlsx"):
        (folder / title).write_text(CSV)
    library = Library(folder)
    real, synthetic, files = library.menu(None).values()
    assert (real[0][0], len(real), len(synthetic)) == ("credit", 17, 7)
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

    def slowly(*arguments):
        started.set()
        assert may_finish.wait(30)
        return read_file(*arguments)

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
    monkeypatch.setattr(memory, "MAX_BYTES", 9000)
    (folder / "other.csv").write_text(CSV)
    library = Library(folder)
    for name in (NAME, "file-other-csv", NAME):
        library.load(name)
    assert parses == ["Week 1.csv", "other.csv", "Week 1.csv"]


def test_a_bundled_set_has_a_preview_too():
    shown = json.loads(json.dumps(asdict(Library().preview("survival"))))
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


@pytest.mark.parametrize(
    ("child", "message", "logged"),
    [
        ("import os; os._exit(9)", "Try again", "code 9"),
        ("1 / 0", "a fault of this program", "ZeroDivisionError"),
    ],
)
def test_a_reader_that_dies_is_logged_and_tried_again(mat, monkeypatch, caplog, child, message, logged):
    library = Library(mat.parent)
    with monkeypatch.context() as patch, pytest.raises(InputError, match=message):
        patch.setattr(isolation, "_CHILD", child)
        library.load("file-a-mat")
    assert logged in caplog.text
    assert library.load("file-a-mat").shape == (4, 2)


def test_running_out_of_memory_is_a_message_and_is_not_remembered(folder, monkeypatch):
    library = Library(folder)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="not enough memory"):
        patch.setattr(isolation, "read_file", lambda *_: np.empty(2**58))
        library.load(NAME)
    assert library.load(NAME).shape == (4, 1)


def test_a_refusal_is_remembered(folder, parses):
    (folder / "Week 1.csv").write_text("x\n1\n2\n")
    library = Library(folder)
    assert library.preview(NAME).problem == library.preview(NAME).problem
    assert parses == ["Week 1.csv"]


@pytest.fixture
def wide(folder):
    """Two labels, of which one has gaps."""
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 4)), columns=list("abcd"))
    frame.assign(gappy=[0, 1, None] * 1000, y=[0, 1] * 1500).to_csv(folder / "wide.csv", index=False)
    return "file-wide-csv"


@pytest.mark.parametrize("target", ["y", "gappy"])
def test_data_sets_that_differ_by_a_dropped_column_share_the_others(folder, wide, parses, target):
    library = Library(folder)
    first, second = (library.load(wide, Choices(target, drop=drop)) for drop in "ab")
    assert first.values[1] is second.values[1]
    assert first.fingerprint != second.fingerprint
    assert parses == ["wide.csv"]


def test_an_idle_table_is_given_back_once_no_job_holds_it(folder, wide, parses, monkeypatch):
    monkeypatch.setattr(memory, "IDLE_BYTES", 0)
    monkeypatch.setattr(memory, "IDLE_SECONDS", 0.05)
    library = Library(folder)

    def wait_until(holds):
        deadline = time.monotonic() + 30
        while not holds():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    held = library.load(wide)
    column = weakref.ref(held.values[0])
    wait_until(lambda: not library.memory._recent)
    assert library.load(wide, Choices(drop="b")).values[0] is column()
    del held
    wait_until(lambda: column() is None and library.memory.used() == 0)
    assert parses == ["wide.csv"]


def test_a_table_is_refused_before_it_is_read_while_jobs_fill_the_memory(folder, wide, parses, monkeypatch):
    monkeypatch.setattr(memory, "SMALL_BYTES", 1000)
    monkeypatch.setattr(memory, "MAX_BYTES", 4 * (folder / "wide.csv").stat().st_size + 50_000)
    library = Library(folder)
    held = library.load(wide)
    with pytest.raises(InputError, match="Try again in a minute"):
        library.load(wide, Choices(missing="x"))
    assert library.load(NAME).shape == (4, 1)
    assert parses == ["wide.csv", "Week 1.csv"]
    del held
    assert library.load(wide, Choices(missing="x")).shape == (3000, 5)


def test_a_preview_shows_each_guess_and_the_cells_as_read(folder):
    rows = "".join(f"1.00{n},5;2024-01-0{n};{'ab'[n % 2]}\n" for n in range(1, 7))
    (folder / "Week 1.csv").write_text("x;day;y\n" + rows.replace("1.002,5", "?"))
    library = Library(folder)
    shown = library.preview(NAME, Choices(header=1))
    guesses = {guess.option: (guess.value, guess.chosen) for guess in shown.guesses}
    assert guesses.pop("missing")[1] is False
    assert guesses == {
        "header": ("1", True),
        "separator": (";", False),
        "decimal": (",", False),
        "encoding": ("utf-8", False),
    }
    x, day, _ = shown.columns
    assert (x.cells[:2], x.read[:2]) == (("1.001,5", "?"), ("1001.5", ""))
    assert (day.kind, day.read[0], shown.targets) == ("date", "2024-01-01", ("y",))

    broken = library.preview(NAME, Choices(separator="|"))
    assert "only one column" in broken.problem
    assert len(broken.guesses) == 5


def test_a_held_frame_is_served_by_its_name_alone():
    frame, library = pd.DataFrame({"x": [1, 2, 4, 8], "z": [0, 0, 1, 1], "y": [0, 1, 0, 1]}), Library()
    name = library.hold(frame, "Mine")
    frame.loc[0, "x"] = 99
    dataset = library.load(name, Choices("z", category="y"))
    assert (dataset.name, dataset.X[:, 0].tolist(), dataset.target) == ("Mine", [1, 2, 4, 8], "z")
    assert library.preview(name).rows == 4
    assert name not in str(library.menu(None))
    assert library.hold("Credit") == "credit"
