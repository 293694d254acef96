"""The look of one experiment among several."""

from typing import NamedTuple

SYMBOLS = ("circle", "square", "diamond", "triangle-up")
COLOURS = 7


class Series(NamedTuple):
    colour: str
    symbol: str
    dash: str


def series_style(number: int) -> Series:
    """No two of the first 28 share both colour and symbol."""
    dash = "solid" if number < COLOURS else "6px,3px"
    return Series(f"series-{number % COLOURS}", SYMBOLS[number % len(SYMBOLS)], dash)
