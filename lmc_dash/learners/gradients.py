"""Gradients, Newton steps, and the integer tallies that splits are chosen by.

A tally is one int64: a sum of fixed-point gradients in its high bits, and a count of rows in its low bits.
Tallies add and subtract exactly, so nothing cancels, and equal splits have exactly equal gains.
"""

from typing import NamedTuple

import numpy as np

from lmc_dash.compiler import kernel

# Rows whose fixed-point gradients sum, in size, to less than this have too few digits, and are weighed again.
LIGHT = 2**30
# Under log loss, the Newton step of a confidently wrong leaf grows exponentially, and would overflow.
LONGEST_STEP = 1e4


class Gradients(NamedTuple):
    signs: np.ndarray  # each training row's label, as +1 or -1
    log_loss: bool
    count_bits: int
    values: np.ndarray  # negative gradients, up to a factor that the rows of a node share
    bends: np.ndarray  # each row's second derivative over its negative gradient
    tallies: np.ndarray


def gradients_for(y: np.ndarray, loss: str) -> Gradients:
    signs, rows = np.where(y, 1.0, -1.0), len(y)
    return Gradients(
        signs, loss == "log", rows.bit_length(), np.empty(rows), signs.copy(), np.empty(rows, np.int64)
    )


@kernel
def weigh(gradients: Gradients, scores: np.ndarray, rows: np.ndarray) -> None:
    """Sets the gradients of these rows, scaled so that the largest is near 1 however small the loss is."""
    signs, values = gradients.signs, gradients.values
    least = np.inf
    for row in rows:
        least = min(least, signs[row] * scores[row])
    mass = 0.0
    if gradients.log_loss:
        least = max(least, 0.0)
        scale = np.exp(-2 * least)
        for row in rows:
            odds = np.exp(2 * (signs[row] * scores[row] - least))
            values[row] = signs[row] / (odds + scale)
            gradients.bends[row] = signs[row] * max(2 / (1 + scale / odds), 1e-300)
            mass += abs(values[row])
    else:
        for row in rows:
            values[row] = signs[row] * np.exp(least - signs[row] * scores[row])
            mass += abs(values[row])
    unit = (1 << (62 - gradients.count_bits)) / mass
    for row in rows:
        gradients.tallies[row] = (np.int64(values[row] * unit) << gradients.count_bits) + 1


@kernel
def add_up(gradients: Gradients, rows: np.ndarray) -> tuple[int, int]:
    """The rows' tally, and their mass: the sum of their fixed-point gradients' sizes."""
    tally = mass = 0
    for row in rows:
        tally += gradients.tallies[row]
        mass += abs(gradients.tallies[row] >> gradients.count_bits)
    return tally, mass


@kernel
def agree(gradients: Gradients, rows: np.ndarray) -> bool:
    """Whether each row alone would take the same step. If so, no split of them can change a score."""
    bend = gradients.bends[rows[-1]]
    for row in rows:  # noqa: SIM110 (numba cannot compile a generator here)
        if gradients.bends[row] != bend:
            return False
    return True


@kernel
def newton_step(gradients: Gradients, rows: np.ndarray, agreed: bool) -> float:
    slope, curvature = 1.0, gradients.bends[rows[0]]
    if not agreed:
        slope = curvature = 0.0
        for row in rows:
            slope += gradients.values[row]
            curvature += gradients.values[row] * gradients.bends[row]
    return min(max(slope / curvature, -LONGEST_STEP), LONGEST_STEP)
