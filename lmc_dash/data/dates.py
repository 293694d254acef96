"""Dates, as numbers of days."""

import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from lmc_dash.data import notation

_SPREADSHEET_DAY_OF_1970 = 25569
_MOST_LAYOUTS = 3  # in one column: some cells may lack the time of day, or come from another program
_UNGUESSED = ("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%y", "%H:%M:%S", "%H:%M")


def days(moments: pd.Series) -> np.ndarray:
    """Dates as spreadsheets number them, so that a column reads the same with or without its date format."""
    stamps = moments.to_numpy("datetime64[ms]")  # in UTC, where they have a time zone
    return (stamps - np.datetime64(0, "ms")) / np.timedelta64(1, "D") + _SPREADSHEET_DAY_OF_1970


def read_dates(text: pd.Series) -> tuple[np.ndarray, bool]:
    """Each cell's day or NaN, and whether the order of day and month is in doubt."""
    values, orders = np.full(len(text), np.nan), set()
    for _ in range(_MOST_LAYOUTS):
        unread = text[np.isnan(values)]
        layouts = _best_layouts([*filter(notation.is_date, unread[:: len(unread) // 50 + 1])])
        if not layouts:
            break
        readings = {layout: _read(unread, layout) for layout in layouts}
        layout = min(layouts, key=lambda each: np.isnan(readings[each]).sum())
        values[np.isnan(values)] = best = readings[layout]
        for rival, reading in readings.items():
            as_good = np.isnan(reading).sum() == np.isnan(best).sum()
            if rival == layout or (as_good and not np.array_equal(reading, best, equal_nan=True)):
                orders.add(rival[:2] + rival[3:5])
    return values, {"%d%m", "%m%d"} <= orders


def _read(text: pd.Series, layout: str) -> np.ndarray:
    return days(pd.to_datetime(text, format=layout, errors="coerce", utc=True, cache=False))


def _best_layouts(sample: list[str]) -> list[str]:
    """The strptime formats that fit most of the sample, day first before month first."""
    if not sample:
        return []
    if np.isfinite(_read(pd.Series(sample), "ISO8601")).mean() >= 0.5:
        return ["ISO8601"]
    with warnings.catch_warnings(action="ignore"):  # pandas warns when a cell cannot be day first
        guesses = [guess_datetime_format(cell, dayfirst=first) for first in (True, False) for cell in sample]
    fits = {
        layout: np.isfinite(_read(pd.Series(sample), layout)).sum()
        for layout in dict.fromkeys([*filter(None, guesses), *_UNGUESSED])
        # Nobody writes year, day, month; nor the month first with points.
        if layout[:2] + layout[3:5] != "%Y%d" and layout[:3] != "%m."
    }
    return [layout for layout, count in fits.items() if count == max(fits.values()) > 0]
