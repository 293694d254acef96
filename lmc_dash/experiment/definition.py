"""An experiment before it is run: data, settings, and the key that its runs are stored under."""

import hashlib
import secrets
import threading
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version

import numpy as np
from cachetools import LRUCache, cached

from lmc_dash.data.choices import NO_CHOICES, Choices
from lmc_dash.data.dataset import Dataset
from lmc_dash.errors import InputError
from lmc_dash.experiment.records import Binned
from lmc_dash.folders import method_hash
from lmc_dash.learners import LEARNERS, Learner
from lmc_dash.settings import SCALES, Settings
from lmc_dash.theory.binning import bin_features, row_identities
from lmc_dash.theory.records import MEASURES

BINNED_BYTES = 128 * 2**20
BYTES_PER_ROW_AND_CLASS = 60  # scores, gradients and the like


@cache
def library_versions() -> str:
    return f"{version('numpy')} {version('numba')}"


@dataclass(frozen=True, eq=False)
class Experiment:
    dataset: Dataset
    settings: Settings
    choices: Choices = NO_CHOICES  # how the data was read, to say how to read it again
    learner: Learner | None = None  # a user's model, in place of the one that the settings name

    def __post_init__(self) -> None:
        for name, rows in zip(self.dataset.classes, np.bincount(self.dataset.y, minlength=2), strict=True):
            if rows < 2:
                raise InputError(
                    f"The class “{name}” has {rows} of the rows: too few to split into training and test "
                    "rows. Each class needs at least 2."
                )

    @property
    def cacheable(self) -> bool:
        return self._learner.key is not None

    @cached_property
    def key(self) -> str:
        """Names this experiment's runs. Those that differ only in `runs`, `scale` or `rounds` share them."""
        return hashlib.sha256(f"{self.portable_key} {library_versions()}".encode()).hexdigest()

    @cached_property
    def portable_key(self) -> str:
        """The same for any NumPy and numba. It hashes the code, so that a change of method misses."""
        training = self.settings.training()
        if not self.settings.held_out:  # which is measured at the last round, wherever that falls
            del training["rounds"]
        learner = self._learner.key or secrets.token_hex()
        method = method_hash("experiment/training.py", "experiment/definition.py")
        parts = (method, learner, self.dataset.upload, self.dataset.fingerprint, training)
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    @cached_property
    def working_bytes(self) -> int:
        """About how much memory one run takes while it trains."""
        rows, features = self.dataset.shape
        classes = len(self.dataset.classes)
        models = classes if classes > 2 and self._learner.two_classes_only else 1
        return rows * (features * models * self._learner.bytes_per_cell + classes * BYTES_PER_ROW_AND_CLASS)

    @property
    def stored_bytes(self) -> int:
        """About how much all its finished runs take."""
        return 8 * len(SCALES) * len(MEASURES) * self.settings.rounds * self.settings.runs

    @property
    def _learner(self) -> Learner:
        return self.learner or LEARNERS[self.settings.learner]


@cached(
    # A table that is larger than the whole cache is still kept, alone, for its next run.
    LRUCache(BINNED_BYTES, lambda data: min(data.codes.nbytes + data.identities.nbytes, BINNED_BYTES)),
    key=lambda dataset, bins: (dataset.fingerprint, bins),
    condition=threading.Condition(),
)
def binned(dataset: Dataset, bins: int) -> Binned:
    codes = bin_features(dataset.values, dataset.categorical, bins, dataset.limits)
    last_codes = np.full(codes.shape[1], bins - 1, codes.dtype) if dataset.limits else None
    identities = row_identities(codes)
    return Binned(
        codes, identities, dataset.y, dataset.categorical, row_keys=dataset.row_keys, last_codes=last_codes
    )


forget_binned = binned.cache_clear
