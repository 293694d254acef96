"""The lesson card. A place in a lesson is a link, so moving through one needs no callback of its own."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from dash import html

from lmc_dash import components
from lmc_dash.components import attributes
from lmc_dash.errors import InputError
from lmc_dash.lessons import Lesson, Step
from lmc_dash.settings import SPECS
from lmc_dash.web.links import SOURCE, Link, Pairs, changed, pairs_of

KEPT = ("present", "embed", "controls", "speed")  # from step to step
JUST_SHOW = 0  # the answer of a student who makes no prediction
FIRST_LESSON = "what-is-boosting"


@dataclass(frozen=True)
class Place:
    lessons: Mapping[str, Lesson]
    name: str
    number: int  # of the step, from 1
    answer: int | None = None

    @classmethod
    def of(cls, given: Mapping[str, str], lessons: Mapping[str, Lesson]) -> "Place | None":
        if not (name := given.get("lesson")):
            return None
        if name not in lessons:
            raise InputError(f"There is no lesson called “{name[:40]}”.")
        number, answer = (_number(given.get(key, "")) for key in ("step", "answer"))
        place = cls(lessons, name, max(1, min(number or 1, len(lessons[name].steps))))
        if answer is None or not place.step.has_reveal:
            return place
        return replace(place, answer=answer if answer <= len(place.step.choices) else JUST_SHOW)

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
    def look(self) -> str:
        return self.step.look if self.answer is None else self.step.then_look or self.step.look

    @property
    def query(self) -> str:
        """What the step's words are about."""
        pairs = pairs_of(self.step.link if self.answer is None else self.step.revealed_link)
        # Axes that fitted each experiment in turn would hide the very movement that is revealed.
        if any(name in SPECS or name in SOURCE for name, _ in pairs_of(self.step.then)):
            pairs = changed(pairs, {"axes": dict(pairs_of(self.step.link) + pairs).get("axes", "unit")})
        return urlencode(pairs)

    def neighbour(self, by: int) -> "Place | None":
        """Where a clicker goes: from a question to its reveal, and from lesson to lesson."""
        slides = [each for each in places(self.lessons) if not each.answer]
        at = slides.index(replace(self, answer=self.answer and JUST_SHOW)) + by
        return slides[at] if 0 <= at < len(slides) else None

    def href(self, link: Link) -> str:
        kept = [pair for pair in link.pairs if pair[0] in KEPT]
        here = {"lesson": self.name, "step": self.number, "answer": self.answer}
        return "?" + urlencode(changed([], here) + kept)


def places(lessons: Mapping[str, Lesson]) -> Iterator[Place]:
    """Every state of every step, in order."""
    for name, lesson in lessons.items():
        for number, step in enumerate(lesson.steps, 1):
            answers = range(JUST_SHOW, len(step.choices) + 1) if step.has_reveal else ()
            yield from (Place(lessons, name, number, answer) for answer in (None, *answers))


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


def invitation() -> html.A:
    """For the masthead. The script shows it until this browser has opened a lesson."""
    words: list[Any] = [html.Span("New to boosting? "), "Start here"]
    return html.A(words, id="begin", href=f"?lesson={FIRST_LESSON}", hidden=True)


def card(place: Place, link: Link, is_left: bool = False) -> list[Any]:
    """`is_left` says that the controls have been moved, so that the words no longer fit the picture."""
    words = _left(place, link) if is_left else _words(place, link)
    parts = [
        _header(place, link),
        html.Div(words, id="lesson-words", tabIndex=0, **attributes(aria_live="polite")),
        _footer(place, link, is_left),
    ]
    state = "left" if is_left else "asking" if place.is_asking else "answered" if place.step.question else ""
    # `Place` in assets/lesson/types.d.ts.
    facts = {
        "lesson": place.name,
        "title": place.lesson.title,
        "step": place.number,
        "questions": [step.question for step in place.lesson.steps],
        "round": None if is_left else _number(dict(pairs_of(place.query)).get("round", "").strip()),
        "answer": _answer(place),
        "covered": place.step.then_look if state == "asking" and place.step.then_look != place.look else "",
        "is_end": _is_end(place),
    }
    about = attributes(aria_labelledby="lesson-title", data_state=state, data_place=json.dumps(facts))
    swap = html.Button(id="lesson-swap")  # the script names the chart that it would show
    return [html.Section(parts, id="lesson", **about), swap]


def _is_end(place: Place) -> bool:
    following = place.neighbour(1)
    return following is None or following.name != place.name


def _answer(place: Place) -> dict[str, str] | None:
    if not place.step.question or place.answer is None:
        return None
    choices = ["", *place.step.choices]
    return {"given": choices[place.answer], "right": choices[place.step.answer]}


def _header(place: Place, link: Link) -> html.Header:
    count = len(place.lesson.steps)
    dots = [
        html.A(
            href=Place(place.lessons, place.name, number).href(link),
            **attributes(
                aria_label=f"Step {number}", aria_current="step" if number == place.number else "false"
            ),
        )
        for number in range(1, count + 1)
    ]
    parts = [
        html.A(
            [components.icon("back"), html.Span("Lessons")], id="lesson-all", href="lessons", title="Lessons"
        ),
        html.H2(place.lesson.title, id="lesson-title"),
        html.Nav(dots, id="lesson-steps", **attributes(aria_label="Steps")),
        html.Span(f"step {place.number} of {count}", id="lesson-place"),
    ]
    return html.Header(parts)


def _left(place: Place, link: Link) -> list[Any]:
    words = "You have left this step: its words are about other settings than these."
    back = html.A("Back to the step", id="lesson-return", href=place.href(link), className="button primary")
    return [html.Div([html.P(words), back], id="lesson-left")]


def _words(place: Place, link: Link) -> list[Any]:
    text = html.P(place.step.text, id="lesson-text")
    if not place.step.question:
        return [text]
    judgement = {JUST_SHOW: "", place.step.answer: "Right. "}.get(place.answer or 0, "Not this time. ")
    reveal: list[Any] = [] if place.is_asking else [html.B(judgement), place.step.reveal]
    return [text, _question(place, link), html.P(reveal, id="lesson-reveal")]


def _question(place: Place, link: Link) -> html.Div:
    choices: list[Any] = []
    for number, words in enumerate(place.step.choices, 1):
        if place.is_asking:
            choices.append(html.A(words, href=replace(place, answer=number).href(link), className="button"))
        else:
            mark = {place.answer: "fails", place.step.answer: "holds"}.get(number)
            said = html.Span(" (right)" if mark == "holds" else " (wrong)", className="unseen")
            marked: Any = [words, components.icon(mark), said] if mark else words
            choices.append(html.Span(marked, className=f"button {mark or ''}"))
    parts = [html.P(place.step.question, id="lesson-asks"), html.Div(choices, id="lesson-choices")]
    return html.Div(parts, id="lesson-question", role="group", **attributes(aria_labelledby="lesson-asks"))


def _footer(place: Place, link: Link, is_left: bool) -> html.Footer:
    """The script shows the buttons that depend on the player, or on what the browser remembers."""
    parts: list[Any] = []
    if place.number > 1:
        earlier = Place(place.lessons, place.name, place.number - 1)
        parts.append(html.A("Back", id="lesson-back", className="button", href=earlier.href(link)))
    parts += [html.Button(id=f"lesson-{name}", className="link") for name in ("resume", "round", "answers")]
    parts.append(_next(place, link, is_left))
    if previous := place.neighbour(-1):
        parts.append(html.A("Previous", id="lesson-previous", href=previous.href(link), hidden=True))
    return html.Footer(parts)


def _next(place: Place, link: Link, is_left: bool) -> html.A:
    following = place.neighbour(1)
    if following is None:
        words = "Finish"
    elif following.answer is not None:
        words = "Just show me" if place.is_asking else "Show me"
    else:
        words = "Next" if following.name == place.name else "Next lesson"
    return html.A(
        words,
        id="lesson-next",
        href=following.href(link) if following else "lessons",
        className="button" if place.is_asking or is_left else "button primary",
        **attributes(data_leaves=("lesson" if following else "page") if _is_end(place) else ""),
    )
