"""Watch gradient boosting learn, on the information plane."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lmc_dash.errors import InputError
from lmc_dash.settings import Settings

if TYPE_CHECKING:
    from lmc_dash.api import Result, Sweep, compare, load, run, sweep, trace
    from lmc_dash.notebook import dashboard

__all__ = [
    "InputError",
    "Result",
    "Settings",
    "Sweep",
    "compare",
    "dashboard",
    "load",
    "run",
    "sweep",
    "trace",
]


def __getattr__(name: str) -> Any:
    # The rest loads on first use, so that `lmc-dash --help` answers at once.
    if name in __all__:
        return getattr(import_module("lmc_dash.notebook" if name == "dashboard" else "lmc_dash.api"), name)
    raise AttributeError(f"module 'lmc_dash' has no attribute '{name}'")
