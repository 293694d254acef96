"""The table of settings. It drives validation, links, flags, controls and cache keys."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from typing import Any

from lmc_dash.errors import InputError
from lmc_dash.learners import LEARNERS

SCALES = ("probability", "range", "window")
SWITCH = dict.fromkeys(("1", "true", "on", "yes"), True) | dict.fromkeys(("0", "false", "off", "no"), False)


@dataclass(frozen=True)
class Spec:
    """What one setting may be, and how to describe it."""

    label: str
    help: str
    kind: type = int
    low: float = 0
    high: float = float("inf")
    above_low: bool = False
    choices: tuple[str, ...] = ()
    stops: tuple[float, ...] = ()  # where its slider rests; any value in range can be typed
    sweep: tuple[float | str, ...] = ()  # the values a sweep takes unless told otherwise

    @property
    def allowed(self) -> str:
        if self.kind is bool:
            return "1 (on) or 0 (off)"
        if self.choices:
            return f"{', '.join(self.choices[:-1])} or {self.choices[-1]}"
        noun = "a whole number" if self.kind is int else "a number"
        if self.high == float("inf"):
            return f"{noun}, {self.low:,} or more"
        if self.above_low:
            return f"{noun} above {self.low:,}, up to {self.high:,}"
        return f"{noun} from {self.low:,} to {self.high:,}"

    def read(self, name: str, given: object) -> Any:
        """The value that `given` spells, be it a number or text as people type it."""
        text = str(given).strip().lower()
        value = SWITCH.get(text) if self.kind is bool else text if self.choices else self._number(text)
        if value in self.choices or (isinstance(value, int | float) and self._in_range(value)):
            return value
        if name == "learner" and text in LEARNERS:
            raise InputError(f"{text} is not installed. Run pip install {text}, and start again.")
        raise InputError(f"{name} must be {self.allowed}, not “{str(given)[:40]}”.")

    def _number(self, text: str) -> float | None:
        try:
            if self.kind is float:
                return float(text.replace(",", ".")) + 0.0  # + 0.0 turns -0 into 0
            first, *groups = text.removesuffix(".0").split(",")
            return int(first + "".join(groups)) if all(len(group) == 3 for group in groups) else None
        except ValueError:
            return None

    def _in_range(self, value: float) -> bool:
        return self.low <= value <= self.high and not (self.above_low and value == self.low)


def _setting(default: Any, label: str, help: str, **spec: Any) -> Any:
    return field(default=default, metadata={"spec": Spec(label, help, **spec)})


_BIN_STOPS = (2, 3, 4, 5, 10, 20, 50, 100, 200, 500, 1000)
_INSTALLED = tuple(name for name, learner in LEARNERS.items() if learner.installed)


@dataclass(frozen=True)
class Settings:
    """Everything that defines an experiment but its data. The defaults are the paper's."""

    depth: int = _setting(
        6,
        "Tree depth",
        "How many yes-or-no questions each tree may ask about a row. Deeper trees fit faster.",
        low=1,
        high=12,
        stops=tuple(range(1, 13)),
        sweep=(1, 2, 3, 4, 6, 10),
    )
    rounds: int = _setting(
        100,
        "Rounds",
        "How long the model learns. Boosting adds one tree a round, which corrects the trees before it.",
        low=1,
        high=5000,
        stops=(1, 2, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000, 2000, 5000),
        sweep=(10, 30, 100, 300, 1000),
    )
    bins: int = _setting(
        100,
        "Bins",
        "Each number column is cut into this many equal steps. With few bins, different rows look the same.",
        low=2,
        high=1000,
        stops=_BIN_STOPS,
        sweep=(2, 5, 10, 30, 100, 1000),
    )
    score_bins: int | None = _setting(
        None,
        "Score bins",
        "How many equal steps the score is cut into to be measured. Blank means as many as bins.",
        low=2,
        high=1000,
        stops=_BIN_STOPS,
        sweep=(2, 5, 10, 30, 100, 1000),
    )
    scale: str = _setting(
        "probability",
        "Score scale",
        "How the model's score is squeezed between −1 and 1 before it is cut into bins.",
        kind=str,
        choices=SCALES,
        sweep=SCALES,
    )
    runs: int = _setting(
        100,
        "Runs",
        "How often the experiment is repeated, each time on a new random split into training and test rows.",
        low=1,
        high=500,
        stops=(1, 2, 6, 10, 20, 50, 100, 200, 500),
        sweep=(2, 6, 20, 100),
    )
    learner: str = _setting(
        "boosting",
        "Learner",
        "The kind of model that is trained.",
        kind=str,
        choices=_INSTALLED,
        sweep=_INSTALLED,
    )
    loss: str = _setting(
        "exponential",
        "Loss",
        "The penalty that boosting drives down: AdaBoost's exponential one, or logistic regression's.",
        kind=str,
        choices=("exponential", "log"),
        sweep=("exponential", "log"),
    )
    learning_rate: float = _setting(
        1.0,
        "Learning rate",
        "The share of each tree's correction that is applied. Below 1 it is called shrinkage.",
        kind=float,
        high=1,
        above_low=True,
        stops=(0.01, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1),
        sweep=(0.03, 0.1, 0.3, 1),
    )
    subsample: float = _setting(
        1.0,
        "Subsample",
        "The share of the training rows that each tree sees, drawn afresh every round.",
        kind=float,
        high=1,
        above_low=True,
        stops=tuple(tenths / 10 for tenths in range(1, 11)),
        sweep=(0.3, 0.5, 0.8, 1),
    )
    test_size: float = _setting(
        0.5,
        "Test share",
        "The share of the rows kept out of training, to see how the model does on rows it has never met.",
        kind=float,
        low=0.1,
        high=0.9,
        stops=tuple(tenths / 10 for tenths in range(1, 10)),
        sweep=(0.1, 0.3, 0.5, 0.7, 0.9),
    )
    label_noise: float = _setting(
        0.0,
        "Label noise",
        "The share of training labels that are flipped on purpose. Test labels stay right.",
        kind=float,
        high=0.45,
        stops=tuple(twentieths / 20 for twentieths in range(10)),
        sweep=(0, 0.05, 0.1, 0.2, 0.3),
    )
    seed: int = _setting(
        0, "Seed", "Fixes every random choice: the same seed gives the same numbers.", sweep=(0, 1, 2, 3, 4)
    )
    held_out: bool = _setting(
        False,
        "Held-out rows",
        "Also measures the test rows on the plane, and how much the runs disagree about them.",
        kind=bool,
    )
    layers: int = _setting(
        2,
        "Hidden layers",
        "How many layers of units lie between a row and its score.",
        low=1,
        high=6,
        stops=tuple(range(1, 7)),
        sweep=(1, 2, 3, 5),
    )
    width: int = _setting(
        32,
        "Layer width",
        "How many units each hidden layer has. Wider networks fit faster.",
        low=1,
        high=256,
        stops=tuple(2**power for power in range(9)),
        sweep=(2, 8, 32, 128),
    )
    step_size: float = _setting(
        0.01,
        "Step size",
        "The network's learning rate: how far Adam moves the weights after each batch of 200 rows.",
        kind=float,
        high=1,
        above_low=True,
        stops=(0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1),
        sweep=(0.001, 0.003, 0.01, 0.03),
    )

    def __post_init__(self) -> None:
        for name, spec in SPECS.items():
            given = getattr(self, name)
            if given is not None or name != "score_bins":
                object.__setattr__(self, name, spec.read(name, given))

    @classmethod
    def parse(cls, given: Mapping[str, object]) -> "Settings":
        """Settings from a link, flags or a lesson. A blank value means the default."""
        for name in given.keys() - SPECS.keys():
            near = get_close_matches(name, SPECS, n=1)
            hint = f"Did you mean {near[0]}?" if near else f"The settings are {', '.join(SPECS)}."
            raise InputError(f"There is no setting called “{name[:40]}”. {hint}")
        values: dict[str, Any] = {name: value for name, value in given.items() if value not in (None, "")}
        return cls(**values)

    @property
    def levels(self) -> int:
        """The number of score bins in force."""
        return self.score_bins or self.bins

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"score_bins": self.levels}

    def changed(self) -> dict[str, Any]:
        """The settings that differ from the defaults: all that a link or a command has to say."""
        return {name: value for name, value in vars(self).items() if value != getattr(DEFAULTS, name)}

    def obeys(self, name: str) -> bool:
        """Whether this learner takes any notice of that setting."""
        return name not in LEARNERS_OWN or name in LEARNERS[self.learner].obeys

    def training(self) -> dict[str, Any]:
        """What one run depends on. Every run measures all scales, and knows nothing of the others."""
        given = self.to_dict()
        return {name: given[name] for name in given if self.obeys(name) and name not in ("runs", "scale")}


# The settings that some learners obey, and others do not.
LEARNERS_OWN = frozenset(name for learner in LEARNERS.values() for name in learner.obeys)
SPECS: dict[str, Spec] = {each.name: each.metadata["spec"] for each in fields(Settings)}
DEFAULTS = Settings()

# How an outcome is shown. The first choice is the default, and none of them changes a number.
VIEW_SPECS = {
    "show": Spec(
        "Show",
        "The mean of all runs; the mean over the single runs; or six single runs, each with its own marks.",
        kind=str,
        choices=("mean", "runs", "grid"),
    ),
    "axes": Spec(
        "Axes",
        "Fit the trajectory and the star, or show the whole unit square.",
        kind=str,
        choices=("fit", "unit"),
    ),
}
