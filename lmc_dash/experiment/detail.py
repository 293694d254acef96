"""The first run's close-up: score histograms and, for two features, the decision surface."""

from collections.abc import Callable

import numpy as np

from lmc_dash.experiment.records import Binned, Detail, Snapshots, Surface
from lmc_dash.theory.binning import conflicting_rows
from lmc_dash.theory.measures import predictions

# These keep what a browser is sent small, whatever the settings.
HISTOGRAM_CELLS = 120_000
SURFACE_ROUNDS = 100
SURFACE_SIDE = 100
SURFACE_POINTS = 600


def scheduled(rounds: np.ndarray, all_up_to: int, step: int = 1) -> np.ndarray:
    """Which rounds to keep: the first ones, then those of two leading digits that `step` divides, and zeros.

    The choice does not depend on the last round, so a long run holds the snapshots of a shorter one.
    """
    unit = 10 ** np.maximum(np.log10(rounds).astype(np.int64) - 1, 0)
    return (rounds <= all_up_to) | (rounds % (step * unit) == 0)


class Thinner:
    """Collects the scheduled rounds of blocks of consecutive rounds, each as `convert` makes it."""

    def __init__(self, all_up_to: int, convert: Callable[[np.ndarray], np.ndarray]) -> None:
        self.all_up_to, self.convert, self.seen = all_up_to, convert, 0
        self.blocks: list[np.ndarray] = []

    def add(self, block: np.ndarray) -> None:
        rounds = range(self.seen + 1, self.seen + 1 + len(block))
        self.seen += len(block)
        if self.seen > self.all_up_to:
            block = block[scheduled(np.array(rounds), self.all_up_to)]
        if len(block):
            self.blocks.append(self.convert(block))

    def snapshots(self) -> Snapshots:
        rounds = np.arange(1, self.seen + 1)
        return Snapshots(rounds[scheduled(rounds, self.all_up_to)], np.concatenate(self.blocks))


class Recorder:
    """Keeps a bounded sample of the rounds as they go by."""

    def __init__(self, score_bins: int, codes: np.ndarray) -> None:
        self.histograms = Thinner(HISTOGRAM_CELLS // score_bins, lambda counts: counts.astype(np.uint32))
        self.shades = Thinner(SURFACE_ROUNDS, lambda scores: _shades(scores).reshape(-1, *grid.shape[:2]))
        grid = _grid(codes) if codes.shape[1] == 2 else codes[:0, None]
        self.probes = grid.reshape(-1, codes.shape[1])  # rows for the learner to score after all others

    def add(self, scores: np.ndarray, counts: np.ndarray) -> None:
        self.histograms.add(counts.swapaxes(0, 1))
        if len(self.probes):
            self.shades.add(scores[..., -len(self.probes) :])

    def detail(self, data: Binned, train: np.ndarray, y_train: np.ndarray) -> Detail:
        shown = slice(None, None, -(-len(train) // SURFACE_POINTS))
        surface = Surface(self.shades.snapshots(), train[shown], y_train[shown]) if len(self.probes) else None
        return Detail(self.histograms.snapshots(), surface, conflicting_rows(data.identities, data.y))


def _shades(scores: np.ndarray) -> np.ndarray:
    """The predicted class, and how far its score leads the next, in one byte."""
    classes, lead = (2, abs(scores)) if scores.ndim == 2 else (scores.shape[1], _lead(scores) / 2)
    steps = 256 // classes
    return predictions(scores) * np.uint8(steps) + np.rint((steps - 1) * np.tanh(lead)).astype(np.uint8)


def _lead(scores: np.ndarray) -> np.ndarray:
    """Of rounds x K x rows, the greatest score less the next. Sorting so short an axis is far slower."""
    first, second = scores[:, 0], np.full_like(scores[:, 0], -np.inf)
    for other in scores.swapaxes(0, 1)[1:]:
        first, second = np.maximum(first, other), np.maximum(second, np.minimum(first, other))
    return first - second


def _grid(codes: np.ndarray) -> np.ndarray:
    """The code at the centre of each cell of an even grid over both features' codes."""
    spans = codes.max(axis=0).astype(np.int64) + 1
    sides = np.minimum(spans, SURFACE_SIDE)
    axes = [(np.arange(side) + 0.5) * span / side for side, span in zip(sides, spans, strict=True)]
    return np.stack(np.meshgrid(*axes), axis=-1).astype(codes.dtype)
