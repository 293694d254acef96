"""The lesson card. A place in a lesson is a link, so moving through one needs no callback of its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from dash import html

from lmc_dash import components
from lmc_dash.components import attributes
from lmc_dash.errors import InputError
from lmc_dash.lessons import Lesson, Step
from lmc_dash.web.links import Link, Pairs, changed, pairs_of

KEPT = ("present", "embed", "controls", "speed")  # from step to step
JUST_SHOW = 0  # the answer of a student who makes no prediction


@dataclass(frozen=True)
class Place:
    lessons: Mapping[str, Lesson]
    name: str
    number: int  # of the step, from 1
    answer: int | None

    @classmethod
    def of(cls, given: Mapping[str, str], lessons: Mapping[str, Lesson]) -> "Place | None":
        if not (name := given.get("lesson")):
            return None
        if name not in lessons:
            raise InputError(f"There is no lesson called “{name[:40]}”.")
        step, answer = (given.get(key, "") for key in ("step", "answer"))
        number = max(1, min(_number(step) or 1, len(lessons[name].steps)))
        return cls(lessons, name, number, _number(answer))

    @property
    def lesson(self) -> Lesson:
        return self.lessons[self.name]

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.number - 1]

    @property
    def is_asking(self) -> bool:
        return bool(self.step.question) and self.answer is None

    @property
    def query(self) -> str:
        """What the step's words are about."""
        return self.step.link if self.answer is None else self.step.revealed_link


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 6 else None


def expanded(pairs: Pairs, lessons: Mapping[str, Lesson]) -> Pairs:
    """A link that names a step and no data set stands for that step's own link."""
    given = dict(pairs)
    place = Place.of(given, lessons)
    if place is None or "dataset" in given:
        return pairs
    own = [pair for pair in pairs_of(place.query) if pair[0] not in given]
    return changed([*own, *pairs], {"step": place.number})


def step_href(link: Link, name: str, number: int, answer: int | None = None) -> str:
    kept = [pair for pair in link.pairs if pair[0] in KEPT]
    return "?" + urlencode(changed([], {"lesson": name, "step": number, "answer": answer}) + kept)


def card(place: Place, link: Link, is_left: bool = False) -> html.Section:
    """`is_left` says that the controls have been moved, so that the words no longer fit the picture."""
    step, steps = place.step, len(place.lesson.steps)
    words = [html.P(step.text, id="lesson-text")]
    if is_left:
        back = html.A("Back to the step", href=step_href(link, place.name, place.number, place.answer))
        words = [html.P(["You have changed the settings that this step is about. ", back], id="lesson-left")]
    elif step.question:
        words += [_question(place, link), html.P(_reveal(place), id="lesson-reveal")]
    where = [
        html.A("Lessons", href="lessons"),
        " · ",
        html.Span(f"step {place.number} of {steps}", id="lesson-place"),
    ]
    return html.Section(
        [
            html.P(where, className="hint"),
            html.H2(place.lesson.title, id="lesson-title"),
            html.Div(words, **attributes(aria_live="polite")),
            html.Div([_back(place, link), _next(place, link)], className="row"),
        ],
        id="lesson",
        **attributes(aria_labelledby="lesson-title"),
    )


def _question(place: Place, link: Link) -> html.Div:
    choices = []
    for number, words in enumerate(place.step.choices, 1):
        if place.is_asking:
            href = step_href(link, place.name, place.number, number)
            choices.append(html.A(words, href=href, className="button"))
        else:
            mark = {place.answer: "fails", place.step.answer: "holds"}.get(number)
            marked = [words, components.icon(mark)] if mark else words
            choices.append(html.Span(marked, className=f"button {mark or ''}"))
    parts = [html.P(place.step.question, id="lesson-asks"), html.Div(choices, id="lesson-choices")]
    return html.Div(parts, id="lesson-question", role="group", **attributes(aria_labelledby="lesson-asks"))


def _reveal(place: Place) -> list[Any]:
    if place.is_asking:
        return []
    judgement = {JUST_SHOW: "", place.step.answer: "Right. "}.get(place.answer or 0, "Not this time. ")
    return [html.B(judgement), place.step.reveal]


def _back(place: Place, link: Link) -> html.A | html.Span:
    if place.number == 1:
        return html.Span("Back", id="lesson-back", className="button", **attributes(aria_disabled="true"))
    return html.A(
        "Back", id="lesson-back", className="button", href=step_href(link, place.name, place.number - 1)
    )


def _next(place: Place, link: Link) -> html.A:
    names = list(place.lessons)
    later = names[names.index(place.name) + 1 :]
    if place.is_asking:
        words, href = "Just show me", step_href(link, place.name, place.number, JUST_SHOW)
    elif place.number < len(place.lesson.steps):
        words, href = "Next", step_href(link, place.name, place.number + 1)
    else:
        words, href = ("Next lesson", step_href(link, later[0], 1)) if later else ("Finish", "lessons")
    return html.A(
        words, id="lesson-next", href=href, className="button" if place.is_asking else "button primary"
    )
