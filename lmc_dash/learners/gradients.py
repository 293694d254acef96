"""Gradients, Newton steps, and the integer tallies that splits are chosen by.

A tally is one int64: a sum of fixed-point gradients in its high bits, and a count of rows in its low bits.
Tallies add and subtract exactly, so nothing cancels, and equal splits have exactly equal gains.
"""

from typing import NamedTuple

import numpy as np

from lmc_dash.compiler import exp, kernel

# Rows whose fixed-point gradients sum, in size, to less than this have too few digits, and are weighed again.
LIGHT = 2**30
# Under log loss, the Newton step of a confidently wrong leaf grows exponentially, and would overflow.
LONGEST_STEP = 1e4


class Gradients(NamedTuple):
    signs: np.ndarray  # each training row's label, as +1 or -1
    log_loss: bool
    count_bits: int
    values: np.ndarray  # negative gradients, up to a factor that the rows of a node share
    hessian_ratios: np.ndarray  # each row's second derivative over its negative gradient
    tallies: np.ndarray  # each row's own
    spare: np.ndarray


def gradients_for(y: np.ndarray, loss: str) -> Gradients:
    signs, rows = np.where(y, 1.0, -1.0), len(y)
    return Gradients(
        signs,
        log_loss=loss == "log",
        count_bits=rows.bit_length(),
        values=np.empty(rows),
        hessian_ratios=signs.copy(),
        tallies=np.empty(rows, np.int64),
        spare=np.empty(rows),
    )


@kernel
def weigh(gradients: Gradients, scores: np.ndarray, rows: np.ndarray) -> tuple[int, int]:
    """Sets these rows' gradients, scaled so that the largest is near 1, and adds them up as `add_up` does."""
    # Gathering first keeps the loops over `exp` contiguous, so that they vectorise.
    signs, sizes = gradients.signs, gradients.spare[: len(rows)]
    least = np.inf
    for place in range(len(rows)):
        sizes[place] = margin = signs[rows[place]] * scores[rows[place]]
        least = min(least, margin)
    if gradients.log_loss:
        # The size is 1 / (1 + exp(2 * margin)), here over `scale`.
        least = max(least, 0.0)
        scale = exp(-2 * least)
        for place in range(len(rows)):
            sizes[place] = exp(2 * (sizes[place] - least))
        for place, row in enumerate(rows):
            odds = sizes[place]
            sizes[place] = 1 / (odds + scale)
            gradients.hessian_ratios[row] = signs[row] * 2 * odds / (odds + scale)
    else:
        for place in range(len(rows)):
            sizes[place] = exp(least - sizes[place])
    return _store(gradients, rows, sizes)


@kernel
def _store(gradients: Gradients, rows: np.ndarray, sizes: np.ndarray) -> tuple[int, int]:
    bound = 0  # on the sum of the sizes; a sum of floats would not vectorise
    for place in range(len(rows)):
        bound += int(sizes[place] * 2**30) + 1
    unit = 2.0 ** (30 + 62 - gradients.count_bits) / bound
    total = abs_sum = 0
    for place in range(len(rows)):
        row = rows[place]
        gradients.values[row] = value = gradients.signs[row] * sizes[place]
        fixed = int(value * unit)
        gradients.tallies[row] = tally = (fixed << gradients.count_bits) + 1
        total += tally
        abs_sum += abs(fixed)
    return total, abs_sum


@kernel
def add_up(gradients: Gradients, rows: np.ndarray) -> tuple[int, int]:
    """The rows' tally, and the sum of their fixed-point gradients' absolute values."""
    tally = abs_sum = 0
    for row in rows:
        tally += gradients.tallies[row]
        abs_sum += abs(gradients.tallies[row] >> gradients.count_bits)
    return tally, abs_sum


@kernel
def agree(gradients: Gradients, rows: np.ndarray) -> bool:
    """Whether each row alone would take the same step. If so, no split of them can change a score."""
    ratio = gradients.hessian_ratios[rows[-1]]
    for row in rows:  # noqa: SIM110 (numba cannot compile a generator here)
        if gradients.hessian_ratios[row] != ratio:
            return False
    return True


@kernel
def newton_step(gradients: Gradients, rows: np.ndarray, agreed: bool) -> float:
    slope, curvature = 1.0, gradients.hessian_ratios[rows[0]]
    if not agreed:
        slope = curvature = 0.0
        for row in rows:
            slope += gradients.values[row]
            curvature += gradients.values[row] * gradients.hessian_ratios[row]
    return min(max(slope / curvature, -LONGEST_STEP), LONGEST_STEP)
