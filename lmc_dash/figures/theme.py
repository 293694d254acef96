"""The one palette of the page and its figures, and the look that all figures share."""

import html
from typing import Any

import numpy as np

from lmc_dash.theory.rounding import rounded

Figure = dict[str, Any]

# name: (light, dark). Figures write var(--name), as CSS does, and are given a theme when they are drawn.
PALETTE = {
    "page": ("#f5f4f0", "#12151a"),
    "card": ("#ffffff", "#1a1e25"),
    "ink": ("#1c2128", "#eceef1"),
    "muted": ("#59616d", "#a3abb8"),
    "rule": ("#dfded8", "#313742"),
    "grid": ("#efeeea", "#252a33"),
    "accent": ("#17597a", "#7cc4e8"),
    "region": ("rgba(23,89,122,0.055)", "rgba(124,196,232,0.06)"),
    "edge": ("#7d98a8", "#5f7b8c"),
    "faint": ("rgba(70,85,100,0.16)", "rgba(190,205,220,0.15)"),
    "fitting": ("rgba(230,159,0,0.10)", "rgba(240,185,70,0.09)"),
    "compressing": ("rgba(42,157,143,0.12)", "rgba(69,194,177,0.11)"),
    "early": ("#eaa520", "#f5c04e"),
    "middle": ("#2a9d8f", "#45c2b1"),
    "late": ("#1d3a63", "#7f9ff0"),
    "first": ("#1f63d6", "#6aa2ff"),
    "test": ("#bb2a9c", "#f07ad6"),
    "test-band": ("rgba(187,42,156,0.13)", "rgba(240,122,214,0.16)"),
    "margin": ("#13803f", "#55cf85"),
    "star": ("#d92b20", "#ff6b5e"),
    "negative": ("#b85c00", "#f2a047"),
    "positive": ("#0b6fb3", "#5fb4f0"),
    "class-0": ("#b85c00", "#f2a047"),
    "class-1": ("#0b6fb3", "#5fb4f0"),
    "class-2": ("#12875f", "#4fd0a0"),
    "class-3": ("#b5388f", "#ef8fd0"),
    "class-4": ("#6a4fc9", "#a999f5"),
    "class-5": ("#8f8400", "#e3dc55"),
    "class-6": ("#c9302c", "#ff7d73"),
    "class-7": ("#0a97a8", "#62e0ea"),
    "class-8": ("#6b4630", "#c4a088"),
    "class-9": ("#4d5560", "#c3c9d1"),
    "heat-low": ("#eef4f7", "#1e2933"),
    "heat-high": ("#4f9fc8", "#2a7299"),
    # Okabe and Ito's colours, for experiments side by side.
    "series-0": ("#0072b2", "#56b4e9"),
    "series-1": ("#d55e00", "#f2894a"),
    "series-2": ("#009e73", "#3ccb9f"),
    "series-3": ("#cc79a7", "#e59cc4"),
    "series-4": ("#c78a00", "#f0d442"),
    "series-5": ("#3b4149", "#d5d9df"),
    "series-6": ("#56b4e9", "#8a8ff5"),
}


def colour(name: str) -> str:
    return f"var(--{name})"


_LIGHT = {colour(name): light for name, (light, _) in PALETTE.items()}


def in_light_theme(part: Any) -> Any:
    """A figure with real colours, for use outside the page."""
    if isinstance(part, dict):
        return {key: in_light_theme(value) for key, value in part.items()}
    if isinstance(part, list):
        return [in_light_theme(value) for value in part]
    return _LIGHT.get(part, part) if isinstance(part, str) else part


def class_colours(classes: int) -> list[str]:
    return ["negative", "positive"] if classes == 2 else [f"class-{label}" for label in range(classes)]


def text(words: str, most: int = 60) -> str:
    """Users' words for a figure, where Plotly would otherwise read tags, %{templates} and $formulas$."""
    escaped = html.escape(words if len(words) <= most else words[: most - 1] + "…", quote=False)
    return escaped.replace("%{", "&#37;{").replace("$", "&#36;")


def numbers(array: np.ndarray) -> list[Any]:
    """Finer than any screen, a third of the size, and safe to round again."""
    return rounded(array).tolist()


def spaced_rounds(rounds: int, most: int) -> np.ndarray:
    """Every round if that many fit; else the early ones, then ever wider steps to the last."""
    if rounds <= most:
        return np.arange(1, rounds + 1)
    return np.arange(most) + np.geomspace(1, rounds - most + 1, most).round().astype(np.int64)


def font(size: float, name: str = "muted") -> Figure:
    return {"size": size, "color": colour(name)}


def axis(title: str = "", size: float = 11, **options: Any) -> Figure:
    return {
        "title": {"text": title, "font": font(size), "standoff": 6},
        "tickfont": font(size - 0.5),
        "gridcolor": colour("grid"),
        "linecolor": colour("rule"),
        "showline": True,
        "ticklabelstandoff": 3,
        "zeroline": False,
        "fixedrange": True,
        "automargin": False,
        **options,
    }


def layout(left: int, right: int, top: int, bottom: int, **options: Any) -> Figure:
    return {
        "margin": {"l": left, "r": right, "t": top, "b": bottom, "autoexpand": False},
        "font": {"family": "Inter, Helvetica, Arial, sans-serif", **font(12, "ink")},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "hoverlabel": {"bgcolor": colour("card"), "bordercolor": colour("edge"), "font": font(12, "ink")},
        "showlegend": False,
        "dragmode": False,
        **options,
    }
