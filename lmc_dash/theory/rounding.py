"""Numbers as they are shown. Python, Plotly and the browser must all print the same digits."""

import numpy as np

STEPS = 10**5


def rounded(values: np.ndarray | float) -> np.ndarray:
    """Six decimals that round to four or fewer just as the exact value does, with halves going up.

    Each value moves to the middle of its step of 0.00001, which is never a tie. Whole numbers stay whole.
    """
    middle = np.sign(values) * (np.floor(np.abs(values) * STEPS + 1e-7) + 0.5) / STEPS
    whole = np.rint(values) + 0.0  # + 0.0 turns -0 into 0
    return np.where(abs(values - whole) < 1e-12, whole, middle.round(6))


def percent(share: float) -> str:
    """Only exactly none and exactly all are called 0% and 100%."""
    share = float(rounded(share))
    if share in (0, 1):
        return f"{share:.0%}"
    return "<0.1%" if share < 0.0005 else ">99.9%" if share > 0.9995 else f"{share:.1%}"


def short_percent(share: float) -> str:
    """For a share of the runs, which is usually a whole number of per cent."""
    return percent(share).replace(".0", "")
