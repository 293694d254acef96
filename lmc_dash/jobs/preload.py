"""Importing this pays for all that a run needs. The fork server does it once, for every worker."""

import gc
import multiprocessing
import shutil
import signal
from importlib import import_module

# Ctrl-C reaches every process of the terminal. The server answers it, and ends the others.
signal.signal(signal.SIGINT, signal.SIG_IGN)

import_module("lmc_dash.jobs.processes")
warm_up = import_module("lmc_dash.experiment.training").warm_up
try:
    warm_up()
except Exception:  # a damaged kernel on disk can make numba raise anything
    shutil.rmtree(import_module("lmc_dash.compiler").FOLDER, ignore_errors=True)
    warm_up()
if multiprocessing.parent_process() is None:  # spawned workers share no memory, and few ever need it
    import_module("lmc_dash.learners.scikit")
gc.freeze()  # or each worker's first collection would copy the memory they share
