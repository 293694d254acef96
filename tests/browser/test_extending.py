"""The architecture page's example, run as a reader would run it."""

from contextlib import suppress

import pytest
from playwright.sync_api import expect

from lmc_dash import Settings, run
from tests.serving import DIRECT, ROOT, Program, eventually, free_port
from tests.test_docs import blocks


def test_a_control_and_a_panel_are_added_in_python_alone(new_tab, tmp_path):
    def is_up():
        assert program.process.poll() is None, program.output
        with suppress(OSError), DIRECT.open(f"{url}/healthz", timeout=1):
            return True

    port, script = free_port(), tmp_path / "mine.py"
    url = f"http://127.0.0.1:{port}"
    script.write_text(blocks("architecture.md", "python")[0].replace("8051", str(port)), "utf-8")
    spread = run("heart", Settings(runs=3), cache=False).to_dict()["spread"]
    with Program(script, env={"LMC_HOME": tmp_path, "PYTHONPATH": ROOT}) as program:
        eventually(is_up, 180)
        tab = new_tab(url).open("dataset=heart&runs=3&round=5")
        assert tab.drawn("y", "spreads") == pytest.approx(spread["margin"], abs=1e-5)
        assert tab.choose("spread", "ifx").wait().drawn("y", "spreads") == pytest.approx(
            spread["ifx"], abs=1e-5
        )
        assert tab.address["spread"] == "ifx"
        expect(tab("#spreads-panel .cursor")).to_be_attached()
