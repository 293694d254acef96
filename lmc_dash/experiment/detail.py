"""The first run's close-up: score histograms and, for two features, the decision surface."""

import numpy as np

from lmc_dash.experiment.records import Detail, Surface

# These keep what a browser is sent small, whatever the settings.
HISTOGRAM_CELLS = 250_000
SURFACE_FRAMES = 150
SURFACE_SIDE = 100
SURFACE_POINTS = 600


def kept_rounds(rounds: int, most: int) -> np.ndarray:
    """Every round if that many fit; else the early ones, then ever wider steps to the last."""
    if rounds <= most:
        return np.arange(1, rounds + 1)
    return np.arange(most) + np.geomspace(1, rounds - most + 1, most).round().astype(np.int64)


class Recorder:
    """Keeps a bounded sample of the rounds as they go by."""

    def __init__(self, rounds: int, score_bins: int, codes: np.ndarray) -> None:
        self.seen = 0
        self.histogram_rounds = kept_rounds(rounds, HISTOGRAM_CELLS // score_bins)
        self.surface_rounds = kept_rounds(rounds, SURFACE_FRAMES)
        self.histograms: list[np.ndarray] = []
        self.shades: list[np.ndarray] = []
        self.grid = _grid(codes) if codes.shape[1] == 2 else codes[:0, None]
        self.probes = self.grid.reshape(-1, codes.shape[1])  # rows for the learner to score after all others

    def add(self, scores: np.ndarray, counts: np.ndarray) -> None:
        rounds = self.seen + 1 + np.arange(len(scores))
        self.seen += len(scores)
        self.histograms.append(counts[:, np.isin(rounds, self.histogram_rounds)].astype(np.uint32))
        if len(self.probes):
            probed = scores[np.isin(rounds, self.surface_rounds), -len(self.probes) :]
            self.shades.append(np.rint(127.5 + 127.5 * np.tanh(probed)).astype(np.uint8))

    def detail(self, train: np.ndarray, y_train: np.ndarray) -> Detail:
        surface = None
        if self.shades:
            shown = slice(None, None, -(-len(train) // SURFACE_POINTS))
            shades = np.concatenate(self.shades).reshape(-1, *self.grid.shape[:2])
            surface = Surface(self.surface_rounds, shades, train[shown], y_train[shown])
        return Detail(self.histogram_rounds, np.concatenate(self.histograms, axis=1), surface)


def _grid(codes: np.ndarray) -> np.ndarray:
    """The code at the centre of each cell of an even grid over both features' codes."""
    spans = codes.max(axis=0).astype(np.int64) + 1
    sides = np.minimum(spans, SURFACE_SIDE)
    axes = [(np.arange(side) + 0.5) * span / side for side, span in zip(sides, spans, strict=True)]
    return np.stack(np.meshgrid(*axes), axis=-1).astype(codes.dtype)
