"""The record that describes a learner."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from lmc_dash.folders import method_hash

if TYPE_CHECKING:
    from lmc_dash.learners.replay import Round
    from lmc_dash.learners.task import Fit, Task
    from lmc_dash.settings import Settings

# The names that a library is installed under, where they are not the one that it is imported by.
DISTRIBUTIONS = {"sklearn": ("scikit-learn", "scipy"), "xgboost": ("xgboost", "xgboost-cpu")}


@dataclass(frozen=True)
class Words:
    """How the page speaks of a learner."""

    label: str
    help: str
    round: str = "round"  # what one round is called
    note: str = ""  # what a reader of its results should bear in mind


@dataclass(frozen=True)
class Learner:
    name: str
    words: Words
    obeys: tuple[str, ...]  # of the settings that not every learner has
    # (task, rounds, **the settings that it obeys) -> blocks of scores, as `Fit` describes. It may end early.
    train: Callable[..., Iterator[Any]]
    two_classes_only: bool = False  # more are then learnt one against the rest
    boosts: bool = True
    libraries: tuple[str, ...] = ()  # the modules that it imports, beyond NumPy and numba
    bytes_per_cell: int = 16  # about how much memory a run takes, for each row and feature
    rounds: int | None = None  # the count that a user's model asks for itself
    fingerprint: str | None = ""  # of a user's model; None if its parameters do not settle what it does

    @property
    def installed(self) -> bool:
        return all(find_spec(library.partition(".")[0]) for library in self.libraries)

    @cached_property
    def key(self) -> str | None:
        """All that its scores depend on, beside task and settings. With None, they must not be cached."""
        from importlib.metadata import distributions

        if self.fingerprint is None:
            return None
        packages = sorted({library.partition(".")[0] for library in self.libraries})
        names = [name for package in packages for name in DISTRIBUTIONS.get(package, (package,))]
        versions = [found.version for name in names for found in distributions(name=name)]
        return " ".join([self.name, self.fingerprint, method_hash("learners/*.py"), *versions])

    def fit(self, task: "Task", settings: "Settings") -> "Fit":
        """Trains as the result is iterated. `train` is given no setting but those that it obeys."""
        from lmc_dash.learners.task import Fit

        obeyed = {name: getattr(settings, name) for name in self.obeys}
        tasks = task.against_the_rest() if self.two_classes_only else [task]
        return Fit(task, settings.rounds, [self.train(each, settings.rounds, **obeyed) for each in tasks])

    def replay(self, task: "Task", settings: "Settings") -> Iterator["Round"]:
        """The same training as `fit`, a round at a time, with the trees that it grows."""
        from lmc_dash.learners.replay import replay

        return replay(task, lambda recording: self.fit(recording, settings))


def lazily(name: str, *first: Any) -> Callable[..., Any]:
    """The function "module:function" of this package, imported when called, and given `first` first."""
    return partial(_call, name, *first)


def _call(name: str, /, *arguments: Any, **keywords: Any) -> Any:
    module, function = name.split(":")
    return getattr(import_module(f"{__package__}.{module}"), function)(*arguments, **keywords)
