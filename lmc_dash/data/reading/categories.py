"""Categories: different spellings are different values, unless they are plainly one word."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from lmc_dash.data.reading import notation
from lmc_dash.data.table import MAX_NAMED_CATEGORIES, Column
from lmc_dash.data.words import listed, quoted

_ANSWERS = {"yes", "no", "y", "n", "true", "false", "on", "off"}
_MERGED = "Spellings of one word were merged: {}. The option category keeps them apart."
_APART = "Values that differ only in case were kept apart: {}. If they are one, spell them alike."


def as_spelt(cells: list[str], ordered: bool = False) -> Column:
    """A code for each cell, in alphabetical order, or in numeric order if all are numbers."""
    names = list(dict.fromkeys(cells))
    if not ordered:
        names.sort(key=lambda name: (_word(name), name))
        if all(map(notation.is_number, names)):
            order = np.argsort(notation.numbers(notation.tidied(names), "."), kind="stable")
            names = [names[place] for place in order]
    codes = dict(zip(names, range(len(names)), strict=True))
    known = tuple(names) if len(names) <= MAX_NAMED_CATEGORIES else ()
    return Column("category", np.array([codes[cell] for cell in cells], float), categories=known)


def mended(cells: list[str], rows: np.ndarray) -> Column:
    """Categories, with each slip of case or a final full stop in its word's commonest spelling."""
    words: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in zip(cells, rows.tolist(), strict=True):
        words[_word(cell)][cell] += count
    is_answer = words.keys() <= _ANSWERS
    usual: dict[str, str] = {}
    examples = {}
    for word, spellings in words.items():
        if len(spellings) > 1:
            is_one = is_answer or _is_one_word(word, spellings)
            examples[_MERGED if is_one else _APART] = listed(map(quoted, sorted(spellings)), 3)
            if is_one:
                usual |= dict.fromkeys(spellings, spellings.most_common(1)[0][0])
    return replace(as_spelt([usual.get(cell, cell) for cell in cells]), remarks=tuple(examples.items()))


def _word(cell: str) -> str:
    return cell.lower().rstrip(".")


def _is_one_word(word: str, spellings: Counter[str]) -> bool:
    """Case carries meaning in short codes, such as the genotypes AA, Aa and aa or the units mW and MW."""
    cases = {spelling.rstrip(".") for spelling in spellings}
    letters = [letter for letter in word if letter.isalpha()]
    is_word = word in ("no", "on", "off") or len(set(letters)) > 2
    in_usual_cases = cases <= {word, word.upper(), word.title(), word.capitalize()}
    one_is_common = len(letters) > 2 and max(spellings.values()) >= 0.9 * spellings.total()
    return len(cases) == 1 or (is_word and in_usual_cases) or one_is_common
