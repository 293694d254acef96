"""The picture of several experiments: their planes, a heat map, or the evidence plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from lmc_dash.data.words import counted
from lmc_dash.errors import InputError
from lmc_dash.experiment.comparison import Comparison
from lmc_dash.experiment.evidence import PREDICTORS, Evidence, evidence
from lmc_dash.experiment.grid import Grid
from lmc_dash.figures import planes, study
from lmc_dash.figures.captions import caption, for_print, title
from lmc_dash.figures.multiples import printed_size
from lmc_dash.figures.plane import REGION
from lmc_dash.figures.remarks import above_the_ceiling
from lmc_dash.figures.schema import Panel, Picture
from lmc_dash.figures.series import series_style
from lmc_dash.figures.study import MEASURES
from lmc_dash.figures.theme import Figure
from lmc_dash.settings import SPECS, VIEW_SPECS, Spec

MOST_PLANES = 24
PLOTS = ("plane", "heatmap", "evidence")
ABOUT_PREDICTORS = {
    "distance": "How far from the star the mean ends. If compression explains generalisation, the nearer "
    "experiments have less test error, and ρ is near +1.",
    "expressed": "How much the runs disagree about rows that they have not seen. It needs no test label. "
    "A model that has learnt nothing also has none.",
}
ABOUT_RHO = (
    "ρ is Spearman's rank correlation: +1 if it ranks the experiments as test error does, −1 if in reverse."
)


@dataclass(frozen=True)
class Look:
    """How a comparison is drawn. None leaves a choice to `for_experiments`."""

    show: str = "mean"
    axes: str = "fit"
    plot: str | None = None
    measure: str | None = None

    def __post_init__(self) -> None:
        choices = {"plot": PLOTS, "measure": tuple(MEASURES)}
        specs = VIEW_SPECS | {name: Spec(name, "", kind=str, choices=each) for name, each in choices.items()}
        for name, given in vars(self).items():
            if given is not None:
                object.__setattr__(self, name, specs[name].read(name, given))

    def for_experiments(self, count: int, grid: Grid | None, held_out: bool) -> "Look":
        """With every choice made, or an InputError if these experiments cannot be drawn so."""
        plots = plots_for(count, grid)
        plot = self.plot or ("heatmap" if self.measure and grid else plots[0])
        if plot not in plots:
            needs = "a sweep" if plot == "heatmap" else f"at most {MOST_PLANES} experiments"
            raise InputError(f"The plot {plot} takes {needs}. Choose {' or '.join(plots)}.")
        usual = "final_test_error" if plot != "evidence" else "expressed" if held_out else "distance"
        measure = self.measure or usual
        if plot == "evidence" and measure not in PREDICTORS:
            raise InputError(f"The evidence plot's measure is {' or '.join(PREDICTORS)}, not {measure}.")
        if MEASURES[measure].needs_held_out and not held_out:
            raise InputError(f"The measure {measure} is taken only with the setting held_out on.")
        return Look(self.show, self.axes, plot, measure)


def plots_for(count: int, grid: Grid | None) -> list[str]:
    """Those that can be drawn, the usual one first."""
    plots = ["plane"] if count <= MOST_PLANES else []
    if grid:
        plots.insert(0 if len(grid.over) == 2 else len(plots), "heatmap")
    return [*plots, "evidence"]


def comparison_picture(comparison: Comparison, look: Look, asked_runs: Sequence[int] = ()) -> Picture:
    """`asked_runs` has the runs that each experiment is to have, if some may still be missing."""
    held_out = any(outcome is None or outcome.held_out for outcome in comparison.results)
    look = look.for_experiments(len(comparison.labels), comparison.grid, held_out)
    if look.plot == "plane":
        return _planes(comparison, look)
    assert look.measure
    if look.plot == "evidence":
        return _evidence(comparison, look.measure)
    return _heat_map(comparison, look.measure, asked_runs)


def _planes(comparison: Comparison, look: Look) -> Picture:
    pairs = enumerate(zip(comparison.labels, comparison.results, strict=True))
    named = [planes.Named(number, label, outcome) for number, (label, outcome) in pairs if outcome]
    count, errors = len(comparison.labels), planes.error_panels(named)
    headline = f"{counted(count, 'experiment')} side by side."
    above = above_the_ceiling(comparison.outcomes)
    if look.show == "mean" and planes.share_a_star(named):
        sentence = f"Each path starts at its own symbol and heads for the star. {above}".strip()
        figure = planes.overlay(named, look.axes)
        explanation = f"Each path starts at its symbol. {above}".strip()
        return _picture(comparison, figure, errors, (headline, sentence), explanation, coloured=True)
    figure = planes.apart(named, look.show, look.axes)
    sentence = f"Each has a plane of its own, with its own marks and star. {above}".strip()
    explanation = f"{REGION} {above}".strip()
    picture = _picture(comparison, figure, errors, (headline, sentence), explanation, coloured=True)
    picture["legend"] = planes.legend(named)
    return picture


def _heat_map(comparison: Comparison, name: str, asked_runs: Sequence[int]) -> Picture:
    assert comparison.grid
    measure = MEASURES[name]
    over = " and ".join(
        SPECS[each].label.lower() if each in SPECS else "data set" for each in comparison.grid.over
    )
    headline = f"{measure.label}, by {over}."
    rows = sorted(
        (row for row in comparison.rows if row and row[name] is not None), key=lambda row: row[name]
    )
    sentence = "No experiment has a value for it."
    if rows:
        least, most = (f"{measure.spelt(row[name])} ({row['experiment']})" for row in (rows[0], rows[-1]))
        sentence = f"From {least} to {most}."
    if any(row and row["runs"] < runs for row, runs in zip(comparison.rows, asked_runs, strict=False)):
        sentence += " A number in brackets still lacks runs."
    figure = study.heat_map(comparison, comparison.grid, name, asked_runs)
    beside = [_evidence_panel(comparison, predictor) for predictor in PREDICTORS]
    picture = _picture(comparison, figure, beside, (headline, sentence), f"{headline} {sentence}", still=True)
    if len(groups := evidence(comparison, PREDICTORS[0])) == 1:  # so the panels have a point for each cell
        entries = study.legend(groups, comparison.grid)
        picture["legend"] = entries if len(entries) > 1 else []
    return picture


def _evidence(comparison: Comparison, predictor: str) -> Picture:
    groups = evidence(comparison, predictor)
    headline = f"Does {MEASURES[predictor].label.lower()} predict test error?"
    figure = study.evidence_plot(groups, comparison.grid, predictor) if groups else _nothing(comparison)
    # With one group, its own panel would only repeat the main figure.
    others = [each for each in PREDICTORS if each != predictor or len(groups) > 1]
    beside = [_evidence_panel(comparison, each) for each in others]
    sentence = f"{_finding(groups)} {ABOUT_RHO}".strip()
    explanation = f"A point is an experiment. {sentence}"
    picture = _picture(comparison, figure, beside, (headline, sentence), explanation, still=True)
    picture["legend"] = study.legend(groups, comparison.grid)
    return picture


def _finding(groups: Sequence[Evidence]) -> str:
    found = [group.correlation for group in groups if group.correlation is not None]
    if len(found) < 2:
        return ""
    positive = sum(each > 0 for each in found)
    return f"The median ρ is {study.signed(median(found))}, and {positive} of {len(found)} are positive."


def _evidence_panel(comparison: Comparison, predictor: str) -> Panel:
    groups, words = evidence(comparison, predictor), MEASURES[predictor].label
    if not groups:
        figure = _nothing(comparison)
    elif len(groups) == 1:
        figure = study.evidence_panel(groups[0], comparison.grid, predictor)
        words += ": " + study.correlation_in_words(groups[0]).replace(" = ", "\N{NBSP}=\N{NBSP}")
    elif any(group.correlation is not None for group in groups):
        figure = study.correlations_panel(groups)
    else:
        figure = study.message("ρ takes three experiments that differ, on one data set and level of noise.")
    help = f"{ABOUT_PREDICTORS[predictor]} {ABOUT_RHO} Data sets and levels of label noise are never pooled."
    return {"name": f"{predictor}-evidence", "title": words, "help": help, "figure": figure}


def _nothing(comparison: Comparison) -> Figure:
    if all(row["final_test_error"] is None for row in comparison.rows if row):
        return study.message("These have no test rows.")
    return study.message("Expressed information is measured with Held-out rows on, and at least two runs.")


def _picture(
    comparison: Comparison,
    figure: Figure,
    beside: list[Panel],
    narration: tuple[str, str],
    explanation: str,
    coloured: bool = False,
    still: bool = False,
) -> Picture:
    """`explanation` is what a printed figure must say of itself, beyond its legend."""
    outcomes = comparison.outcomes
    words = caption(outcomes)
    plots = sum(name.startswith("xaxis") for name in figure["layout"])
    return {
        "rounds": 1 if still else max(outcome.trajectories.rounds for outcome in outcomes),
        "still": still,
        "plane": figure,
        "print": for_print(figure, f"{explanation} Data: {words}", *printed_size(plots)),
        "caption": words,
        "title": title(outcomes),
        "panels": beside,
        "sentences": [narration],
        "series": [_series(comparison, place, coloured) for place in range(len(comparison.labels))],
    }


def _series(comparison: Comparison, place: int, coloured: bool) -> dict[str, Any]:
    """A line of the table. One with no runs yet keeps its place, so that colours and rows never move."""
    series = series_style(place)._asdict() | {"label": comparison.labels[place]}
    if not coloured:
        series["colour"] = None
    if outcome := comparison.results[place]:
        series["row"] = comparison.rows[place]
        series["evidence"] = {name: check.evidence for name, check in outcome.claims.items()}
    return series
