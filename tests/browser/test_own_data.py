import re

import numpy as np
from playwright.sync_api import expect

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


def table(name="small.csv", header="code;size;kind;paid\n"):
    rows = "".join(f"{n % 4};{n % 7},5;{'abc'[n % 3]};{'yes' if n % 7 > 2 else 'no'}\n" for n in range(60))
    return {"name": name, "mimeType": "text/csv", "buffer": (header + rows).encode()}


def upload(tab, file):
    tab("#upload").click()
    tab("#file").set_input_files(file)
    expect(tab("#use-data")).to_be_enabled()


def menu_of(tab):
    tab("#dataset").click()
    words = tab(".dash-dropdown-content").inner_text()
    tab.page.keyboard.press("Escape")
    return words


def test_a_messy_upload_becomes_a_trajectory_and_stays_private(tab, new_tab):
    tab.open("runs=5")("#upload").click()
    tab("#file").set_input_files(messy_file())
    expect(tab("#target")).to_have_text("shop")
    expect(tab.page.get_by_label("Use id")).not_to_be_checked()
    tab.choose("target", "outcome")
    expect(tab("#preview-rows th.target")).to_contain_text("outcome")
    tab.choose("positive", LINK)
    expect(tab("#use-data")).to_have_attribute("data-source", re.compile("positive=%3C"))
    tab("#use-data").click()
    expect(tab.wait()("#facts")).to_contain_text("120 rows × 2 features")
    assert tab.drawn("y")[-1] > 0.9
    expect(tab(".class-name.rising")).to_have_text(LINK)
    expect(tab("#surface .xtitle")).to_have_text("<b>size</b>")
    expect(tab("#results a")).to_have_count(0)

    stranger = new_tab().open("runs=5")
    assert "spring" not in menu_of(stranger)
    stranger.page.goto(tab.page.url)
    assert stranger.wait().drawn() == tab.drawn()
    stranger("#columns").click()
    expect(stranger("#use-data")).to_be_enabled()
    expect(stranger("#remove-upload")).to_be_hidden()

    tab.page.reload()
    tab.wait()("#columns").click()
    tab.page.get_by_label("Use id").click()
    expect(tab.page.get_by_label("Use id")).to_be_checked()
    tab("#use-data").click()
    expect(tab.wait()("#facts")).to_contain_text("3 features")
    tab.page.on("dialog", lambda dialog: dialog.accept())
    tab("#columns").click()
    tab("#remove-upload").click()
    expect(tab("#facts")).to_contain_text("1,000 rows")
    assert "spring" not in menu_of(tab)
    expect(tab("[role=alert]")).to_have_count(0)


def test_a_useless_file_gets_a_message(tab):
    tab.open("runs=5")("#upload").click()
    tab("#file").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": b""})
    expect(tab("[role=alert]")).to_contain_text("empty")
    assert ["400" in error for error in tab.errors] == [True]
    tab.errors.clear()


def test_the_preview_shows_rows_as_read_and_each_guess_can_be_overridden(tab):
    upload(tab.open("runs=2"), table())
    first_row = tab("#preview-rows tbody tr").first.locator("td")
    expect(first_row).to_have_text(["no", "0", "0.5", "a"])
    expect(tab("#separator")).to_have_attribute("placeholder", "; (semicolon)")
    tab.type("header", 0)
    expect(first_row.first).to_have_text("paid")
    tab.type("header", "x")
    expect(tab("#preview [role=alert]")).to_contain_text("header must be")
    tab.type("header", "")
    expect(first_row.first).to_have_text("no")
    tab.type("missing", "a")
    expect(first_row.last).to_have_text("–")
    tab.page.get_by_label("Read code as category").click()
    expect(tab.page.get_by_label("Read code as category")).to_have_attribute("aria-pressed", "true")
    tab("#use-data").click()
    assert tab.wait().address.items() >= {"category": "code", "missing": "a"}.items()


def test_a_table_comes_back_as_it_was_last_read_and_its_plain_link_does_not_change(tab):
    upload(tab.open("runs=2&rounds=5"), table())
    tab.choose("target", "kind")
    expect(tab("#preview-rows th.target")).to_contain_text("kind")
    tab("#use-data").click()
    name = tab.wait().address["dataset"]
    assert "target" not in tab.choose("dataset", "Heart").wait().address
    assert tab.choose("dataset", "small.csv").wait().address["target"] == "kind"

    tab.open("view=compare&sweep=dataset&values=heart&runs=2&rounds=5").choose("values", "small.csv")
    tab.page.keyboard.press("Escape")
    expect(tab.wait()("#comparison tbody tr")).to_have_count(2)
    assert tab.address["reading"] == f"dataset={name}&target=kind"
    expect(tab("#values")).not_to_contain_text("upload-")
    assert "target" not in tab.open(f"dataset={name}&runs=2&rounds=5").address


def test_the_file_that_was_chosen_last_is_the_one_previewed(tab):
    held = []
    tab.open("runs=2").page.route("**/api/uploads?*", lambda route: held.append(route), times=1)
    tab("#upload").click()
    tab("#file").set_input_files(table("slow.csv"))
    with tab.page.expect_event("requestfailed", lambda request: "slow.csv" in request.url):
        tab("#file").set_input_files(table("quick.csv"))
    expect(tab("#preview-size")).to_contain_text("quick.csv")
    held[0].abort()


def test_a_pin_of_a_removed_upload_is_dropped_and_the_others_are_shown(tab):
    tab.open("dataset=heart&runs=2&rounds=5")("#pin").click()
    upload(tab.wait(), table())
    tab("#use-data").click()
    name = tab.wait().address["dataset"]
    tab("#pin").click()
    tab.wait().choose("dataset", "Sonar").wait()
    assert tab.page.request.delete(f"{tab.url}/api/uploads/{name}").ok
    tab("#to-compare").click()
    expect(tab.wait()("#comparison tbody th")).to_have_text(["heart"])
    expect(tab("[role=alert]")).to_contain_text("removed")
    expect(tab("#to-compare")).to_have_text("Compare (1)")


def test_a_refused_file_can_be_read_again_with_an_option(tab):
    text = "".join(f"{n}~{'ab'[n % 2]}\n" for n in range(20))
    tab.open("runs=2")("#upload").click()
    tab("#file").set_input_files(
        {"name": "odd.txt", "mimeType": "text/plain", "buffer": f"size~kind\n{text}".encode()}
    )
    expect(tab("#preview [role=alert]")).to_be_visible()
    tab("#preview input[id$=separator]").fill("~")
    tab("#resend").click()
    expect(tab("#preview-size")).to_contain_text("20 rows, 2 columns")
    assert ["400" in error for error in tab.errors] == [True]
    tab.errors.clear()
