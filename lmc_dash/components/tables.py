"""The verdicts, and the head of the table of rounds."""

from collections.abc import Mapping
from typing import Any

from dash import html

from lmc_dash.components.basics import attributes, term, verdict
from lmc_dash.theory.claims import CLAIMS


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
