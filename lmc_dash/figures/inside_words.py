"""What is said of one round, and what the parts of its picture are called."""

from typing import NamedTuple, TypedDict

import numpy as np

from lmc_dash.data.words import counted
from lmc_dash.experiment.inside import Inside, Replay
from lmc_dash.figures.close_up import class_name

SPREAD = 0.35  # when it takes this share of the rows to carry half of the weight, none stands out
MOST_LETTERS = 24  # of a class's name


class Sides(NamedTuple):
    """Which rows are on the wrong side of 0. The training rows come first."""

    was_wrong: np.ndarray
    is_wrong: np.ndarray

    @classmethod
    def of(cls, inside: Inside) -> "Sides":
        belongs = inside.replay.labels == inside.replay.label
        return cls(*((scores[: len(belongs)] > 0) != belongs for scores in (inside.before, inside.after)))


class Titles(TypedDict):
    unit: str
    before: str  # what to know of each of the three pictures
    step: str
    step_title: str
    after: str
    diagram: str
    rows: str


def side_names(replay: Replay) -> tuple[str, str]:
    """What a score below 0 stands for, and one above."""
    names = [class_name(name) for name in replay.dataset.classes]
    names = [name if len(name) <= MOST_LETTERS else name[: MOST_LETTERS - 1] + "…" for name in names]
    return names[0] if len(names) == 2 else "the others", names[replay.label]


def titles(replay: Replay, has_trees: bool, is_sample: bool) -> Titles:
    unit = replay.learner.words.round
    about = Titles(
        unit=unit,
        before="The score so far. Hard rows are drawn large.",
        step="Fitted to the large dots: a step for each leaf.",
        step_title="This tree",
        after="The new score. Ringed rows changed side.",
        diagram="",
        rows="Heaviest rows",
    )
    if not has_trees:
        about["before"], about["step_title"] = "The score so far. Each dot is a row.", f"This {unit}"
        about["step"], about["rows"] = "How far each score moves.", "Worst scored rows"
        about["diagram"] = (
            f"This learner shows no trees and no weights, only how each {unit} moves the scores."
        )
    elif not replay.learner.boosts:
        about["before"] = "The score so far. Large dots were drawn often."
        about["step"], about["rows"] = "How its vote moves the forest's average.", "Most drawn rows"
    elif "subsample" in replay.learner.obeys and replay.experiment.settings.subsample < 1:
        about["step"] = "Fitted to a random share of the dots, by their size."
    if is_sample:
        about["rows"] += " of a sample"
    return about


def narration(inside: Inside, sides: Sides, has_trees: bool) -> tuple[str, str]:
    """A headline and a sentence. Their counts are of all rows, however few are drawn."""
    trained = inside.replay.trained
    was_wrong, is_wrong = sides.was_wrong[:trained], sides.is_wrong[:trained]
    mended, spoilt = int((was_wrong & ~is_wrong).sum()), int((is_wrong & ~was_wrong).sum())
    if mended and spoilt:
        change = f"It puts {_rows(mended, 'training ')} right, and {spoilt:,} wrong."
    elif mended or spoilt:
        change = f"It puts {_rows(mended or spoilt, 'training ')} {'right' if mended else 'wrong'}."
    else:
        change = "No training row changes side."
    tested = sides.is_wrong[trained:]
    about = "" if len(inside.replay.dataset.classes) == 2 else f" about {side_names(inside.replay)[1]}"
    state = (
        f"The model is now wrong{about} on {int(is_wrong.sum()):,} of {_rows(trained, 'training ')}, "
        f"and on {int(tested.sum()):,} of {_rows(len(tested), 'test ')}."
    )
    unit = inside.replay.learner.words.round.capitalize()
    return f"{unit} {inside.round:,}: {_aim(inside, int(was_wrong.sum()), has_trees)}", f"{change} {state}"


def _aim(inside: Inside, wrong: int, has_trees: bool) -> str:
    if inside.grown is None:
        return "the learner has stopped, and adds no tree." if has_trees else "the scores move, with no tree."
    weights = inside.grown.weights
    if not inside.replay.learner.boosts:
        return f"a tree of its own, on a random draw of {_rows(int(np.count_nonzero(weights)))}."
    carriers = carrying_half(weights)
    if carriers > SPREAD * len(weights):
        if inside.round == 1 or not wrong:
            return "no row stands out, so the tree aims at them all."
        if wrong == 1:
            return "the one wrong row weighs most, so the tree aims at it."
        return f"the {wrong:,} wrong rows weigh most, so the tree aims at them."
    if carriers == 1:
        return f"the tree aims at the one row that carries {weights.max():.0%} of the weight."
    return f"the tree aims at the {carriers:,} rows that carry half of the weight."


def carrying_half(weights: np.ndarray) -> int:
    """The fewest rows whose weights make up half of the total."""
    return int(np.searchsorted(np.sort(weights)[::-1].cumsum(), 0.5 - 1e-12)) + 1


def total_words(log10_total: float) -> str:
    """A number that may be far below the least float."""
    if log10_total >= 2:
        return f"{10**log10_total:,.0f}" if log10_total < 15 else f"10{_raised(round(log10_total))}"
    if log10_total >= -3:
        return f"{10**log10_total:.3g}"
    digits, power = f"{10 ** (log10_total % 1):.1e}".split("e")
    return f"{digits} × 10{_raised(int(log10_total // 1) + int(power))}"


def _raised(power: int) -> str:
    return str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def _rows(count: int, kind: str = "") -> str:
    return counted(count, f"{kind}row")
