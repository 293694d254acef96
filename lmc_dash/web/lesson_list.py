"""The list of lessons. Its script adds what this browser remembers of each."""

from collections.abc import Mapping
from urllib.parse import urlencode

from dash import html

from lmc_dash.components import attributes
from lmc_dash.data.words import counted
from lmc_dash.lessons import Lesson

LIST_SCRIPT = "lesson/list.js"
LIST_SHEETS = ("base.css", "player.css", "reading.css", "lesson.css")
INTRODUCTION = (
    "A paper by Nikolaos Nikolaou says that boosting does well because it learns to forget. These lessons "
    "show what that means, and when it fails. Each takes a few minutes, asks you to predict before it shows, "
    "and needs no information theory."
)


def lesson_list(lessons: Mapping[str, Lesson]) -> html.Main:
    cards = html.Ol([_card(*each) for each in lessons.items()], className="lessons")
    progress = [
        html.A("Continue", id="continue", className="button primary", hidden=True),
        html.Button("Your answers…", id="answers-all", hidden=True),
    ]
    top = [html.H1("Lessons"), html.P(INTRODUCTION, className="lead"), html.Div(progress, id="your-progress")]
    return html.Main([*top, cards], className="reading wide")


def _card(name: str, lesson: Lesson) -> html.Li:
    words = [html.H2(lesson.title), html.P(lesson.summary), html.Small(counted(len(lesson.steps), "step"))]
    href = f"./?{urlencode({'lesson': name})}"
    return html.Li(html.A(words, href=href, className="card", **attributes(data_lesson=name)))
