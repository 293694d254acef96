import re
from html import unescape

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

from lmc_dash import InputError, dashboard
from tests.serving import DIRECT, ROOT


def test_the_example_runs_and_each_cell_stays_under_a_megabyte():
    notebook = nbformat.read(ROOT / "examples" / "notebook.ipynb", 4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "it is kept without its outputs"
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": ROOT}}).execute()
    result, _, sweep, live = (
        cell.outputs[-1].data["text/html"] for cell in notebook.cells if "outputs" in cell
    )
    assert "Boosting reaches LMC" in result
    assert "depth 2" in sweep
    assert re.search(
        r'src="http://127\.0\.0\.1:\d+/\?dataset=file-\w+&target=target&runs=20"', unescape(live)
    )
    assert max(len(result), len(sweep)) < 1_000_000


def test_cells_share_one_server_until_it_is_stopped():
    frame = pd.DataFrame({"size": [1, 2, 2, 3] * 10, "kind": ["a", "b"] * 20})
    first, second = dashboard(frame), dashboard("heart")
    try:
        assert first.url.partition("?")[0] == second.url.partition("?")[0]
        assert DIRECT.open(first.url).status == 200
    finally:
        second.stop()
    with pytest.raises(OSError, match="refused"):
        DIRECT.open(first.url)


@pytest.mark.parametrize(("slip", "words"), [({"target": "knd"}, "knd"), ({"depth": 2}, r"Settings\(depth")])
def test_a_slip_is_an_error_in_the_cell(slip, words):
    with pytest.raises(InputError, match=words):
        dashboard(pd.DataFrame({"size": [1, 2, 2, 3] * 10, "kind": ["a", "b"] * 20}), **slip)
