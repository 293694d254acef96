"""The first run's close-up: score histograms and, for two features, the decision surface."""

import numpy as np

from lmc_dash.experiment.records import Detail, Snapshots, Surface

# These keep what a browser is sent small, whatever the settings.
HISTOGRAM_CELLS = 120_000
SURFACE_SIDE = 100
SURFACE_POINTS = 600


def kept_rounds(rounds: int, most: int) -> np.ndarray:
    """Every round if that many fit; else the early ones, then ever wider steps to the last."""
    if rounds <= most:
        return np.arange(1, rounds + 1)
    return np.arange(most) + np.geomspace(1, rounds - most + 1, most).round().astype(np.int64)


def scheduled(rounds: np.ndarray, all_up_to: int, step: int = 1) -> np.ndarray:
    """Which rounds to keep: the first ones, then those of two leading digits that `step` divides, and zeros.

    The choice does not depend on the last round, so a long run holds the snapshots of a shorter one.
    """
    unit = 10 ** np.maximum(np.log10(rounds).astype(np.int64) - 1, 0)
    return (rounds <= all_up_to) | (rounds % (step * unit) == 0)


class Thinner:
    """Collects the scheduled rounds of blocks of consecutive rounds."""

    def __init__(self, all_up_to: int) -> None:
        self.all_up_to, self.seen = all_up_to, 0
        self.blocks: list[np.ndarray] = []

    def add(self, block: np.ndarray) -> None:
        self.blocks.append(block[scheduled(self.seen + 1 + np.arange(len(block)), self.all_up_to)])
        self.seen += len(block)

    def snapshots(self) -> Snapshots:
        rounds = np.arange(1, self.seen + 1)
        return Snapshots(rounds[scheduled(rounds, self.all_up_to)], np.concatenate(self.blocks))


class Recorder:
    """Keeps a bounded sample of the rounds as they go by."""

    def __init__(self, score_bins: int, codes: np.ndarray) -> None:
        self.histograms, self.shades = Thinner(HISTOGRAM_CELLS // score_bins), Thinner(100)
        self.grid = _grid(codes) if codes.shape[1] == 2 else codes[:0, None]
        self.probes = self.grid.reshape(-1, codes.shape[1])  # rows for the learner to score after all others

    def add(self, scores: np.ndarray, counts: np.ndarray) -> None:
        self.histograms.add(counts.swapaxes(0, 1).astype(np.uint32))
        if len(self.probes):
            probed = scores[:, -len(self.probes) :].reshape(-1, *self.grid.shape[:2])
            self.shades.add(np.rint(127.5 + 127.5 * np.tanh(probed)).astype(np.uint8))

    def detail(self, train: np.ndarray, y_train: np.ndarray) -> Detail:
        shown = slice(None, None, -(-len(train) // SURFACE_POINTS))
        surface = Surface(self.shades.snapshots(), train[shown], y_train[shown]) if len(self.probes) else None
        return Detail(self.histograms.snapshots(), surface)


def _grid(codes: np.ndarray) -> np.ndarray:
    """The code at the centre of each cell of an even grid over both features' codes."""
    spans = codes.max(axis=0).astype(np.int64) + 1
    sides = np.minimum(spans, SURFACE_SIDE)
    axes = [(np.arange(side) + 0.5) * span / side for side, span in zip(sides, spans, strict=True)]
    return np.stack(np.meshgrid(*axes), axis=-1).astype(codes.dtype)
