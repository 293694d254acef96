"""Importing this pays for all that a run needs. The fork server does it once, for every worker."""

import gc
import multiprocessing
import signal
from importlib import import_module

# Ctrl-C reaches every process of the terminal. The server answers it, and ends the others.
signal.signal(signal.SIGINT, signal.SIG_IGN)

import_module("lmc_dash.jobs.processes")
import_module("lmc_dash.experiment.training").warm_up()
if multiprocessing.parent_process() is None:  # spawned workers share no memory, and few ever need it
    import_module("lmc_dash.learners.scikit")
gc.freeze()  # or each worker's first collection would copy the memory they share
