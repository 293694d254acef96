"""All that the player needs to show an outcome, live or in an exported page."""

import math

from lmc_dash.experiment.outcome import Outcome
from lmc_dash.figures import close_up, panels
from lmc_dash.figures.captions import caption, for_print, title
from lmc_dash.figures.marks import legend
from lmc_dash.figures.narration import of_ceiling, sentences, situations
from lmc_dash.figures.plane import REGION, plane
from lmc_dash.figures.remarks import above_the_ceiling, noise, remarks
from lmc_dash.figures.schema import Panel, Picture
from lmc_dash.figures.theme import numbers

HEADINGS = {
    "ifx": "I(F;X) / H(X)",
    "ify": "I(F;Y) / H(Y)",
    "margin": "Margin",
    "train_error": "Training error",
    "test_error": "Test error",
    "share_at_lmc": "Share of runs at LMC",
    "test_ifx": "Test I(F;X) / H(X)",
    "test_ify": "Test I(F;Y) / H(Y)",
    "chance_ify": "Chance level",
    "balanced_error": "Balanced error",
    "expressed": "Expressed information",
}


def picture(outcome: Outcome, show: str = "mean", axes: str = "fit") -> Picture:
    runs = outcome.trajectories
    columns = outcome.columns() | {"of_ceiling": of_ceiling(runs)}
    headings = {"round": runs.terms.round.capitalize()} | {n: h for n, h in HEADINGS.items() if n in columns}
    shown: dict[str, list[float | None]] = {
        name: [None if math.isnan(value) else value for value in numbers(columns[name])]
        for name in (*headings, "of_ceiling")
    }
    figure = plane(runs, show, axes, outcome.held_out)
    words = caption([outcome])
    printed = [words, REGION if show == "grid" else "", above_the_ceiling([outcome])]
    return {
        "rounds": runs.rounds,
        "plane": figure,
        "print": for_print(figure, " ".join(filter(None, printed))),
        "caption": words,
        "title": title([outcome]),
        "panels": _panels(outcome),
        "unit": runs.terms.round,
        "legend": legend(runs, of_mean=show != "grid", held_out=outcome.held_out is not None),
        "numbers": shown | {"round": columns["round"].tolist()},
        "headings": headings,
        "sentences": sentences(runs),
        "situations": situations(runs),
        "aside": " ".join(remarks(outcome)),
        "noise": noise(outcome.experiment, outcome.detail.conflicting),
        "claims": {
            name: {"verdict": check.verdict, "evidence": check.evidence, "numbers": check.numbers}
            for name, check in outcome.claims.items()
        },
    }


def _panels(outcome: Outcome) -> list[Panel]:
    found = (
        close_up.histogram(outcome),
        close_up.surface(outcome),
        close_up.disagreement(outcome),
        panels.errors(outcome),
        panels.expressed(outcome),
        panels.information(outcome.trajectories),
    )
    return [panel for panel in found if panel]
