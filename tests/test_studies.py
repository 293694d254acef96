"""Sweeps of two settings: the table, the heat map, the evidence and their printed figures."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import stats

from lmc_dash import InputError, Settings, compare, run, sweep
from lmc_dash.experiment.comparison import Comparison, labels
from lmc_dash.experiment.evidence import rank_correlation
from lmc_dash.experiment.grid import SWEEPS, Grid
from lmc_dash.exports import printable
from lmc_dash.figures.captions import caption
from lmc_dash.figures.comparison import Look, comparison_picture
from lmc_dash.figures.printing import draw
from lmc_dash.settings import SPECS

SMALL = Settings(runs=5, rounds=15, held_out=True)
DEPTHS, NOISES = [1, 2, 3, 6], [0, 0.2]


@pytest.fixture(scope="module")
def study():
    return sweep("heart", {"depth": DEPTHS, "label_noise": NOISES}, settings=SMALL, cache=False)


def test_a_row_of_the_table_is_its_experiment(study):
    row = study.to_frame().set_index(["depth", "label_noise"]).loc[2, 0.2]
    alone = run("heart", replace(SMALL, depth=2, label_noise=0.2))
    whole, last = alone.to_dict(), alone.to_frame(per_run=True).query("round == 15")
    low, high = stats.ttest_1samp(last["test_error"], 0).confidence_interval()
    x, y = last["ifx"].mean(), last["ify"].mean()
    assert [row["final_test_error"], row["final_test_error_ci95"]] == pytest.approx(
        [(low + high) / 2, (high - low) / 2]
    )
    assert [row["x"], row["y"]] == pytest.approx([x, y])
    assert row["distance"] == pytest.approx(np.hypot(x - whole["lmc"]["x"], y - whole["lmc"]["y"]))
    assert row["expressed"] == whole["held_out"]["expressed"][-1]
    assert (row["runs"], row["dataset"]) == (5, "heart")
    assert set(SPECS) <= set(study.to_frame())


def test_a_cell_of_the_heat_map_is_its_experiment(study):
    figure, table = study.figure(measure="distance"), study.to_frame()
    expected = table.pivot(index="label_noise", columns="depth", values="distance")
    assert np.array_equal(figure.data[0].z, expected)
    assert list(figure.layout.xaxis.ticktext) == ["1", "2", "3", "6"]
    assert study.labels[figure.data[0].customdata[1][2][0]] == "depth 3, label noise 0.2"


def test_data_sets_name_either_axis():
    for over in (
        {"dataset": ["heart", "sonar"], "depth": [1, 2, 3]},
        {"depth": [1, 2, 3], "dataset": ["heart", "sonar"]},
    ):
        layout = sweep(over=over, settings=SMALL).figure().layout
        assert {layout.xaxis.ticktext, layout.yaxis.ticktext} == {("heart", "sonar"), ("1", "2", "3")}


def test_correlations_never_pool_noise_levels_or_data_sets(study):
    both = sweep(over={"dataset": ["heart", "sonar"], "depth": DEPTHS}, settings=SMALL)
    for swept in (study, both):
        table, found = swept.to_frame(), swept.correlations()
        assert len(found) == 4
        for each in found.itertuples():
            group = table.query("dataset == @each.dataset and label_noise == @each.label_noise")
            expected = stats.spearmanr(group[each.predictor].round(10), group["final_test_error"].round(10))
            assert (each.experiments, each.correlation) == (4, pytest.approx(expected.statistic))
    titles = [note.text for note in study.figure(plot="evidence").layout.annotations if "ρ =" in note.text]
    assert [title.partition(":")[0] for title in titles[:2]] == ["noise 0", "noise 0.2"]


@pytest.mark.parametrize("seed", range(10))
def test_rank_correlation_is_spearmans_with_ties(seed):
    first, second = np.random.default_rng(seed).integers(0, 4, (2, 12)).astype(float)
    blurred = first + np.random.default_rng(seed).normal(0, 1e-15, 12)
    assert rank_correlation(blurred, second) == pytest.approx(stats.spearmanr(first, second).statistic)
    assert rank_correlation(first[:2], second[:2]) is None
    assert rank_correlation(np.zeros(12), second) is None


def test_every_setting_that_changes_the_numbers_can_be_swept():
    assert set(SWEEPS) == {*SPECS, "dataset"} - {"held_out"}
    assert len(Grid.read({"seed": range(20), "depth": range(1, 11)}, Settings()).cells) == 200
    with pytest.raises(InputError, match="up to 200"):
        Grid.read({"seed": range(21), "depth": range(1, 11)}, Settings())


def test_an_unfinished_study_says_which_cells_lack_runs(study):
    partial = run("heart", replace(SMALL, depth=1, label_noise=0.2, runs=2))
    results = [study.results[0], partial, *[None] * 6]
    drawn = comparison_picture(Comparison(study.labels, results, study.grid), Look(), [5] * 8)
    shapes = [[re.sub(r"[\d.]+", "n", cell) for cell in line] for line in drawn["plane"]["data"][0]["text"]]
    assert shapes == [["n%", "", "", ""], ["(n%)", "", "", ""]]


def test_different_stars_get_planes_of_their_own():
    swept = sweep(over="dataset", values=["heart", "sonar", "survival"], settings=SMALL)
    figure = swept.figure()
    stars = {each.xaxis: each.x[0] for each in figure.data if each.marker.symbol == "star"}
    assert stars == pytest.approx(
        {
            axis: result.to_dict()["lmc"]["x"]
            for axis, result in zip(["x", "x2", "x3"], swept.results, strict=True)
        },
        abs=1e-5,
    )


@pytest.mark.parametrize("look", [{"plot": "plane"}, {"plot": "plane", "show": "runs"}, {"plot": "evidence"}])
def test_a_printed_figure_explains_every_symbol_and_keeps_its_words_on_the_sheet(study, look):
    figure = printable(comparison_picture(study, Look(**look)))
    sheet = draw(figure)
    legend = sheet.axes[0].get_legend()
    markers = {line.get_marker() for plot in sheet.axes[1:] for line in plot.lines} - {"None"}
    assert markers
    assert markers <= {handle.get_marker() for handle in legend.legend_handles}
    box = sheet.get_tightbbox()
    assert min(box.x0, box.y0, sheet.get_figwidth() - box.x1, sheet.get_figheight() - box.y1) >= 0


def test_print_draws_the_numbers_of_the_figure(tmp_path):
    result = run("heart", SMALL)
    lines = draw(result.figure().to_dict()).axes[1].lines
    assert any(
        np.allclose(line.get_xdata(), result.to_frame()["ifx"], atol=1e-5)
        for line in lines
        if len(line.get_xdata()) == 15
    )
    for name in ("a.pdf", "a.png"):
        result.save(tmp_path / name, show="grid")
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert Image.open(tmp_path / "a.png").width == 2700


def test_with_few_runs_each_mean_still_begins_its_own_row():
    both = compare({name: run(name, Settings(runs=n, rounds=3)) for name, n in (("heart", 2), ("sonar", 3))})
    layout = both.figure(show="grid").layout
    means = [note.xref.split()[0] for note in layout.annotations if note.text.endswith(": mean")]
    assert [layout[name.replace("x", "xaxis")].domain[0] for name in means] == [0, 0]


def test_labels_tell_readings_of_one_table_apart():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (40, 4)), columns=list("abcd"))
    one = Settings(runs=1, rounds=2)
    readings = [{"target": "a"}, {"target": "b"}, {"target": "b", "drop": "c"}]
    results = [*(run(frame, one, **each) for each in readings), run("heart", one)]
    assert labels([each.experiment for each in results]) == [
        "data frame, target a",
        "data frame, target b",
        "data frame, target b, without c",
        "heart",
    ]
    with pytest.raises(InputError, match="takes a sweep"):
        compare({"a": results[0]}).figure(plot="heatmap")


def test_an_experiment_that_a_grid_repeats_counts_once():
    over = {"learner": ["boosting", "forest"], "learning_rate": [0.1, 0.3, 1]}
    assert set(sweep("heart", over, settings=SMALL).correlations()["experiments"]) == {4}


def test_a_caption_gives_no_experiment_anothers_settings():
    always, _, of_some = caption(sweep("heart", "learner", ["boosting", "forest"], SMALL).results).partition(
        "Where they apply"
    )
    assert "learning rate 1" in of_some and "learning rate" not in always and "runs 5" in always


@pytest.mark.parametrize("names", [["iris", "heart"], ["iris", "heart", "sonar"]])
def test_a_caption_names_every_target(names):
    words = caption(sweep(over="dataset", values=names, settings=SMALL).results)
    assert "“species”" in words and "“class”" in words
