import json
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image, ImageChops
from playwright.sync_api import expect

from lmc_dash import Settings, run

QUERY = "dataset=moons&depth=3&rounds=12&runs=5&round=12"


def test_pictures_are_light_and_captioned_in_any_theme(new_tab, tmp_path):
    tab = new_tab(color_scheme="dark").open(QUERY)
    words = " ".join(ElementTree.parse(tab.export("svg", tmp_path)).getroot().itertext())
    assert all(each in words for each in ("moons (", "depth 3", "I(F;X) / H(X)", "Greatest margin", "Round"))
    png = Image.open(tab.export("png", tmp_path)).convert("RGB")
    assert (png.width, png.getpixel((2, 2))) == (2700, (255, 255, 255))
    assert (217, 43, 32) in {colour for _, colour in png.getcolors(10**6)}, "the star"


def test_the_gif_moves(tab, tmp_path):
    gif = Image.open(tab.open(QUERY).export("gif", tmp_path))
    first = gif.convert("RGB")
    gif.seek(gif.n_frames - 1)
    assert gif.n_frames > 20
    assert ImageChops.difference(first, gif.convert("RGB")).crop((0, 40, 900, 400)).getbbox()


def test_the_numbers_and_the_lines_that_reproduce_them(tab, tmp_path):
    right = run("moons", Settings(depth=3, rounds=12, runs=5)).to_dict()
    assert json.loads(tab.open(QUERY).export("json", tmp_path).read_text()) == right
    assert pd.read_csv(tab.export("csv", tmp_path))["test_error"].tolist() == pytest.approx(
        right["mean"]["test_error"]
    )
    tab("#export").click()
    tab("#show-code").click()
    expect(tab("#code-command")).to_have_text("lmc-dash run moons --depth 3 --rounds 12 --runs 5 --json")
    expect(tab("#code-iframe")).not_to_contain_text("round=")  # playback has ended, so the frame plays


def test_exports_keep_the_round_at_which_the_player_is_paused(tab, new_tab, tmp_path):
    def coloured(path):
        pixels = Image.open(path).convert("RGB").crop((0, 100, 2400, 1400))
        return sum(count for count, colour in pixels.getcolors(10**6) if colour == (187, 42, 156))

    ring = coloured(tab.open(QUERY).export("png", tmp_path))  # the mark of the least test error
    tab("#first").click()
    assert coloured(tab.export("png", tmp_path)) == 0 < ring
    svg = tab.export("svg", tmp_path).read_text("utf-8")
    assert "Round 1 of 12" in svg
    assert "var(" not in svg
    tab("#forward").click()
    alone = new_tab("file:", offline=True)
    alone.page.goto(tab.export("html", tmp_path).as_uri())
    expect(alone("#histogram-round")).to_have_text("round 2")
    expect(alone("#play")).to_have_attribute("aria-label", "Play")


def test_a_phone_is_told_of_an_export(new_tab, tmp_path):
    tab = new_tab(viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)
    said = tab.record("#toast")
    tab.open(QUERY).export("gif", tmp_path)
    assert len([each for each in said() if each.endswith("%")]) > 10
    assert "Saved lmc-moons.gif" in said()


def test_a_picture_of_other_settings_is_not_exported(tab):
    tab.open(QUERY).page.route("**/_dash-update-component*", lambda request: None)  # no answer comes
    tab.type("depth", 2).wait("running")("#export").click()
    tab("[data-export=csv]").click()
    expect(tab("[role=alert]")).to_contain_text("nothing to export")


@pytest.mark.parametrize("view", ["explore", "compare"])
def test_the_html_file_plays_from_disk(tab, new_tab, tmp_path, view):
    file = tab.open(f"{QUERY}&view={view}").export("html", tmp_path)
    alone = new_tab("file:", offline=True)
    rounds = alone.record("#round")
    alone.page.goto(file.as_uri())
    expect(alone("#round")).to_have_text("12")
    assert rounds()[:5] == ["1", "2", "3", "4", "5"]  # later ones may share a slow frame
    alone("#back").click()
    expect(alone("#round")).to_have_text("11")
    assert alone.drawn() == tab.drawn()
    expect(
        alone("#surface-panel canvas" if view == "explore" else "#comparison tbody tr:last-child")
    ).to_be_visible()
