"""Sweeps of two settings, on the page."""

import json
import shlex

import pandas as pd
import pytest
from playwright.sync_api import expect

from lmc_dash import Settings, sweep
from lmc_dash.cli import main

GRID = "view=compare&dataset=heart&runs=4&rounds=20&sweep=depth&values=1,2,6"
BOTH = f"{GRID}&sweep2=learning_rate&values2=0.1,1"


def press(tab, plot, across, up, how="click"):
    """At these shares of the plot's axes."""
    box = tab(f"#{plot} .nsewdrag").first.bounding_box()
    place = box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"]
    tab.page.touchscreen.tap(*place) if how == "tap" else tab.page.mouse.click(*place, delay=60)


def test_a_second_setting_gives_pythons_heat_map_and_a_cell_opens_its_experiment(tab, tmp_path, capsys):
    tab.open(GRID).choose("sweep2", "By: learning rate").wait().type("values2", "0.1 1").wait()
    study = sweep(
        "heart", {"depth": [1, 2, 6], "learning_rate": [0.1, 1]}, settings=Settings(runs=4, rounds=20)
    )
    expected = study.to_frame().pivot(index="learning_rate", columns="depth", values="final_test_error")
    assert tab.drawn("z") == expected.to_numpy().tolist()
    expect(tab("#play")).to_be_hidden()
    exported = pd.read_csv(tab.export("csv", tmp_path))
    assert exported["distance"].tolist() == pytest.approx(study.to_frame()["distance"].tolist())

    tab("#export").click()
    tab("#show-code").click()
    main(shlex.split(tab("#code-command").inner_text())[1:])
    exec(tab("#code-python").inner_text(), names := {})
    assert json.loads(capsys.readouterr().out) == names["result"].to_dict() == study.to_dict()
    tab.page.keyboard.press("Escape")

    press(tab, "plane", 0.5, 0.25)
    expect(tab("#depth")).to_have_value("2")
    assert (tab.wait().address["learning_rate"], tab.address.get("view")) == ("0.1", None)
    tab.page.go_back()
    expect(tab("#headline")).to_contain_text("Final test error, by tree depth and learning rate")


def test_a_tap_opens_a_cell(new_tab):
    tab = new_tab(viewport={"width": 390, "height": 720}, has_touch=True).open(BOTH)
    tab("#plane").scroll_into_view_if_needed()
    press(tab, "plane", 0.17, 0.75, "tap")
    expect(tab("#depth")).to_have_value("1")


def test_choosing_expressed_information_measures_it(tab):
    tab.open(BOTH).choose("plot", "evidence").wait()
    expect(tab("#headline")).to_have_text("Does distance to the star predict test error?")
    tab.choose("measure", "Expressed information").wait()
    assert tab.address["held_out"] == "1"
    expect(tab("#plane .annotation-text").last).to_contain_text("heart: ρ = ")
    tab("#held_out input").uncheck()
    expect(tab("#headline")).to_have_text("Does distance to the star predict test error?")


def test_a_stopped_grid_keeps_its_cells_and_resumes(tab):
    query = "view=compare&dataset=chess&runs=40&seed=77&sweep=depth&sweep2=learning_rate"
    tab.open(query, until="running")
    expect(tab("#plane .heatmap-label").first).to_be_visible()
    tab("#stop").click()
    tab.wait("stopped")
    assert any(not cell or cell.startswith("(") for line in tab.drawn("text") for cell in line)
    tab("#resume").click()
    assert all(cell.endswith("%") for line in tab.wait().drawn("text") for cell in line)


def test_figure_1_is_one_click(tab):
    tab.open("view=compare&dataset=heart&runs=3&values=1")
    tab("#figure-1").click()
    expect(tab("#plane .annotation-text").filter(has_text=": mean")).to_have_text(
        ["musk: mean", "credit: mean"]
    )
