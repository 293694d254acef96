"""Importing this pays for all that a run needs. The fork server does it once, for every worker."""

import gc
import signal
import sys
from importlib import import_module

signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the server answers it
import_module("lmc_dash.jobs.processes").warm_up()
if sys.platform != "win32":  # where workers share no memory, and few ever need scikit-learn
    import_module("lmc_dash.learners.models")
gc.freeze()  # or each worker's first collection would copy the memory that they share
