"""Every lesson is run, and what it says must happen."""

from functools import cache

import pytest
from scipy.stats import spearmanr

from lmc_dash import run
from lmc_dash.data.library import Library
from lmc_dash.lessons import load_lessons
from lmc_dash.web.lesson_check import check_step
from lmc_dash.web.site import read_link
from tests.lesson_runs import lesson_home

LESSONS = load_lessons()


@cache
def result_of(address):
    result = run(address.dataset, address.settings, **vars(address.choices))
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
def test_what_the_lesson_says_happens(name, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("LMC_HOME", str(lesson_home(tmp_path_factory)))
    steps = LESSONS[name].steps
    assert any(step.question for step in steps)
    for step in steps:
        check_step(step, Library())
        assert step.expect or not step.question, "an answer must be checked"
        link = read_link(step.revealed_link)
        results = [result_of(address) for address in link.shown]
        for path, expected in step.expect.items():
            value = look_up(compared(results) if link.view.name == "compare" else results[0], path)
            if isinstance(expected, str):
                assert str(value).lower() == expected, path
            else:
                assert expected[0] - 1e-12 <= value <= expected[1] + 1e-12, path
