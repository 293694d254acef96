"""An experiment before it is run: data, settings, and the key that its runs are stored under."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version

import numpy as np

from lmc_dash.data.choices import NO_CHOICES, Choices
from lmc_dash.data.dataset import Dataset
from lmc_dash.errors import InputError
from lmc_dash.experiment.records import Binned
from lmc_dash.folders import KERNEL_SOURCES, source_hash
from lmc_dash.settings import Settings
from lmc_dash.theory.binning import bin_features, row_identities


def _method_version() -> str:
    """A hash of the code that makes a run, so that no change of method can hit an old cache entry."""
    libraries = map(version, ("numpy", "numba", "scikit-learn"))
    parts = (*libraries, source_hash(*KERNEL_SOURCES, "experiment/*.py"))
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()


METHOD_VERSION = _method_version()


@dataclass(frozen=True, eq=False)
class Experiment:
    dataset: Dataset
    settings: Settings
    choices: Choices = NO_CHOICES  # how the data was read, to say how to read it again

    def __post_init__(self) -> None:
        for name, rows in zip(self.dataset.classes, np.bincount(self.dataset.y, minlength=2), strict=True):
            if rows < 2:
                raise InputError(
                    f"The class “{name}” has {rows} of the rows: too few to split into training and test "
                    "rows. Each class needs at least 2."
                )

    @cached_property
    def key(self) -> str:
        """Names this experiment's runs. Experiments that differ only in `runs` or `scale` share them."""
        parts = (METHOD_VERSION, self.dataset.fingerprint, self.settings.training())
        return hashlib.sha256(repr(parts).encode()).hexdigest()


def binned(dataset: Dataset, bins: int) -> Binned:
    codes = bin_features(dataset.X, dataset.categorical, bins)
    return Binned(codes, row_identities(codes), dataset.y)
