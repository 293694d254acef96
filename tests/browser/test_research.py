import json

import numpy as np
from playwright.sync_api import expect

from lmc_dash.cli import main

LINK = '<a href="//example.invalid">won</a>'


def messy_file():
    rng = np.random.default_rng(0)
    quoted_link = '"' + LINK.replace('"', '""') + '"'
    rows = [
        f"C{number:04};{size:.2f}".replace(".", ",")
        + f";{quoted_link if size + number % 3 > 6 else 'raté'};{number % 3}"
        for number, size in enumerate(rng.normal(5, 2, 120))
    ]
    text = "\r\n".join(["Customers, spring", "", "id;<b>size</b>;outcome;shop", *rows, ";;;"])
    return {"name": "<i>spring.csv", "mimeType": "text/csv", "buffer": text.encode("utf-16")}


def test_a_messy_upload_becomes_a_trajectory_and_stays_private(tab, new_tab):
    tab.open("runs=5")("#upload").click()
    tab("#file").set_input_files(messy_file())
    expect(tab("#target")).to_have_value("shop")
    expect(tab("[data-column=id]")).not_to_be_checked()
    tab("#target").select_option("outcome")
    expect(tab("#positive option")).to_have_count(2)
    tab("#positive").select_option(LINK)
    tab("#use-data").click()
    expect(tab.wait()("#facts")).to_contain_text("120 rows × 2 features")
    assert tab.drawn("y")[-1] > 0.9
    expect(tab(".class-name.positive")).to_have_text(LINK)
    expect(tab("#surface .xtitle")).to_have_text("<b>size</b>")
    expect(tab("#stage a")).to_have_count(0)

    stranger = new_tab().open("runs=5")
    expect(stranger("#dataset")).not_to_contain_text("spring")
    stranger.page.goto(tab.page.url)
    assert stranger.wait().drawn() == tab.drawn()
    stranger("#columns").click()
    expect(stranger("#use-data")).to_be_enabled()
    expect(stranger("#remove-upload")).to_be_hidden()

    tab.page.reload()
    tab.wait()("#columns").click()
    tab("[data-column=id]").check()
    tab("#use-data").click()
    expect(tab.wait()("#facts")).to_contain_text("3 features")
    tab.page.on("dialog", lambda dialog: dialog.accept())
    tab("#columns").click()
    tab("#remove-upload").click()
    expect(tab("#facts")).to_contain_text("1,000 rows")
    expect(tab("#dataset")).not_to_contain_text("spring")


def test_a_useless_file_gets_a_message(tab):
    tab.open("runs=5")("#upload").click()
    tab("#file").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": b""})
    expect(tab("[role=alert]")).to_contain_text("empty")
    assert ["400" in error for error in tab.errors] == [True]
    tab.errors.clear()


def test_a_sweep_on_the_page_is_the_command_lines(tab, tmp_path, capsys):
    tab.open("dataset=heart&runs=6&rounds=30")("#to-compare").click()
    tab.wait()("#sweep").select_option("label_noise")
    tab.wait().type("values", "0, 0.2").wait()
    expect(tab("#comparison tbody th")).to_have_text(["label noise 0", "label noise 0.2"])
    words = "sweep heart --over label-noise --values 0 0.2 --runs 6 --rounds 30 --json --output"
    main([*words.split(), str(tmp_path / "table.csv")])
    assert json.loads(tab.export("json", tmp_path).read_text()) == json.loads(capsys.readouterr().out)
    assert tab.export("csv", tmp_path).read_text() == (tmp_path / "table.csv").read_text()
    tab("#comparison a").last.click()
    expect(tab.wait()("#aside")).to_contain_text("20% of the training labels")


def test_pins_are_overlaid_and_live_in_the_link(tab, new_tab):
    tab.open("dataset=heart&runs=4&rounds=30")("#pin").click()
    tab.wait()("#dataset").select_option("sonar")
    tab.wait().type("rounds", 50).wait()("#pin").click()
    tab.wait()("#to-compare").click()
    other = new_tab()
    other.page.goto(tab.wait().page.url)
    expect(other.wait()("#comparison tbody th")).to_have_text(["heart, rounds 30", "sonar, rounds 50"])
    stars = other.page.evaluate("plane.data.filter(t => t.marker?.symbol == 'star').map(t => t.x[0])")
    assert len(set(stars)) == 2
    expect(other("#last-round")).to_have_text("50")
    other("#last").click()
    other.page.get_by_label("Unpin sonar").click()
    expect(other("#comparison tbody tr")).to_have_count(1)
    expect(other.wait()("#round")).to_have_text("30")


def test_pins_outlive_a_look_at_the_method_but_stay_out_of_other_links(new_tab):
    tab = new_tab(permissions=["clipboard-read", "clipboard-write"]).open("dataset=heart&runs=4")
    tab("#pin").click()
    tab.wait()("#dataset").select_option("sonar")
    tab.wait()("#copy-link").click()
    assert "heart" not in tab.page.evaluate("navigator.clipboard.readText()")
    tab("#to-method").click()
    tab("#to-compare").click()
    expect(tab.wait()("#comparison tbody th")).to_have_text(["heart"])


def test_a_data_set_joins_a_sweep_from_the_menu_and_takes_the_single_region_away(tab):
    tab.open("view=compare&sweep=dataset&values=heart&runs=4&rounds=30")
    expect(tab("#plane")).to_contain_text("maximal compression")
    tab("#add-dataset").select_option(label="Moons")
    expect(tab.wait()("#comparison tbody th")).to_have_text(["heart", "moons"])
    assert tab.address["values"] == "heart moons"
    assert tab("#plane .shape-group").count() == 0
