"""The verdicts, the table of a comparison and the head of the table of rounds."""

from collections.abc import Mapping, Sequence
from typing import Any

from dash import html

from lmc_dash.components.basics import attributes, term, verdict
from lmc_dash.components.icons import icon
from lmc_dash.figures.marks import STYLES
from lmc_dash.theory.claims import CLAIMS, NOT_APPLICABLE

MARKS = {"train_min": "Train min", "test_min": "Test min", "margin_max": "Margin max", "lmc": "LMC"}
LEAST = "The least of the mean test errors. Being picked out, it is a little too hopeful."


def claims(checks: Mapping[str, Any]) -> list[html.Li]:
    return [
        html.Li(
            [
                term(claim.title, claim.help),
                verdict(checks[name]["verdict"]),
                html.P(checks[name]["evidence"]),
            ],
            **attributes(data_claim=name),
        )
        for name, claim in CLAIMS.items()
    ]


def tally(checks: Mapping[str, Any]) -> list[html.Span]:
    """The verdicts in one line, for a screen on which the list is below the edge."""
    return [
        verdict(check["verdict"], claim.short, f"{claim.title}: {check['verdict']}. {check['evidence']}")
        for claim, check in ((claim, checks[name]) for name, claim in CLAIMS.items())
    ]


def comparison(series: Sequence[Mapping[str, Any]], names: Sequence[Any]) -> list[Any]:
    groups: dict[str, list[Any]] = {
        "Round of": [term(words, STYLES[name].help) for name, words in MARKS.items()],
        "Test error": [term("Least", LEAST), "At LMC", "Final"],
        "The paper's claims": [
            term(claim.short, f"{claim.title}. {claim.help}") for claim in CLAIMS.values()
        ],
    }
    headings = [heading for group in groups.values() for heading in group]
    over = [html.Th(name, colSpan=len(group), scope="colgroup") for name, group in groups.items()]
    head = [
        html.Tr([html.Td(), *over]),
        html.Tr([html.Th(h, scope="col") for h in ["Experiment", *headings]]),
    ]
    rows = []
    for each, name in zip(series, names, strict=True):
        label = [
            each["colour"] and icon(each["symbol"], each["colour"]),
            *(name if isinstance(name, list) else [name]),
        ]
        waiting = [html.Td("no runs yet", colSpan=len(headings), className="hint")]
        cells = (
            [html.Td(cell) for cell in _cells(each["row"], each["evidence"])] if "row" in each else waiting
        )
        rows.append(html.Tr([html.Th(html.Div(label), scope="row"), *cells]))
    return [html.Thead(head), html.Tbody(rows)]


def _cells(row: Mapping[str, Any], evidence: Mapping[str, str]) -> list[Any]:
    rounds = [row[f"{name}_round"] for name in MARKS]
    arrived = f"{percent(row['arrived_share']).replace('.0', '')} of runs"
    errors = [row[f"{when}_test_error"] for when in ("least", "lmc", "final")]
    return [
        *("–" if round is None else f"{round:,}" for round in rounds[:-1]),
        f"{rounds[-1]:,}" if rounds[-1] else arrived,
        *("–" if error is None else percent(error) for error in errors),
        *(
            verdict(row[name], "n/a" if row[name] == NOT_APPLICABLE else "", evidence[name])
            for name in CLAIMS
        ),
    ]


def percent(share: float) -> str:
    """Only exactly none and exactly all are called 0% and 100%."""
    if share in (0, 1):
        return f"{share:.0%}"
    return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(words := f"{share:.1%}", words)


def rounds_head(headings: Mapping[str, str]) -> list[html.Tr]:
    """The headings, and the pattern of a row, which the player repeats for each round."""
    pattern = [
        html.Th(scope="row", **attributes(data_column=name, data_digits="0"))
        if name == "round"
        else html.Td(**attributes(data_column=name, data_digits="4"))
        for name in headings
    ]
    return [
        html.Tr([html.Th(words, scope="col") for words in headings.values()]),
        html.Tr(pattern, className="pattern", hidden=True),
    ]
