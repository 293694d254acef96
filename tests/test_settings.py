import pytest

from lmc_dash import InputError, Settings
from lmc_dash.data.library import Library
from lmc_dash.web.links import Address, Link, salvage


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("depth", [1, 12], [0, 13, 2.5, "deep", True, None]),
        ("rounds", [1, 5000], [0, 5001, "1,5", "1.000"]),
        ("bins", [2, 1000], [1, 1001]),
        ("score_bins", [2, 1000, None], [1, 1001]),
        ("runs", [1, 500], [0, 501]),
        ("scale", ["probability", "range", "window"], ["log", 1]),
        ("learner", ["boosting", "sklearn", "forest"], ["xgboost"]),
        ("loss", ["exponential", "log"], ["hinge"]),
        ("learning_rate", [1e-9, 1], [0, 1.01, "nan"]),
        ("subsample", [0.01, 1], [0, "inf"]),
        ("test_size", [0.1, 0.9], [0.09, 0.91]),
        ("label_noise", [0, 0.45], [-0.01, 0.46]),
        ("seed", [0, 2**70], [-1, 0.5]),
    ],
)
def test_each_setting_has_its_range(name, good, bad):
    for value in good:
        assert getattr(Settings(**{name: value}), name) == value
    for value in bad:
        with pytest.raises(InputError, match=f"^{name} must be"):
            Settings(**{name: value})


def test_values_are_read_as_people_type_them():
    typed = {"rounds": " 1,000 ", "depth": "3.0", "learning_rate": "0,5", "scale": "Range", "bins": ""}
    assert Settings.parse(typed) == Settings(rounds=1000, depth=3, learning_rate=0.5, scale="range")


def test_score_bins_follow_bins():
    assert Settings(bins=7).to_dict()["score_bins"] == 7
    assert Settings(bins=7).training() == Settings(bins=7, score_bins=7, runs=3, scale="range").training()


def test_a_link_survives_being_written_and_read():
    address = Address.read("dataset=heart&depth=2&label_noise=0.1&drop=a%26b&drop=c&utm_source=mail")
    assert Address.read(address.query) == address
    assert address.choices.drop == ("a&b", "c")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("round=101", "round must be a whole number from 1 to 100"),
        ("dept=3", "Did you mean depth"),
        ("show=all", "show must be mean, runs or grid"),
        ("view=compare&sweep=seed", "A sweep goes over one of"),
        ("view=compare&sweep=depth&values=1 99", "depth must be"),
        ("pin=depth%3D1&" * 7, "up to 6"),
        ("controls=depth,colour", "controls must be"),
    ],
)
def test_a_bad_link_is_explained(query, message):
    with pytest.raises(InputError, match=message):
        Link.read(query)


def test_the_good_part_of_a_bad_link_is_kept():
    assert salvage("round=150&dataset=nope&depth=99&rounds=200&axes=x", Library()) == "rounds=200&round=150"
