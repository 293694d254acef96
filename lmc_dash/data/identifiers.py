"""Columns that name rows and measure nothing. They make any data look noiseless."""

import re

import numpy as np

IDENTIFIER = "an identifier, which would make any data look noiseless"

_ID_WORDS = {"id", "uid", "uuid", "guid", "rowid", "userid", "customerid", "patientid", "identifier"}
_SERIAL_WORDS = {"no", "nr", "num", "number", "key", "code", "row", "serial", "account", "phone", "record"}
_FEWEST_ROWS = 8  # among fewer, a column is often distinct by chance


def is_identifier(name: str, kind: str, values: np.ndarray) -> bool:
    if kind == "date" or (values[:100] % 1 > 0).any():
        return False
    if kind == "category" and np.fmax.reduce(values) < min(20, len(values) / 2 - 1):
        return False
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)] or [""]
    is_named_id, is_named_serial = bool(_ID_WORDS & {words[0], words[-1]}), words[-1] in _SERIAL_WORDS
    first = values[:100].tolist()
    if kind == "number" and not (is_named_id or is_named_serial) and len(set(first)) < len(first):
        return False  # which spares most columns a sort
    present = values[~np.isnan(values)]
    if len(present) < _FEWEST_ROWS or (present != np.floor(present)).any():
        return False
    with np.errstate(over="ignore"):
        steps = np.diff(np.sort(present))
    distinct = int(np.count_nonzero(steps)) + 1
    all_distinct = distinct == len(present)
    if is_named_id and (all_distinct or distinct > max(20, len(values) / 10)):
        return True
    if kind == "category":
        return distinct > len(values) / 2 and (all_distinct or distinct > 20)
    if is_named_serial and distinct >= 0.98 * len(present):
        return True
    # Measurements that often come within 1 of each other would sometimes be equal. Serial numbers never are.
    return all_distinct and bool((steps == 1).sum() >= 20 or (steps == steps[0]).all())


def may_be_identifier(values: np.ndarray) -> bool:
    """Whether they are long whole numbers that never repeat: customer numbers, or else sums of money."""
    first = values[:100]
    if len(values) < 20 or not ((first >= 10_000) & (first % 1 == 0)).all():
        return False
    return len(np.unique(values)) == len(values)
