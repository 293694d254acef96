"""A lecturer's own lessons: what is read, what is refused, and where each place in one leads."""

import json

import pytest

from lmc_dash import InputError, components
from lmc_dash.data.library import Library
from lmc_dash.experiment.store import Store
from lmc_dash.jobs import get_runs
from lmc_dash.lessons import load_lessons
from lmc_dash.web import frame
from lmc_dash.web.lesson import Place, places
from lmc_dash.web.lesson_check import checked_lessons
from lmc_dash.web.site import Site
from lmc_dash.web.view import PICTURE

BUNDLED = list(load_lessons())
QUESTION = {"question": "Will it?", "choices": ["Yes", "No"], "answer": 2, "reveal": "It will not."}


def write(folder, *steps, name="mine.toml", encoding="utf-8"):
    """Each step has a link and a text unless it gives its own."""
    text = 'title = "Mine"\nsummary = "Café"\n'
    for step in steps or [{}]:
        fields = {"link": "dataset=moons", "text": "Look."} | step
        text += "[[steps]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())
    (folder / name).write_text(text, encoding)
    return folder


def site_of(folder):
    return Site(Library(), checked_lessons(folder, Library()), Store())


def test_a_lecturer_adds_a_lesson_with_a_file(tmp_path):
    step = {"link": "dataset=moons&round=3", "then": "round=9"}
    lessons = site_of(write(tmp_path, step, name="01-mine.toml", encoding="utf-8-sig")).lessons
    assert list(lessons) == [*BUNDLED, "mine"]
    assert lessons["mine"].links == ["dataset=moons&round=3", "dataset=moons&round=9"]


def test_files_are_in_the_order_of_their_numbers(tmp_path):
    for name in ("10-x.toml", "appendix.toml", "2-y.TOML", "1-z.toml", "3.toml"):
        write(tmp_path, name=name)
    (tmp_path / "._1-z.toml").write_bytes(b"\x00\x05\x16\x07\xff")
    assert list(load_lessons(tmp_path))[len(BUNDLED) :] == ["z", "y", "3", "x", "appendix"]
    assert BUNDLED.index("the-forest") < BUNDLED.index("networks")


def test_no_lesson_takes_the_place_of_another_in_silence(tmp_path, caplog):
    assert load_lessons(write(tmp_path, name="3-shrinkage.toml"))["shrinkage"].title == "Mine"
    assert "3-shrinkage.toml replaces the bundled lesson “shrinkage”" in caplog.text
    with pytest.raises(InputError, match=r"3-shrinkage\.toml and 4-shrinkage\.toml"):
        load_lessons(write(tmp_path, name="4-shrinkage.toml"))


def test_a_folder_with_no_lesson_is_remarked_on(tmp_path, caplog):
    assert list(site_of(write(tmp_path, name="mine.toml.txt")).lessons) == BUNDLED
    assert "must end in .toml" in caplog.text


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"link": "dataset=mooons"}, "mooons"),
        ({"link": "datset=moons"}, "datset.*Did you mean dataset"),
        ({"link": "data=moons"}, "“data”. Did you mean dataset"),
        ({"link": "moons"}, "no parameter called “moons”"),
        ({"link": "dataset=moons&round=101"}, "round"),
        ({"link": "dataset=moons&target=x1"}, "target"),
        ({"link": "sweep=depth"}, "sweep needs view=compare"),
        ({"link": "http://localhost:8050/?lesson=two-phases&step=2"}, "names a lesson and no data set"),
        (QUESTION | {"then": "tree_size=3"}, "tree_size"),
        (QUESTION | {"then": "depth=0"}, "depth"),
        ({"look": "histgram"}, "“histgram”. Did you mean histogram"),
        ({"link": "dataset=credit", "look": "surface"}, "“surface”. It can be plane, histogram"),
        ({"link": "view=compare", "look": "claims"}, "“claims”. It can be plane, test-errors"),
        (QUESTION | {"then": "dataset=credit", "then_look": "surface"}, "“surface”"),
        (QUESTION | {"question": ""}, "no question"),
        (QUESTION | {"answer": 3}, "needs choices, an answer"),
        (QUESTION | {"answer": "No"}, "answer"),
        ({"txt": "x"}, "“txt”. Did you mean text"),
    ],
)
def test_a_slip_is_named_with_its_file_and_step(tmp_path, step, cause):
    with pytest.raises(InputError, match=rf"(?i)mine\.toml, step 2: .*{cause}"):
        site_of(write(tmp_path, {}, step))


def test_every_bad_link_is_named_at_once(tmp_path):
    with pytest.raises(InputError, match=r"step 1: .*\n.*step 3: "):
        site_of(write(tmp_path, {"look": "x"}, {}, {"link": "depth=0"}))


def test_a_file_that_cannot_be_read_is_named(tmp_path):
    with pytest.raises(InputError, match=r"mine\.toml: it is not in UTF-8"):
        load_lessons(write(tmp_path, encoding="cp1252"))
    (tmp_path / "mine.toml").write_text('title = "T"\nsummary = \n')
    with pytest.raises(InputError, match=r"mine\.toml: .*line 2"):
        load_lessons(tmp_path)


@pytest.mark.parametrize(
    "link",
    [
        "?dataset=moons&depth=2&round=7",
        " /?dataset=moons&depth=2&round=7 ",
        "localhost:8050/?dataset=moons&depth=2&round=7",
        "https://example.org/lmc/index.html?dataset=moons&depth=2&round=7&present=1#top",
        "http://localhost:8050/?dataset=moons&amp;depth=2&amp;embed=1&amp;controls=depth&amp;round=7",
        "http://localhost:8050/?dataset=moons&depth=2&round=7&lesson=two-phases&step=3&answer=1",
    ],
)
def test_a_pasted_address_is_the_link_in_it(tmp_path, link):
    shown = site_of(write(tmp_path, {"link": link})).link("lesson=mine")
    assert shown.query == "dataset=moons&depth=2&rounds=100&bins=100&round=7&lesson=mine&step=1"


@pytest.mark.parametrize(
    "query",
    [
        "dataset=moons&runs=3",
        "dataset=heart&runs=3&held_out=1",
        "dataset=moons&runs=9&held_out=1",
        "dataset=moons&runs=1&held_out=1",
        "dataset=moons&runs=3&view=compare&sweep=depth&values=1 2",
        "dataset=moons&runs=3&view=compare&sweep=depth&values=1 2&plot=heatmap",
        "runs=3&view=compare&sweep=dataset&values=moons heart&plot=evidence",
    ],
)
def test_a_step_may_look_at_just_the_charts_that_are_drawn(query):
    site = site_of(None)
    link = site.link(f"{query}&rounds=5")
    get_runs(site.scene(link).experiments)
    drawn = [panel["name"] for panel in link.view.draw(site.scene(link))[PICTURE]["panels"]]
    assert set(link.view.subjects(site.scene(link))) - {"claims", "comparison"} == set(drawn)


def test_a_reveal_that_changes_the_experiment_keeps_its_axes(tmp_path):
    steps = [QUESTION | {"then": then} for then in ("bins=2", "round=9")]
    site = site_of(write(tmp_path, *steps, steps[0] | {"link": "dataset=moons&axes=fit"}))
    for step, axes in enumerate(["unit", "fit", "fit"], 1):
        for answer in ("", "&answer=1"):
            assert site.link(f"lesson=mine&step={step}{answer}").get("axes") == axes


def test_a_clicker_goes_through_every_question_and_reveal_both_ways(tmp_path):
    write(write(tmp_path, QUESTION, {}, name="1-a.toml"), {"then": "round=2"}, name="2-b.toml")
    lessons = {name: lesson for name, lesson in load_lessons(tmp_path).items() if name not in BUNDLED}
    order = [("a", 1, None), ("a", 1, 0), ("a", 2, None), ("b", 1, None), ("b", 1, 0)]
    slides = [Place(lessons, *each) for each in order]
    assert [slide.neighbour(1) for slide in slides] == [*slides[1:], None]
    assert [slide.neighbour(-1) for slide in slides] == [None, *slides[:-1]]
    assert Place(lessons, "a", 1, 2).neighbour(1) == slides[2]
    assert len(list(places(lessons))) == len(slides) + 2


def test_the_words_go_once_the_settings_are_not_the_steps(tmp_path):
    site = site_of(write(tmp_path, QUESTION, QUESTION | {"free": True}))

    def card(query):
        return components.render(frame.parts(site, site.scene(site.link(query)))["lesson-card.children"])

    assert "Right. </b>It will not." in card("lesson=mine&answer=2&dataset=moons&round=5")
    assert "It will not." not in card("lesson=mine") and "<b></b>It will" in card("lesson=mine&answer=7")
    left = card("lesson=mine&answer=2&dataset=moons&depth=1")
    assert "It will not." not in left and 'href="?lesson=mine&amp;step=1&amp;answer=2"' in left
    assert "It will not." in card("lesson=mine&step=2&answer=2&dataset=moons&depth=1")
