import subprocess
import sys

import numpy as np
import pytest
from sklearn import datasets

from lmc_dash.data import catalogue, sources
from lmc_dash.data.choices import Choices
from lmc_dash.errors import InputError

# Rows, features and positives, as the UCI repository describes each set.
PUBLISHED = {
    "credit": (1000, 24, 300),
    "musk": (6598, 166, 1017),
    "chess": (3196, 36, 1527),
    "congress": (435, 16, 168),
    "heart": (270, 13, 120),
    "ionosphere": (351, 34, 126),
    "landsat": (6435, 36, 703),
    "mushroom": (5644, 22, 2156),
    "sonar": (208, 60, 97),
    "spambase": (4601, 57, 1813),
    "splice": (3190, 60, 768),
    "survival": (306, 3, 225),
    "wdbc": (569, 30, 212),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_real_sets_have_their_published_size(name):
    dataset = catalogue.load(name)
    assert (*dataset.X.shape, dataset.y.sum()) == PUBLISHED[name]
    assert "CC BY 4.0" in dataset.credit


@pytest.mark.parametrize("name", catalogue.CATALOGUE)
def test_every_set_keeps_the_record_s_promises(name):
    dataset = catalogue.load(name)
    assert (dataset.X.dtype, dataset.y.dtype) == (np.float64, np.uint8)
    assert len(dataset.columns) == len(dataset.categorical) == dataset.X.shape[1]
    assert np.isnan(dataset.X).any() == (name == "congress")
    assert not any(values.flags.writeable for values in dataset.values)
    assert list(dataset.categories) == np.array(dataset.columns)[dataset.categorical].tolist()
    for column, names in zip(dataset.X.T[dataset.categorical], dataset.categories.values(), strict=True):
        codes = np.unique(column[~np.isnan(column)])
        assert codes.tolist() == list(range(len(names)))


def test_storage_is_exact():
    assert np.array_equal(catalogue.load("wdbc").X, datasets.load_breast_cancer().data)


@pytest.mark.parametrize("name", ["iris", "wine", "digits"])
def test_the_many_class_sets_are_scikit_learn_s(name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    dataset = catalogue.load(name)
    assert (dataset.X.tolist(), dataset.y.tolist()) == (X.tolist(), y.tolist())
    assert len(dataset.classes) == len(set(y))


def test_one_bundled_class_can_stand_against_the_rest():
    iris, one = catalogue.load("iris"), sources.load("iris", Choices(positive="Virginica"))
    assert (one.classes, one.y.tolist()) == (("not virginica", "virginica"), [0] * 100 + [1] * 50)
    assert one.values is iris.values
    assert one.fingerprint != iris.fingerprint


def test_the_paper_s_sets():
    assert set(catalogue.PAPER_SETS) == {*PUBLISHED, "waveform"}


def test_mushrooms_that_smell_of_almond_or_anise_are_edible():
    mushrooms = catalogue.load("mushroom")
    odours = np.array(mushrooms.categories["odour"])[mushrooms.values[4].astype(int)]
    assert set(odours[mushrooms.y == 0]) == {"almond", "anise", "none"}


def test_heart_has_its_decimal_points():
    heart = catalogue.load("heart")
    depression = heart.X[:, heart.columns.index("ST depression")]
    assert (depression.max(), round(depression.mean(), 2)) == (6.2, 1.05)


def test_the_clouds_overlap_as_described():
    clouds = catalogue.load("gaussians")
    assert np.mean((clouds.X.sum(axis=1) > 0) != clouds.y) == pytest.approx(0.16, abs=0.03)


def test_names_ignore_case_and_near_misses_get_a_hint():
    assert sources.load(" Credit") is catalogue.load("credit")
    with pytest.raises(InputError, match="Did you mean credit"):
        sources.load("credt")
    with pytest.raises(InputError, match="fixed"):
        sources.load("credit", Choices(target=1))


def test_bundled_names_and_plain_arrays_need_no_heavy_import():
    code = (
        "import sys; from lmc_dash.data import library, sources; sources.load('credit');"
        "sources.load(([[1], [2], [3], [4]], [True, False, True, False]));"
        "print({'pandas', 'pyarrow', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
