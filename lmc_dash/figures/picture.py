"""All that the player needs to show an outcome or a comparison, live or in an exported page."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from lmc_dash.experiment.comparison import table_row
from lmc_dash.experiment.outcome import Outcome
from lmc_dash.figures import panels
from lmc_dash.figures.captions import caption, for_print, title
from lmc_dash.figures.marks import marks
from lmc_dash.figures.plane import overlay, plane, series_style
from lmc_dash.figures.story import SENTENCES, aside, situations
from lmc_dash.figures.theme import Figure, numbers

Picture = dict[str, Any]


def picture(outcome: Outcome, show: str = "mean", axes: str = "fit") -> Picture:
    runs, probed = outcome.trajectories, outcome.detail.surface
    return _around(plane(runs, show, axes), [outcome]) | {
        "panels": {
            "histogram": panels.histogram(outcome),
            "surface": probed and panels.surface(outcome, probed),
            "errors": panels.errors(runs),
            "information": panels.information(runs),
        },
        "classes": outcome.experiment.dataset.classes,
        "legend": [mark.legend_entry() for mark in marks(runs)],
        "numbers": {name: numbers(column, 6) for name, column in outcome.columns().items()},
        "sentences": list(SENTENCES.values()),
        "situations": situations(runs),
        "aside": aside(outcome),
        "claims": {name: asdict(check) for name, check in outcome.claims.items()},
    }


def comparison_picture(
    labels: Sequence[str], outcomes: Sequence[Outcome | None], axes: str = "fit"
) -> Picture:
    """Experiments that have no runs yet keep their place, so that colours and rows never move."""
    present = [(number, outcome) for number, outcome in enumerate(outcomes) if outcome]
    named = [(number, labels[number], outcome.trajectories) for number, outcome in present]
    return _around(overlay(named, axes), [outcome for _, outcome in present]) | {
        "panels": {
            "test-errors": panels.compared_errors(named, "test_error"),
            "train-errors": panels.compared_errors(named, "train_error"),
        },
        "series": [
            series_style(number)._asdict()
            | {"label": label}
            | ({"row": table_row(label, outcome), "evidence": _evidence(outcome)} if outcome else {})
            for number, (label, outcome) in enumerate(zip(labels, outcomes, strict=True))
        ],
    }


def _evidence(outcome: Outcome) -> dict[str, str]:
    return {name: check.evidence for name, check in outcome.claims.items()}


def _around(figure: Figure, outcomes: Sequence[Outcome]) -> Picture:
    words = caption(outcomes)
    return {
        "rounds": max(outcome.trajectories.rounds for outcome in outcomes),
        "plane": figure,
        "caption": words,
        "title": title(outcomes),
        "print": for_print(figure, words),
    }
