"""The 95% Student interval of a mean."""

import math
from functools import cache

import numpy as np

COVERAGE = 0.95


def half_width(values: np.ndarray) -> np.ndarray:
    """Of the interval for the mean over the first axis. One value gives 0."""
    if len(values) == 1:
        return np.zeros(values.shape[1:])
    return critical_t(len(values) - 1) * values.std(axis=0, ddof=1) / math.sqrt(len(values))


@cache
def critical_t(degrees: int) -> float:
    """SciPy has this too, but takes far longer to import than a stored experiment takes to read.

    The angle atan(t / √degrees) has a density in proportion to cos^(degrees - 1), whose integral is concave,
    so Newton's method climbs to the answer from 0.
    """
    power, angle = degrees - 1, 0.0
    area = COVERAGE * _cosine_integral(power, math.pi / 2)
    while (step := (area - _cosine_integral(power, angle)) / math.cos(angle) ** power) > 1e-14:
        angle += step
    return math.sqrt(degrees) * math.tan(angle)


def _cosine_integral(power: int, angle: float) -> float:
    """Of cos^power from 0 to the angle, by the reduction formula."""
    sine, cosine = math.sin(angle), math.cos(angle)
    integral = sine if power % 2 else angle
    for n in range(2 + power % 2, power + 1, 2):
        integral = (cosine ** (n - 1) * sine + (n - 1) * integral) / n
    return integral
