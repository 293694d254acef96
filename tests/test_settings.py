import subprocess
import sys

import pytest

from lmc_dash import InputError, Settings
from lmc_dash.settings import SPECS


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("depth", [1, 12], [0, 13, 2.5, "deep", True, None]),
        ("rounds", [1, 5000], [0, 5001, "1,5", "1.000"]),
        ("bins", [2, 1000], [1, 1001]),
        ("score_bins", [2, 1000, None], [1, 1001]),
        ("runs", [1, 500], [0, 501]),
        ("scale", ["probability", "range", "window"], ["log", 1]),
        ("learner", ["boosting", "sklearn", "forest", "adaboost", "network"], ["catboost"]),
        ("held_out", [True, False], [2, "maybe", None]),
        ("layers", [1, 6], [0, 7]),
        ("width", [1, 256], [0, 257]),
        ("step_size", [1e-6, 1], [0, 2]),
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


@pytest.mark.parametrize(
    ("typed", "value"), [("1", True), (" On", True), ("true", True), ("0", False), ("", False)]
)
def test_a_switch_is_read_as_people_type_it(typed, value):
    assert Settings.parse({"held_out": typed}).held_out is value


def test_a_run_depends_only_on_the_settings_that_its_learner_obeys():
    assert Settings(learner="network", depth=2).training() == Settings(learner="network").training()
    assert Settings(learner="network", width=2).training() != Settings(learner="network").training()
    assert Settings(width=2).training() == Settings().training() != Settings(held_out=True).training()


def test_every_setting_but_the_switch_has_usual_values_to_sweep():
    for name, spec in SPECS.items():
        assert len({Settings(**{name: value}) for value in spec.sweep}) > 1 or name == "held_out", name


def test_a_learner_that_is_not_installed_is_explained():
    code = "import sys; sys.modules['xgboost'] = None; import lmc_dash; lmc_dash.Settings(learner='xgboost')"
    failure = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "xgboost is not installed. Run pip install xgboost" in failure


def test_reading_the_settings_imports_no_library():
    code = "import sys, lmc_dash.settings; print({'numpy', 'numba', 'sklearn', 'xgboost'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
