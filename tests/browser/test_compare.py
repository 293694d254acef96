import json

from playwright.sync_api import expect

from lmc_dash.cli import main


def test_a_sweep_on_the_page_is_the_command_lines(tab, tmp_path, capsys):
    tab.open("dataset=heart&runs=6&rounds=30")("#to-compare").click()
    tab.wait().choose("sweep", "label noise")
    tab.wait().type("values", "0, 0.2").wait()
    expect(tab("#comparison tbody th")).to_have_text(["label noise 0", "label noise 0.2"])
    words = "sweep heart --over label-noise --values 0 0.2 --runs 6 --rounds 30 --json --output"
    main([*words.split(), str(tmp_path / "table.csv")])
    assert json.loads(tab.export("json", tmp_path).read_text()) == json.loads(capsys.readouterr().out)
    assert tab.export("csv", tmp_path).read_text() == (tmp_path / "table.csv").read_text()
    tab("#comparison a").last.click()
    expect(tab.wait()(".aside")).to_contain_text("20% of the training labels")


def test_pins_are_overlaid_and_live_in_the_link(tab, new_tab):
    tab.open("dataset=heart&runs=4&rounds=30")("#pin").click()
    tab.wait().choose("dataset", "Sonar")
    tab.wait().type("rounds", 50).wait()("#pin").click()
    tab.wait()("#to-compare").click()
    other = new_tab()
    other.page.goto(tab.wait().page.url)
    expect(other.wait()("#comparison tbody th")).to_have_text(["heart, rounds 30", "sonar, rounds 50"])
    stars = [each["x"][0] for each in other.traces() if each.get("marker", {}).get("symbol") == "star"]
    assert len(set(stars)) == 2
    expect(other("#last-round")).to_have_text("50")
    other("#last").click()
    other.page.get_by_label("Unpin sonar").click()
    expect(other("#comparison tbody tr")).to_have_count(1)
    expect(other.wait()("#round")).to_have_text("30")


def test_pins_outlive_a_look_at_the_method_but_stay_out_of_other_links(new_tab):
    tab = new_tab(permissions=["clipboard-read", "clipboard-write"]).open("dataset=heart&runs=4")
    tab("#pin").click()
    tab.wait().choose("dataset", "Sonar")
    tab.wait()("#copy-link").click()
    assert "heart" not in tab.page.evaluate("navigator.clipboard.readText()")
    tab("#to-method").click()
    tab("#to-compare").click()
    expect(tab.wait()("#comparison tbody th")).to_have_text(["heart"])


def test_a_data_set_joins_a_sweep_from_the_menu_and_gets_its_own_plane(tab):
    tab.open("view=compare&sweep=dataset&values=heart&runs=4&rounds=30")
    expect(tab("#plane")).to_contain_text("maximal compression")
    tab.choose("values", "Moons").page.keyboard.press("Escape")
    expect(tab.wait()("#comparison tbody th")).to_have_text(["heart", "moons"])
    assert tab.address["values"] == "heart moons"
    expect(tab("#plane .cartesianlayer > .subplot")).to_have_count(2)


def test_each_button_does_what_it_says(tab):
    tab.open("dataset=heart&runs=3&rounds=10")("#pin").dblclick()
    expect(tab.wait()("#pin")).to_have_text("Pinned")
    tab("#to-compare").click()
    tab.wait().choose("sweep", "loss").wait()
    expect(tab("#comparison tbody tr")).to_have_count(2)
    expect(tab("#pin")).to_have_count(0)
    assert "runs=3" in tab("#replicate").get_attribute("href")
    tab.page.get_by_text("Compare (1)").click()
    expect(tab.wait()("#comparison tbody th")).to_have_text(["heart"])


def test_typing_is_kept_while_runs_arrive(tab):
    tab.open("view=compare&sweep=depth&values=5 6&dataset=spambase&runs=300&seed=3&round=2", until="running")
    expect(tab("#values")).to_have_value("5 6")
    tab("#values").fill("1 2")
    expect(tab.wait()("#values")).to_have_value("1 2")
    expect(tab("#status")).to_have_text("600 of 600 runs")
