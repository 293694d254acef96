"""Guided lessons: the TOML files in this folder, and in a lecturer's own."""

import logging
import math
import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec

from lmc_dash.errors import InputError

BUNDLED = Path(__file__).parent
# What a pasted address says of the page that it was copied from, and not of the picture.
NOT_OF_THE_STEP = ("lesson", "step", "answer", "present", "embed", "controls")

log = logging.getLogger(__name__)


class Step(msgspec.Struct):
    link: str  # the controls and the round, as in the page's address
    text: str
    look: str = "plane"  # the chart that the words are about
    question: str = ""
    choices: list[str] = []
    answer: int = 0  # counted from 1
    then: str = ""  # what changes in the link when the answer is revealed
    then_look: str = ""  # the chart that the reveal is about, if another
    reveal: str = ""
    free: bool = False  # the step asks the student to change things, so that is not leaving it
    expect: dict[str, str | list[float]] = {}  # what the result must hold for the text to be true

    def __post_init__(self) -> None:
        self.link, self.then = _query(self.link), _query(self.then)
        if self.question and not (1 <= self.answer <= len(self.choices) and self.reveal):
            raise ValueError(
                "a question needs choices, an answer (the right one's number, from 1) and a reveal"
            )
        if not self.question and (self.choices or self.answer or self.reveal):
            raise ValueError("it has choices, an answer or a reveal, but no question")

    @property
    def has_reveal(self) -> bool:
        return bool(self.question or self.then or self.then_look)

    @property
    def revealed_link(self) -> str:
        changes = parse_qsl(self.then)
        return urlencode([pair for pair in parse_qsl(self.link) if pair[0] not in dict(changes)] + changes)


class Lesson(msgspec.Struct):
    title: str
    summary: str
    steps: list[Step]

    def __post_init__(self) -> None:
        if not self.steps:
            raise ValueError("a lesson needs at least one step")

    @property
    def links(self) -> list[str]:
        return list(dict.fromkeys(link for step in self.steps for link in (step.link, step.revealed_link)))


def _query(link: str) -> str:
    """The picture's parameters, from a query or from a whole address."""
    link = link.strip().replace("&amp;", "&")  # as it is in a frame's snippet
    is_address = "=" not in link.partition("?")[0] and any(sign in link for sign in "?/")
    pairs = list(filter(None, (urlsplit(link).query if is_address else link).split("&")))
    names = [pair.partition("=")[0] for pair in pairs]
    if "lesson" in names and "dataset" not in names:
        raise ValueError("its link names a lesson and no data set. Open it, and copy the address from there")
    return "&".join(pair for pair, name in zip(pairs, names, strict=True) if name not in NOT_OF_THE_STEP)


def load_lessons(folder: Path | None = None) -> dict[str, Lesson]:
    """The bundled lessons, then the folder's, by name."""
    lessons = {name: read_lesson(path) for name, path in lesson_files(BUNDLED).items()}
    for name, path in lesson_files(folder).items() if folder else ():
        if name in lessons:
            log.warning("%s replaces the bundled lesson “%s”. To have both, rename it.", path.name, name)
        lessons[name] = read_lesson(path)
    return lessons


def lesson_files(folder: Path) -> dict[str, Path]:
    """By name, in order. A leading number orders a file and is not in its name."""
    if not folder.is_dir():
        raise InputError(f"There is no folder of lessons at {folder}.")
    # A Mac leaves a hidden twin of each file on a memory stick.
    paths = [path for path in folder.glob("[!.]*") if path.suffix.lower() == ".toml"]
    files: dict[str, Path] = {}
    for _, name, path in sorted(map(_ordered, paths)):
        if name in files:
            raise InputError(f"The lessons {files[name].name} and {path.name} have one name. Rename one.")
        files[name] = path
    return files


def _ordered(path: Path) -> tuple[float, str, Path]:
    number, _, name = path.stem.partition("-")
    return (int(number), name or path.stem, path) if number.isdecimal() else (math.inf, path.stem, path)


def read_lesson(path: Path) -> Lesson:
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise slip(path, None, "it is not in UTF-8. Save it again with that encoding") from error
    except (tomllib.TOMLDecodeError, OSError) as error:
        raise slip(path, None, error) from error
    if isinstance(steps := table.get("steps"), list):
        for number, step in enumerate(steps, 1):  # on their own first, so that a slip has its step's number
            _convert(step, Step, path, number)
    return _convert(table, Lesson, path, None)


def _convert(table: Any, kind: Any, path: Path, step: int | None) -> Any:
    for name in table if isinstance(table, dict) else ():
        if name not in kind.__struct_fields__:
            raise slip(path, step, unknown("field", name, kind.__struct_fields__))
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise slip(path, step, error) from error


def slip(path: Path, step: int | None, cause: object) -> InputError:
    where = f"{path.name}, step {step}" if step else path.name
    return InputError(f"In the lesson {where}: {cause}{'' if str(cause).endswith(('.', '?')) else '.'}")


def unknown(noun: str, name: str, known: Iterable[str]) -> str:
    near = get_close_matches(name[:40], names := list(known), n=1)
    advice = f"Did you mean {near[0]}?" if near else f"It can be {', '.join(names)}."
    return f"there is no {noun} called “{name[:40]}”. {advice}"
