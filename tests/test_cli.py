import json
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from lmc_dash import Settings, run
from lmc_dash.cli import main
from lmc_dash.figures.captions import command, python_lines

QUICK = ["--runs", "4", "--rounds", "15"]


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{i * 7 % 31};{'=yes' if i * 7 % 31 > 12 else '<b>no'};{i % 5},5;{i % 3}" for i in range(60)]
    Path("=my table.csv").write_text("\n".join(["size;Did it;weight;-odd", *rows]))
    return "=my table.csv"


def test_json_is_the_python_result(capsys):
    main(["run", "heart", "--depth", "3", *QUICK, "--json", "--jobs", "1", "--no-cache"])
    printed = capsys.readouterr()
    assert json.loads(printed.out) == run("heart", Settings(depth=3, runs=4, rounds=15)).to_dict()
    assert printed.err == ""


def test_the_summary_gives_marks_and_verdicts(capsys):
    main(["run", "survival", *QUICK])
    out = capsys.readouterr().out
    assert all(words in out for words in ("Noisy data", "not reached", "Greatest margin is LMC       fails"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run credit --depth 13", "depth must be a whole number from 1 to 12"),
        ("run credit --jobs 0", "jobs must be"),
        ("run credit --colour red", "--colour"),
        ("run credt", "credit"),
        ("run credit --output out.doc", ".html, .csv, .json, .pdf"),
        ("run credit --output nowhere/out.csv", "no folder"),
        ("sweep --over colour", "A sweep goes over"),
        ("sweep --over depth --over depth", "a different setting"),
        ("sweep --over depth --over bins --over seed", "one or two settings"),
        ("sweep --over depth --measure expressed", "held_out"),
        ("sweep --over depth --values 1,99", "depth must be"),
        ("sweep --over depth --learner forest", "forest ignores depth"),
        ("worker", "--broker"),
        ("", "COMMAND"),
    ],
)
def test_bad_input_gives_status_2_and_one_message(words, cause, capsys):
    with pytest.raises(SystemExit) as stopped:
        main(words.split())
    printed = capsys.readouterr()
    assert (stopped.value.code, printed.out, printed.err.count("\n")) == (2, "", 1)
    assert cause in printed.err


def test_output_goes_by_extension(table, capsys):
    for name in ("out.json", "out.CSV", "out.html"):
        main(["run", table, "--target", "2", "--positive", "<b>no", *QUICK, "--output", name])
    whole = json.loads(Path("out.json").read_text())
    assert pd.read_csv("out.CSV")["ify"].tolist() == pytest.approx(whole["mean"]["ify"], abs=1e-15)
    page = Path("out.html").read_text("utf-8")
    assert "&lt;b&gt;no" in page
    assert "<b>no" not in page


def test_each_list_of_values_belongs_to_the_setting_before_it(capsys):
    words = "sweep heart --over loss --over label-noise --values 0 0.2 --json"
    main([*words.split(), *QUICK])
    table = json.loads(capsys.readouterr().out)["table"]
    cells = [(row["loss"], row["label_noise"]) for row in table]
    assert cells == [("exponential", 0), ("exponential", 0.2), ("log", 0), ("log", 0.2)]


def test_every_output_names_the_target(table, capsys):
    for command_words in (["run", table], ["sweep", table, "--over", "depth", "--values", "1", "2"]):
        for name in ("out.json", "out.csv", "out.html", "out.svg"):
            main([*command_words, "--target", "2", *QUICK, "--output", name])
            assert "Did it" in Path(name).read_text("utf-8"), name
            assert "Did it" in capsys.readouterr().out


def test_a_failed_write_leaves_the_old_file_and_nothing_else(table, monkeypatch, capsys):
    def full(_):
        raise OSError(28, "No space left on device")

    Path("out.csv").write_text("old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(SystemExit):
        main(["run", "heart", *QUICK, "--no-cache", "--output", "out.csv"])
    assert "No space left" in capsys.readouterr().err
    assert Path("out.csv").read_text() == "old"
    assert {path.name for path in Path().iterdir()} == {"out.csv", table}


def test_output_never_overwrites_the_data(table):
    before = Path(table).read_text()
    with pytest.raises(SystemExit):
        main(["run", table, "--target", "2", "--output", f"./{table}"])
    assert Path(table).read_text() == before


def test_a_name_in_a_sweeps_table_is_no_formula(table, capsys):
    Path("plain.csv").write_text(Path(table).read_text())
    main(
        [
            "sweep",
            "--over",
            "dataset",
            "--values",
            table,
            "plain.csv",
            "--target",
            "2",
            *QUICK,
            "-o",
            "out.csv",
        ]
    )
    assert pd.read_csv("out.csv")["experiment"].tolist() == ["'=my table.csv", "plain.csv"]


def test_the_lines_to_reproduce_do_reproduce(table, capsys):
    settings = Settings(runs=3, rounds=9, learning_rate=0.3, scale="window")
    result = run(table, settings, target="Did it", positive="<b>no", drop=["-odd"])
    main(shlex.split(command(result.experiment))[1:])
    assert json.loads(capsys.readouterr().out) == result.to_dict()
    names = {}
    exec(python_lines([result.experiment]), names)
    assert names["result"].to_dict() == result.to_dict()


def test_a_home_that_cannot_be_written_is_explained(private_home, capsys):
    private_home.touch()  # a file in a folder's place stops even root
    with pytest.raises(SystemExit):
        main(["serve"])
    assert "Set LMC_HOME" in capsys.readouterr().err
    main(["run", "heart", *QUICK])
    assert "Boosting reaches LMC" in capsys.readouterr().out


def test_a_flag_that_the_learner_ignores_gets_a_note(capsys):
    main(["run", "heart", "--learner", "forest", "--learning-rate", "0.1", *QUICK])
    assert capsys.readouterr().err == "note: --learning-rate has no effect on forest.\n"


def test_a_stored_experiment_is_printed_without_the_large_libraries():
    words = [sys.executable, "-X", "importtime", "-m", "lmc_dash", "run", "heart", *QUICK]
    main(words[5:])
    imported = subprocess.run(words, capture_output=True, text=True, check=True).stderr.split()
    assert "numpy" in imported
    assert not {"scipy", "numba", "pandas", "sklearn", "dash", "plotly", "matplotlib"} & set(imported)
