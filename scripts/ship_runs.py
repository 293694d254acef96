"""Put the default view's runs in the package. Run it after any change of method.

With --lessons it ships all that `lmc-dash precompute` would store, as the container's image does.
"""

import shutil
import sys

from lmc_dash.cli.serving import usual_experiments
from lmc_dash.data.library import Library
from lmc_dash.experiment import codec
from lmc_dash.experiment.store import SHIPPED, Runs, longest, shipped_file
from lmc_dash.jobs import get_runs

if __name__ == "__main__":
    experiments = usual_experiments(Library())[: None if "--lessons" in sys.argv else 1]
    files: dict[str, Runs] = {}
    for experiment, runs in zip(experiments, get_runs(experiments, cache=False), strict=True):
        key = experiment.portable_key
        files[key] = longest(files.get(key, {}), dict(enumerate(runs)))
    shutil.rmtree(SHIPPED, ignore_errors=True)
    SHIPPED.mkdir()
    for key, held in files.items():
        shipped_file(key).write_bytes(codec.pack(held))
