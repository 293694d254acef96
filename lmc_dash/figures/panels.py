"""The panels that follow the mean of the runs, round by round. The player draws a cursor over them."""

import math
from typing import Literal, NamedTuple

import numpy as np

from lmc_dash.experiment.outcome import Outcome
from lmc_dash.figures.marks import HINDSIGHT, STYLES, marks
from lmc_dash.figures.remarks import very_unequal
from lmc_dash.figures.schema import Key, Panel
from lmc_dash.figures.theme import Figure, axis, colour, font, layout, numbers, spaced_rounds
from lmc_dash.theory.rounding import percent
from lmc_dash.theory.trajectories import Trajectories

MOST_BAND_ROUNDS = 300
FEW_RUNS = 5  # with fewer, an axis that held the intervals would flatten the means
# A baseline of more than this many times the greatest error is only named: a line would flatten them.
BASELINE_REACH = 2
DASHES = {"solid": "solid", "dashed": "5px,2px", "dotted": "2px,2px"}

TRAIN_HELP = "The share of the training rows that the model gets wrong."
TEST_HELP = "The share that the model gets wrong of the rows it has never seen."


class Line(NamedTuple):
    """How a measure is drawn and named."""

    label: str
    colour: str
    dash: Literal["solid", "dashed", "dotted"]
    help: str


LINES = {
    "train_error": Line("train", "ink", "solid", TRAIN_HELP),
    "test_error": Line("test", "test", "solid", TEST_HELP),
    "balanced_error": Line(
        "balanced",
        "first",
        "dashed",
        "Balanced error: the test error if every class counted equally. Ignoring a rare class costs little "
        "test error, but much of this.",
    ),
    "expressed": Line(
        "V",
        "middle",
        "solid",
        "Expressed information: how much the runs disagree on a row that they have not seen, in bits. It "
        "needs no test label. A model that always gives one answer has 0, however wrong it is.",
    ),
    "ify": Line(
        "label",
        "accent",
        "solid",
        "I(F;Y)/H(Y): how much the score tells of the training label. It is the height on the plane.",
    ),
    "ifx": Line(
        "row",
        "negative",
        "dashed",
        "I(F;X)/H(X): how much the score tells of which training row it is. It is the way across the plane.",
    ),
    "margin": Line(
        "margin",
        "margin",
        "dotted",
        "How sure the model is of the right training labels, on average: 1 is sure and right, −1 sure and "
        "wrong.",
    ),
}


def errors(outcome: Outcome) -> Panel:
    runs, held_out = outcome.trajectories, outcome.held_out
    fills = {
        name: fill
        for name, fill in (("train_error", "faint"), ("test_error", "test-band"))
        if name in runs.mean
    }
    bands = [band(runs.mean[name], runs.spread[name], fill) for name, fill in fills.items()]
    lines = {name: _line(name, runs.mean[name], ".2%") for name in fills}
    if held_out:
        balanced = {
            "balanced_error": _line("balanced_error", held_out.mean["balanced_error"], ".2%", held_out.rounds)
        }
        lines = balanced | lines if very_unequal(outcome.experiment.dataset) else lines | balanced
    highest = max(max(trace["y"]) for trace in (*bands, *lines.values()))
    baseline = runs.baseline_error
    if baseline is not None and baseline <= BASELINE_REACH * highest:
        highest = max(highest, baseline)
    frame = _with_phases(runs, error_axis(0, highest))
    if baseline is not None:
        _add_baseline(frame, baseline, [line["y"][-1] for line in lines.values()])
    dots = _mark_dots(runs, {"train_min": "train_error", "test_min": "test_error"})
    return {
        "name": "errors",
        "title": "Error",
        "help": "The mean over the runs, with one standard deviation either side. The baseline is the test "
        "error of always answering the commonest class. The shading gives the median run's phases. Click to "
        f"move to {'an' if runs.terms.round[0] in 'aeiou' else 'a'} {runs.terms.round}.",
        "keys": [{**_key(name), "number": name} for name in lines],
        "figure": {"data": [*bands, *lines.values(), *dots], "layout": frame},
        "cursor": True,
    }


def expressed(outcome: Outcome) -> Panel | None:
    """V and the test error, each on an axis of its own from 0."""
    runs, held_out = outcome.trajectories, outcome.held_out
    if not held_out or "expressed" not in held_out.mean:
        return None
    bits, wrong = held_out.mean["expressed"], runs.mean["test_error"]
    frame = by_round(runs.rounds, error_axis(0, bits.max()), runs.terms.round)
    frame["yaxis"] |= axis("V, in bits", tickformat=".3~f", tickfont=font(10.5, LINES["expressed"].colour))
    frame["yaxis2"] = error_axis(0, wrong.max()) | {"title": {"text": ""}, "tickfont": font(10.5, "test")}
    frame["yaxis2"] |= {"overlaying": "y", "side": "right", "showgrid": False, "tickmode": "auto"}
    frame["margin"] |= {"r": 40, "t": 6}
    lines = [
        _line("expressed", bits, ".4f", held_out.rounds),
        _line("test_error", wrong, ".2%") | {"yaxis": "y2"},
    ]
    return {
        "name": "expressed",
        "title": "Expressed information",
        "help": "V, on the left axis, is how much models fitted to different splits disagree on rows that "
        "they have not seen. The test error is on the right axis.",
        "keys": [_key("expressed"), _key("test_error")],
        "figure": {"data": lines, "layout": frame},
        "cursor": True,
    }


def information(runs: Trajectories) -> Panel:
    names = ("ify", "ifx", "margin")
    low = min(0, float(runs.mean["margin"].min()) - 0.05)
    lines = [_line(name, runs.mean[name], ".4f") for name in names]
    return {
        "name": "information",
        "title": "Information",
        "help": "The plane's two axes and the margin, measured on the training rows. Click to move there.",
        "keys": [_key(name) for name in names],
        "figure": {
            "data": lines + _mark_dots(runs, {"margin_max": "margin", "lmc": "ifx"}),
            "layout": _with_phases(runs, axis("Share", range=[low, 1.12], dtick=0.5)),
        },
        "cursor": True,
    }


def error_axis(lowest: float, highest: float) -> Figure:
    span = max(highest - lowest, 0.01)
    limits = [float(lowest - 0.06 * span), float(lowest + 1.08 * span)]
    return axis("Error", range=limits, tickformat=".1~%", nticks=5)


def by_round(rounds: int, yaxis: Figure, unit: str = "round") -> Figure:
    """Rounds on a log axis, since nearly everything happens in the first few."""
    ticks = [tick for tick in (1, 2, 5, 10, 20, 50, 100, 200, 500) if tick <= rounds]
    span = math.log10(max(rounds, 2))
    xaxis = axis(
        unit.capitalize(),
        type="log",
        range=[-0.02 * span, 1.03 * span],
        tickvals=ticks if rounds <= 500 else [1, 10, 100, 1000],
        tickformat=",d",
        showspikes=False,
        unifiedhovertitle={"text": f"{unit.capitalize()} %{{x:,}}"},
    )
    return layout(50, 14, 18, 36, xaxis=xaxis, yaxis=yaxis, hovermode="x unified")


def curve(rounds: np.ndarray, values: np.ndarray, label: str, hue: str, digits: str, dash: str) -> Figure:
    return {
        "x": rounds.tolist(),
        "y": numbers(values),
        "name": label,
        "mode": "lines" if len(rounds) > 1 else "markers",
        "line": {"color": colour(hue), "width": 1.8, "dash": dash},
        "hovertemplate": f"%{{fullData.name}} %{{y:{digits}}}<extra></extra>",
    }


def band(mean: np.ndarray, width: np.ndarray, fill: str) -> Figure:
    """So much either side of a mean, at every round, and not below 0."""
    rounds = spaced_rounds(len(mean), MOST_BAND_ROUNDS)
    top, bottom = (mean + width)[rounds - 1], np.maximum(mean - width, 0)[rounds - 1]
    return {
        "x": [*rounds.tolist(), *rounds[::-1].tolist()],
        "y": numbers(np.concatenate([top, bottom[::-1]])),
        "mode": "none",
        "fill": "toself",
        "fillcolor": colour(fill),
        "hoverinfo": "skip",
    }


def _line(name: str, values: np.ndarray, digits: str, rounds: np.ndarray | None = None) -> Figure:
    label, hue, dash, _ = LINES[name]
    rounds = np.arange(1, len(values) + 1) if rounds is None else rounds
    return curve(rounds, values, label, hue, digits, DASHES[dash])


def _key(name: str) -> Key:
    line = LINES[name]
    return {"label": line.label, "help": line.help, "colour": line.colour, "dash": line.dash}


def _add_baseline(frame: Figure, baseline: float, line_ends: list[float]) -> None:
    """A dotted line, if it is in range. Its name goes above, below or in the corner: clear of the lines."""
    limits = frame["yaxis"]["range"]
    room = 0.16 * limits[1]  # a line of text
    label: Figure = {
        "text": f"baseline {percent(baseline)}",
        "showarrow": False,
        "font": font(10),
        "borderpad": 0,
    }
    label |= {"xref": "paper", "x": 0.975, "xanchor": "right"}
    if baseline > limits[1]:
        label["text"] += " ↑"
        places = []
    else:
        ends = {"xref": "paper", "x0": 0, "x1": 1, "y0": baseline, "y1": baseline}
        line = {"color": colour("muted"), "width": 1, "dash": DASHES["dotted"]}
        frame["shapes"].append({"type": "line", **ends, "line": line})
        places = [baseline, baseline - room]
    corner = max(limits[1] - room, max(line_ends) + room)
    bottom = next(
        (y for y in places if y >= 0 and not any(y <= end <= y + room for end in line_ends)), corner
    )
    limits[1] = max(limits[1], bottom + room)
    frame["annotations"].append(label | {"y": bottom + room / 2, "yanchor": "middle"})


def _mark_dots(runs: Trajectories, curve_of: dict[str, str]) -> list[Figure]:
    dots = []
    for mark in marks(runs):
        if mark.name in curve_of and mark.round:
            style = STYLES[mark.name]
            marker = {
                "symbol": style.symbol,
                "size": 8 if style.size <= 10 else 11,
                "color": colour(style.colour),
                "line": {"width": 1.6 if style.symbol.endswith("open") else 0},
            }
            dots.append(
                {
                    "x": [mark.round],
                    "y": numbers(runs.mean[curve_of[mark.name]][[mark.round - 1]]),
                    "mode": "markers",
                    "marker": marker,
                    "cliponaxis": False,
                    "hoverinfo": "skip",
                    "meta": {"from": mark.round, "hindsight": mark.name in HINDSIGHT},
                }
            )
    return dots


def _with_phases(runs: Trajectories, yaxis: Figure) -> Figure:
    """A layout by round, shaded by the median run's phases."""
    fitted, compressed = runs.median_phases
    frame: Figure = by_round(runs.rounds, yaxis, runs.terms.round) | {"shapes": [], "annotations": []}
    for start, end, name, fill in (
        (1, fitted, "fitting", "fitting"),
        (fitted, compressed, "compressing", "compressing"),
        (compressed, runs.rounds, "at rest", None),
    ):
        if end <= start:
            continue
        if fill:
            box = {"x0": start, "x1": end, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
            frame["shapes"].append({"type": "rect", **box, "fillcolor": colour(fill), "line": {"width": 0}})
        frame["annotations"].append({"text": name, "x": math.log10(start * end) / 2})
    _spread_out(frame["annotations"], *frame["xaxis"]["range"])
    return frame


def _spread_out(labels: list[Figure], left: float, right: float) -> None:
    """Puts labels above the plot, moved sideways just enough that none overlaps another or the edge."""
    halves = [0.0115 * (len(label["text"]) + 2.5) * (right - left) for label in labels]
    for label, half in zip(labels, halves, strict=True):
        label["x"] = max(label["x"], left + half)
        left = label["x"] + half
    for label, half in zip(labels[::-1], halves[::-1], strict=True):
        label["x"] = min(label["x"], right - half)
        right = label["x"] - half
        label |= {"y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False, "font": font(10.5)}
