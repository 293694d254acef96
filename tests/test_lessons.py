"""Every lesson is run, and what it says must happen."""

from functools import cache

import pytest
from scipy.stats import spearmanr

from lmc_dash import InputError, run
from lmc_dash.lessons import load_lessons
from lmc_dash.web.site import read_link

LESSONS = load_lessons()


@cache
def result_of(address):
    result = run(address.dataset, address.settings, cache=False, **vars(address.choices))
    runs = result.trajectories
    return result.to_dict() | {
        "departures": runs.departures.tolist(),
        "distance": runs.distance_to_star(runs.rounds),
    }


def compared(results):
    """Each result by its number, from 1; and how distance and V rank them, where V is measured."""
    found = {str(number): result for number, result in enumerate(results, 1)}
    if "held_out" in results[0]:
        errors = [each["mean"]["test_error"][-1] for each in results]
        found["correlation"] = {
            "distance": spearmanr([round(each["distance"], 10) for each in results], errors).statistic,
            "expressed": spearmanr([each["held_out"]["expressed"][-1] for each in results], errors).statistic,
        }
    return found


def look_up(found, path):
    for part in path.split("."):
        found = found[int(part) - 1] if isinstance(found, list) else found[part]
    return found


@pytest.mark.parametrize("name", LESSONS)
def test_what_the_lesson_says_happens(name):
    steps = LESSONS[name].steps
    assert any(step.question for step in steps)
    for step in steps:
        read_link(step.link)
        assert step.expect or not step.question, "an answer must be checked"
        link = read_link(step.revealed_link)
        results = [result_of(address) for address in link.shown]
        for path, expected in step.expect.items():
            value = look_up(compared(results) if link.view.name == "compare" else results[0], path)
            if isinstance(expected, str):
                assert str(value).lower() == expected, path
            else:
                assert expected[0] - 1e-12 <= value <= expected[1] + 1e-12, path


def test_a_lecturer_adds_a_lesson_with_a_file(tmp_path):
    step = 'link = "dataset=moons&round=3"\ntext = "Look."\nthen = "round=9"'
    (tmp_path / "01-mine.toml").write_text(f'title = "Mine"\nsummary = "S"\n[[steps]]\n{step}', "utf-8-sig")
    lessons = load_lessons(tmp_path)
    assert list(lessons) == [*LESSONS, "mine"]
    assert lessons["mine"].links == ["dataset=moons&round=3", "dataset=moons&round=9"]


@pytest.mark.parametrize(
    ("step", "cause"),
    [('txt = "x"', "txt"), ('text = "x"\nquestion = "Why?"', "needs choices"), ("text = ", "Invalid value")],
)
def test_a_slip_in_a_lesson_is_named(tmp_path, step, cause):
    (tmp_path / "bad.toml").write_text(f'title = "T"\nsummary = "S"\n[[steps]]\nlink = ""\n{step}\n')
    with pytest.raises(InputError, match=f"bad.toml.*{cause}"):
        load_lessons(tmp_path)
