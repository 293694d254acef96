"""Compute the default view's runs for the package. Run it after any change of method."""

import shutil

from lmc_dash.data.library import Library
from lmc_dash.experiment import codec
from lmc_dash.experiment.store import SHIPPED, shipped_file
from lmc_dash.jobs import get_runs
from lmc_dash.web.site import read_link

if __name__ == "__main__":
    experiment = read_link("").address.experiment(Library())
    (runs,) = get_runs([experiment], cache=False)
    shutil.rmtree(SHIPPED, ignore_errors=True)
    SHIPPED.mkdir()
    shipped_file(experiment).write_bytes(codec.pack(runs))
