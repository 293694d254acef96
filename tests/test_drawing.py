"""A drawing is a data set whose name holds its points."""

import shlex

import numpy as np
import pytest

from lmc_dash import InputError, Settings, load, run
from lmc_dash.cli import main
from lmc_dash.data import drawing
from lmc_dash.data.drawing import Point, name_of, points_of
from lmc_dash.data.library import Library
from lmc_dash.experiment.definition import Experiment, binned
from lmc_dash.experiment.inside import Replay
from lmc_dash.figures.captions import command, python_lines

MOONS = drawing.traced(load("moons"))


def test_every_kind_of_point_comes_back_from_its_name():
    corners = [(0, 0), (199, 199), (0, 199), (199, 0), (7, 8), (8, 7)]
    points = [Point(*place, number // 2, number % 2 == 1) for number, place in enumerate(corners)]
    assert points_of(name_of(points)) == points
    assert name_of([Point(0, 1, 0), Point(1, 0, 1, True)]) == "drawn-AABdWI"  # links that people hold


def test_it_is_read_as_drawn_with_no_guess():
    # A table's reader would take a column that only counts the rows for an identifier, and drop it.
    points = [Point(2 * row, 10, row % 2) for row in range(50)]
    for data in (load(name_of(points)), Library().load(name_of(points))):
        assert data.X.tolist() == [[row, 5] for row in range(50)]
        assert (data.y.tolist(), data.classes, data.notes) == ([0, 1] * 25, ("orange", "blue"), ())


def test_a_far_point_moves_no_other_points_bin():
    near = [Point(100 + row, 90 + 2 * row, row % 2) for row in range(8)]
    before, after = (binned(load(name_of(each)), 100).codes for each in (near, [*near, Point(199, 0, 0)]))
    assert before.tolist() == after[:8].tolist() == [[each.across // 2, each.up // 2] for each in near]


def test_a_stroke_leaves_nearly_every_test_row_a_test_row():
    def tested(points, seed=0):
        replay = Replay(Experiment(load(name_of(points)), Settings(seed=seed)))
        return {points[row][:2] for row in replay.numbers[replay.trained :]}

    flipped = MOONS[0]._replace(label=1 - MOONS[0].label, flipped=True)
    assert len(tested(MOONS) ^ tested([flipped, *MOONS[1:]])) <= 3
    assert len(tested(MOONS) ^ tested(MOONS[5:])) <= 8
    assert len(tested(MOONS) ^ tested(MOONS, seed=1)) > 100


def test_the_copied_command_and_python_lines_run(capsys):
    result = run(name_of(MOONS), Settings(runs=2, rounds=3), cache=False)
    scope = {}
    exec(python_lines([result.experiment]), scope)
    assert scope["result"].to_dict() == result.to_dict()
    main(shlex.split(command(result.experiment))[1:])
    assert f'"name": "{result.experiment.dataset.name}"' in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("drawn-", "2 orange points and 2 blue points"),
        (name_of([Point(1, 1, 0), Point(2, 2, 0), Point(3, 3, 1)]), "at least 1 more blue point before"),
        (name_of(MOONS)[:-1], "cut short"),
        ("drawn-AA!", "damaged"),
        ("drawn-___", "damaged"),
        ("drawn-" + "AAA" * 1001, "up to 1,000 points"),
    ],
    ids=range(6),
)
def test_what_is_wrong_with_a_drawing_is_named(name, cause):
    with pytest.raises(InputError, match=cause):
        load(name)


@pytest.mark.parametrize("name", ["checkerboard", "spiral3"])
def test_a_bundled_set_is_traced_with_its_shape(name):
    data, copy = load(name), load(name_of(drawing.traced(load(name))))
    scaled = 2.5 + 94.5 * (data.X - data.X.min(axis=0)) / np.ptp(data.X, axis=0)
    gaps = np.abs(copy.X[:, None] - scaled).max(axis=2)
    assert ((gaps <= 0.251) & (copy.y[:, None] == data.y)).any(axis=1).all()
    assert len(copy.y) > 280
