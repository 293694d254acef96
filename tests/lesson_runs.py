"""The bundled lessons' runs, computed once for all the tests that need them."""

from functools import cache

from tests.serving import Program


def lesson_home(tmp_path_factory):
    """An LMC_HOME after `lmc-dash precompute`."""
    return _precomputed(tmp_path_factory.getbasetemp() / "lesson-runs")


@cache
def _precomputed(home):
    with Program("-m", "lmc_dash", "precompute", env={"LMC_HOME": home}) as program:
        assert program.process.wait() == 0, program.output
    return home
