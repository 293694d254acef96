"""The wheel must run the dashboard far from the checkout, since a missing asset fails silently."""

import re
import subprocess
import sys
import tomllib
import zipfile

from packaging.requirements import Requirement

from tests.serving import ROOT

VISIT = """
import re, sys
import lmc_dash
from lmc_dash.cli.serving import app_from_environment

assert lmc_dash.__file__.startswith(sys.argv[1]), lmc_dash.__file__
client = app_from_environment().server.test_client()
page = client.get("/").text
paths = {*re.findall(r'(?:href|src)="(/?assets[^"]*)"', page), "assets/vendor/gifenc.js", "method"}
assert any("dashboard.js" in path for path in paths)
assert all(client.get(path).status_code == 200 for path in paths)
assert "Reading the plane" in client.get("/lessons").text
assert client.get("/api/preview?dataset=musk").json["rows"] == 6598
lmc_dash.run("heart", lmc_dash.Settings(runs=1, rounds=2)).save("heart.html")
"""


def test_the_wheel_serves_its_pages_assets_and_data(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    subprocess.run([sys.executable, "-c", VISIT, tmp_path / "site"], cwd=tmp_path / "site", check=True)


def test_the_pins_satisfy_the_one_list_of_dependencies():
    pins = re.findall(r"^([\w-]+)==(\S+)", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    for wanted in map(
        Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    ):
        versions = [version for name, version in pins if name == wanted.name]
        assert versions, wanted
        assert all(version in wanted.specifier for version in versions), wanted
