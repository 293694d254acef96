"""Cached results and kernels follow the method, and not its wording."""

import os
import shutil
import subprocess
import sys

import pytest

from lmc_dash.folders import PACKAGE

HASH = """
from lmc_dash.folders import method_hash
print(method_hash("learners/*.py", "settings.py"), method_hash("learners/booster.py"))
"""


def copy_of_package(folder):
    ignored = shutil.ignore_patterns("__pycache__", "bundled")
    return shutil.copytree(PACKAGE, folder / "lmc_dash", ignore=ignored)


def python(code, folder, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=folder, env=os.environ | environment, text=True).split()


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("settings.py", "Deeper trees fit faster.", "Deep trees are quick.", [False, False]),
        ("settings.py", '"Rounds",', '"Trees",', [False, False]),
        ("settings.py", "There is no setting called", "No setting is called", [False, False]),
        ("learners/__init__.py", 'Words("AdaBoost"', 'Words("Adaboost"', [False, False]),
        ("learners/trees.py", '"""\n\n', '\n\nMore.\n"""\n\n# A comment.\n', [False, False]),
        ("learners/__init__.py", "subsample_freq=1", "subsample_freq=2", [True, False]),
        ("learners/gradients.py", "LONGEST_STEP = 1e4", "LONGEST_STEP = 1e3", [True, True]),
        ("compiler.py", "75600", "75601", [True, True]),
    ],
)
def test_only_a_change_of_method_changes_a_hash(tmp_path, file, old, new, changed):
    source = copy_of_package(tmp_path) / file
    before, text = python(HASH, tmp_path), source.read_text("utf-8")
    assert old in text
    source.write_text(text.replace(old, new, 1), "utf-8", newline="\r\n")
    assert [one != other for one, other in zip(before, python(HASH, tmp_path), strict=True)] == changed


@pytest.mark.parametrize("depth", [140, 200])
def test_a_kernels_path_is_short_enough_for_windows(tmp_path, depth):
    clone = tmp_path / ("x" * max(depth - len(str(tmp_path)), 1))
    copy_of_package(clone)
    code = "from lmc_dash import compiler; compiler.exp(0.0); print(*compiler.FOLDER.rglob('*.nbc'))"
    (path,) = python(code, clone, NUMBA_CACHE_DIR="", LMC_HOME=str(tmp_path / "home"))
    assert len(path) < 259 - 40  # room for the longest kernel's name, and the ending of numba's draft


def test_kernels_are_kept_by_their_method_wherever_there_is_room(tmp_path):
    package = copy_of_package(tmp_path)
    (package / "__pycache__").touch()  # a file in a folder's place stops even root
    code = """
from lmc_dash import compiler
print(compiler.exp(1.0), *compiler.FOLDER.rglob("*.nbi") if compiler.FOLDER else ())
"""
    home = {"NUMBA_CACHE_DIR": "", "LMC_HOME": str(tmp_path / "home")}
    value, index = python(code, tmp_path, **home)
    assert index.startswith(home["LMC_HOME"])
    source = package / "compiler.py"
    source.write_text(source.read_text("utf-8").replace("75600", "85600"), "utf-8")
    edited, *indexes = python(code, tmp_path, **home)
    assert edited != value and len(indexes) == 2
    assert python(code, tmp_path, NUMBA_CACHE_DIR="", LMC_HOME=str(package / "__pycache__")) == [edited]


def test_a_damaged_kernel_is_compiled_again_and_mended(tmp_path):
    code = "from lmc_dash.compiler import exp; print(exp(0.0), sum(exp.stats.cache_hits.values()))"
    assert python(code, PACKAGE.parent, NUMBA_CACHE_DIR=str(tmp_path)) == ["1.0", "0"]
    for ending in ("nbi", "nbc"):
        next(tmp_path.rglob(f"*.{ending}")).write_bytes(b"\x80\x04damaged")
        assert python(code, PACKAGE.parent, NUMBA_CACHE_DIR=str(tmp_path)) == ["1.0", "0"]
    assert python(code, PACKAGE.parent, NUMBA_CACHE_DIR=str(tmp_path)) == ["1.0", "1"]
