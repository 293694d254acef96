"""The table of a comparison: a row for each experiment."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from dash import html

from lmc_dash.components.basics import term, verdict
from lmc_dash.components.icons import icon
from lmc_dash.experiment.comparison import Row
from lmc_dash.figures.comparison import ABOUT_PREDICTORS
from lmc_dash.figures.marks import STYLES
from lmc_dash.figures.study import MEASURES
from lmc_dash.theory.claims import CLAIMS, NOT_APPLICABLE
from lmc_dash.theory.rounding import percent, short_percent

MARKS = {"train_min": "Train min", "test_min": "Test min", "margin_max": "Margin max"}
LEAST = "The least of the mean test errors. Being picked out, it is a little too hopeful."
FINAL = "After the last round, with the half-width of the mean's 95% interval."
MOST_EXPLAINED = 24  # with more rows, verdicts are plain words: Dash takes a millisecond for each component

Column = tuple[Any, Callable[[Row], str]]  # its heading, and how to write a cell


def table(series: Sequence[Mapping[str, Any]], names: Sequence[Any]) -> list[Any]:
    groups = _groups([each["row"] for each in series if "row" in each])
    columns = [column for group in groups.values() for column in group]
    claims = [term(claim.short, f"{claim.title}. {claim.help}") for claim in CLAIMS.values()]
    headings = [*(heading for heading, _ in columns), *claims]
    spans = {name: len(group) for name, group in groups.items() if group} | {
        "The paper's claims": len(claims)
    }
    over = [
        html.Th(name, colSpan=span, scope="colgroup") if name else html.Td() for name, span in spans.items()
    ]
    head = [
        html.Tr([html.Td(), *over]),
        html.Tr([html.Th(h, scope="col") for h in ["Experiment", *headings]]),
    ]
    lines = []
    for each, name in zip(series, names, strict=True):
        label = [icon(each["symbol"], each["colour"])] if each["colour"] else []
        label += name if isinstance(name, list) else [name]
        cells = [html.Td("no runs yet", colSpan=len(headings), className="hint")]
        if row := each.get("row"):
            cells = [html.Td(write(row)) for _, write in columns]
            for claim in CLAIMS:
                words = "n/a" if row[claim] == NOT_APPLICABLE else row[claim]
                explained = len(series) <= MOST_EXPLAINED
                cells.append(
                    html.Td(verdict(row[claim], words, each["evidence"][claim]) if explained else words)
                )
        lines.append(html.Tr([html.Th(html.Div(label), scope="row"), *cells]))
    return [html.Thead(head), html.Tbody(lines)]


def _groups(rows: Sequence[Row]) -> dict[str, list[Column]]:
    """Columns under their shared headings. Those that would say nothing are left out."""
    runs: Column = ("Runs", lambda row: f"{row['runs']:,}")
    rounds = [(term(words, STYLES[name].help), _round(f"{name}_round")) for name, words in MARKS.items()]
    ends = {"distance": "To the star", "expressed": "Expressed"}
    return {
        "": [runs] if len({row["runs"] for row in rows}) > 1 else [],
        "Round of": [*rounds, (term("LMC", STYLES["lmc"].help), _arrival)],
        "Test error": [
            (term("Least", LEAST), _measure("least_test_error")),
            ("At LMC", lambda row: "–" if row["lmc_test_error"] is None else percent(row["lmc_test_error"])),
            (term("Final", FINAL), _final_error),
        ],
        "At the end": [
            (term(words, ABOUT_PREDICTORS[name]), _measure(name))
            for name, words in ends.items()
            if any(row[name] is not None for row in rows)
        ],
    }


def _round(name: str) -> Callable[[Row], str]:
    return lambda row: f"{row[name]:,}" if row[name] else "–"


def _measure(name: str) -> Callable[[Row], str]:
    return lambda row: MEASURES[name].spelt(row[name])


def _arrival(row: Row) -> str:
    if row["lmc_round"]:
        return f"{row['lmc_round']:,}"
    return f"{short_percent(row['arrived_share'])} of runs"


def _final_error(row: Row) -> str:
    error, interval = (
        MEASURES["final_test_error"].spelt(row["final_test_error"]),
        row["final_test_error_ci95"],
    )
    return error if interval is None else f"{error} ±{100 * interval:.1f}"
