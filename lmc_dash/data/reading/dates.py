"""Dates, as numbers of days."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from lmc_dash.data.reading import notation
from lmc_dash.data.table import days

_MOST_FORMATS = 3  # in one column: some cells may lack the time of day, or come from another program
_SHORT_DATES = ("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%y", "")
_TIMES = ("", "%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
_UNGUESSED = [f"{date} {time}".strip() for date in _SHORT_DATES for time in _TIMES if date or time]


def in_format(text: Sequence[str] | np.ndarray, form: str) -> np.ndarray:
    """Each cell's day under one strptime format, or NaN."""
    return days(pd.to_datetime(pd.Series(text, dtype=object), format=form, errors="coerce", utc=True))


def read_dates(text: np.ndarray) -> tuple[np.ndarray, bool]:
    """Each cell's day or NaN, and whether the order of day and month is in doubt."""
    values, orders = np.full(len(text), np.nan), set()
    for _ in range(_MOST_FORMATS):
        unread = text[np.isnan(values)]
        forms = _best_formats([*filter(notation.is_date, unread[:: len(unread) // 50 + 1])])
        if not forms:
            break
        readings = {form: in_format(unread, form) for form in forms}
        form = min(forms, key=lambda each: np.isnan(readings[each]).sum())
        values[np.isnan(values)] = best = readings[form]
        for rival, reading in readings.items():
            as_good = np.isnan(reading).sum() == np.isnan(best).sum()
            if rival == form or (as_good and not np.array_equal(reading, best, equal_nan=True)):
                orders.add(rival[:2] + rival[3:5])
    return values, {"%d%m", "%m%d"} <= orders


def _best_formats(sample: list[str]) -> list[str]:
    """The strptime formats that fit most of the sample, day first before month first."""
    if not sample:
        return []
    if np.isfinite(in_format(sample, "ISO8601")).mean() >= 0.5:
        return ["ISO8601"]
    with warnings.catch_warnings(action="ignore"):  # pandas warns when a cell cannot be day first
        guesses = [guess_datetime_format(cell, dayfirst=first) for first in (True, False) for cell in sample]
    fits = {
        form: np.isfinite(in_format(sample, form)).sum()
        for form in dict.fromkeys([*filter(None, guesses), *_UNGUESSED])
        # Nobody writes year, day, month; nor the month first with points.
        if form[:2] + form[3:5] != "%Y%d" and form[:3] != "%m."
    }
    return [form for form, count in fits.items() if count == max(fits.values()) > 0]
