"""Guided lessons: the TOML files in this folder, and in a lecturer's own."""

from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import msgspec

from lmc_dash.errors import InputError


class Step(msgspec.Struct, forbid_unknown_fields=True):
    link: str  # the controls and the round, as in the page's address
    text: str
    look: str = "plane"  # the part of the page to point at
    question: str = ""
    choices: list[str] = []
    answer: int = 0  # counted from 1
    then: str = ""  # what changes in the link when the answer is revealed
    reveal: str = ""
    expect: dict[str, str | list[float]] = {}  # what the result must hold for the text to be true

    def __post_init__(self) -> None:
        if self.question and not (1 <= self.answer <= len(self.choices) and self.reveal):
            raise ValueError(
                "a question needs choices, an answer (the right one's number, from 1) and a reveal"
            )

    @property
    def revealed_link(self) -> str:
        changes = parse_qsl(self.then)
        return urlencode([pair for pair in parse_qsl(self.link) if pair[0] not in dict(changes)] + changes)


class Lesson(msgspec.Struct, forbid_unknown_fields=True):
    title: str
    summary: str
    steps: list[Step]

    def __post_init__(self) -> None:
        if not self.steps:
            raise ValueError("a lesson needs at least one step")

    @property
    def links(self) -> list[str]:
        return list(dict.fromkeys(link for step in self.steps for link in (step.link, step.revealed_link)))


def load_lessons(folder: Path | None = None) -> dict[str, Lesson]:
    """Lessons by name, in the order of their files. A leading number orders a file and is not in its name."""
    if folder and not folder.is_dir():
        raise InputError(f"There is no folder of lessons at {folder}.")
    lessons = {}
    for path in [
        *sorted(Path(__file__).parent.glob("*.toml")),
        *sorted(folder.glob("*.toml") if folder else []),
    ]:
        number, _, rest = path.stem.partition("-")
        try:
            lesson = msgspec.toml.decode(path.read_text("utf-8-sig"), type=Lesson)
        except (msgspec.DecodeError, UnicodeDecodeError, OSError) as error:
            raise InputError(f"The lesson {path.name} cannot be read: {error}") from error
        lessons[rest if number.isdigit() and rest else path.stem] = lesson
    return lessons
