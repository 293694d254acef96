"""The bundled data sets. scripts/bundle_data.py makes their files."""

import json
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path

import numpy as np

from lmc_dash.data.dataset import Dataset
from lmc_dash.errors import InputError

FOLDER = Path(__file__).parent / "bundled"


@dataclass(frozen=True)
class Entry:
    title: str
    description: str
    classes: tuple[str, ...]  # of two, the second is positive
    credit: str
    synthetic: bool = False
    target: str = "class"


def _uci(makers: str, doi: str) -> str:
    return f"{makers}. UCI Machine Learning Repository, doi:10.24432/{doi}. CC BY 4.0."


def _synthetic(title: str, description: str, classes: tuple[str, ...], generator: str = "") -> Entry:
    means = f" with scikit-learn's {generator}" if generator else ""
    return Entry(title, description, classes, f"Generated for this project{means}. MIT licence.", True)


CATALOGUE: dict[str, Entry] = {
    "credit": Entry(
        "German credit",
        "Loan applicants at a German bank, rated as good or bad credit risks.",
        ("good risk", "bad risk"),
        _uci("Hans Hofmann (1994)", "C5NC77"),
    ),
    "musk": Entry(
        "Musk molecules",
        "Shapes of molecules that do or do not smell of musk. Rows share molecules, so random splits "
        "flatter the test error.",
        ("not musk", "musk"),
        _uci("David Chapman and Ajay Jain (1994)", "C51608"),
    ),
    "chess": Entry(
        "Chess endgames",
        "King and rook against king and pawn, with White to move: can White win?",
        ("White wins", "White cannot win"),
        _uci("Alen Shapiro (1983)", "C5DK5C"),
    ),
    "congress": Entry(
        "Congress votes",
        "Sixteen votes of each member of the 1984 US House of Representatives, and their party.",
        ("Democrat", "Republican"),
        _uci("Congressional Quarterly Almanac and Jeff Schlimmer (1987)", "C5C01P"),
    ),
    "heart": Entry(
        "Heart disease",
        "Clinical findings of patients with and without heart disease.",
        ("no disease", "heart disease"),
        _uci("The StatLog project (undated)", "C57303"),
    ),
    "ionosphere": Entry(
        "Ionosphere radar",
        "Radar returns that show structure in the ionosphere (good) or pass through it (bad).",
        ("good return", "bad return"),
        _uci("V. Sigillito, S. Wing, L. Hutton and K. Baker (1989)", "C5W01B"),
    ),
    "landsat": Entry(
        "Landsat crops",
        "Patches of 3 by 3 satellite pixels in four bands: cotton against five other kinds of ground.",
        ("other ground", "cotton"),
        _uci("Ashwin Srinivasan (1993)", "C55887"),
    ),
    "mushroom": Entry(
        "Mushrooms",
        "Field-guide descriptions of edible and poisonous mushrooms: the rows with no missing cell.",
        ("edible", "poisonous"),
        _uci("The Audubon Society Field Guide and Jeff Schlimmer (1981)", "C5959T"),
    ),
    "sonar": Entry(
        "Sonar echoes",
        "The energy in 60 bands of sonar echoes from rocks and from a mine-like metal cylinder.",
        ("mine", "rock"),
        _uci("Terry Sejnowski and R. Paul Gorman (1988)", "C5T01Q"),
    ),
    "spambase": Entry(
        "Spam e-mail",
        "How often certain words, signs and capitals occur in e-mails, spam or not.",
        ("not spam", "spam"),
        _uci("Mark Hopkins, Erik Reeber, George Forman and Jaap Suermondt (1999)", "C53G6X"),
    ),
    "splice": Entry(
        "DNA splice sites",
        "Stretches of 60 DNA bases: is there an intron-to-exon boundary in the middle?",
        ("other DNA", "intron to exon"),
        _uci("G. Towell, M. Noordewier and J. Shavlik (about 1992)", "C5M888"),
    ),
    "survival": Entry(
        "Surgery survival",
        "Three facts about breast cancer patients, and whether they lived five years after surgery.",
        ("died", "survived"),
        _uci("S. Haberman (1976)", "C5XK51"),
    ),
    "waveform": Entry(
        "Waveforms",
        "One kind of noisy wave against two others, drawn afresh from Breiman's generator; 19 of the 40 "
        "features are pure noise.",
        ("other waves", "wave 1"),
        _uci("Generator by L. Breiman and C. J. Stone (1984)", "C56014"),
    ),
    "wdbc": Entry(
        "Breast cancer",
        "Measurements of cell nuclei in samples of benign and malignant breast tumours.",
        ("benign", "malignant"),
        _uci("William Wolberg, Olvi Mangasarian and Nick Street (1993)", "C5DW2B"),
    ),
    "iris": Entry(
        "Iris flowers",
        "The lengths and widths of the petals and sepals of three species of iris.",
        ("setosa", "versicolor", "virginica"),
        _uci("R. A. Fisher (1936)", "C56C76"),
        target="species",
    ),
    "wine": Entry(
        "Italian wines",
        "Chemical analyses of wines from three cultivars that were grown in one region of Italy.",
        ("cultivar 1", "cultivar 2", "cultivar 3"),
        _uci("Stefan Aeberhard and M. Forina (1992)", "C5PC7J"),
        target="cultivar",
    ),
    "digits": Entry(
        "Handwritten digits",
        "The digits 0 to 9 in handwriting, each as the ink in 8 by 8 squares.",
        tuple("0123456789"),
        _uci("E. Alpaydin and C. Kaynak (1998)", "C50P49"),
        target="digit",
    ),
    "moons": _synthetic(
        "Moons", "Two interlocking half circles.", ("upper moon", "lower moon"), "make_moons"
    ),
    "circles": _synthetic(
        "Circles", "One ring inside another.", ("outer ring", "inner ring"), "make_circles"
    ),
    "checkerboard": _synthetic(
        "Checkerboard",
        "A board of 4 by 4 squares: neither feature says anything by itself.",
        ("dark squares", "light squares"),
    ),
    "spiral": _synthetic("Spiral", "Two arms wound around each other.", ("first arm", "second arm")),
    "spiral3": _synthetic(
        "Three-arm spiral", "Three arms wound around each other.", ("first arm", "second arm", "third arm")
    ),
    "gaussians": _synthetic(
        "Overlapping clouds",
        "Two Gaussian clouds that overlap: the best possible model errs on 16% of new points.",
        ("lower cloud", "upper cloud"),
    ),
    "artificial": _synthetic(
        "Artificial",
        "The authors' artificial problem: 2 of its 20 features matter, and 1% of the labels are random.",
        ("class 0", "class 1"),
        "make_classification",
    ),
}


# The real sets that the paper reports on.
PAPER_SETS = tuple(
    name for name, entry in CATALOGUE.items() if not entry.synthetic and len(entry.classes) == 2
)


@cache
def load(name: str) -> Dataset:
    if name not in CATALOGUE:
        raise InputError(f"There is no data set called “{name[:40]}”. {suggestion(name)}")
    entry = CATALOGUE[name]
    with np.load(FOLDER / f"{name}.npz") as stored:
        X, y, categorical = (
            stored["X"].astype(float, "F"),
            stored["y"].astype(np.uint8),
            stored["categorical"],
        )
        columns = tuple(stored["columns"].tolist())
        names = json.loads(str(stored["categories"])) if categorical.any() else {}
    for shared in (X, y, categorical):
        shared.flags.writeable = False
    return Dataset(
        name,
        tuple(X.T),
        y,
        columns,
        categorical,
        entry.classes,
        entry.target,
        entry.description,
        entry.credit,
        categories={column: tuple(each) for column, each in names.items()},
    )


def suggestion(name: str) -> str:
    """What to try in place of a name that is not in the catalogue."""
    near = get_close_matches(name.lower()[:40], CATALOGUE, n=1)
    return f"Did you mean {near[0]}?" if near else f"The bundled data sets are {', '.join(CATALOGUE)}."
