"""Run 1's rounds, packed for the browser to paint. Their size is bounded, whatever the experiment."""

import time
from typing import TypedDict

import numpy as np

from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.inside import Inside, Replay
from lmc_dash.figures import inside_maps as maps
from lmc_dash.figures import inside_words as words
from lmc_dash.figures.close_up import class_name, packed
from lmc_dash.figures.inside_tree import NODE_COLUMNS, node_table
from lmc_dash.figures.schema import Packed
from lmc_dash.figures.theme import class_colours, spaced_rounds

FIRST_ROUNDS, LATER_ROUNDS = 100, 40  # all of the first, and a thinned list of the rest
AROUND = range(-20, 41)  # the rounds beside one that is asked for
MOST_SHOWN = 1200  # rows, besides the heaviest of each round
MOST_FOLLOWED = 20_000  # rows among which the heaviest are sought
HEAVIEST = 5
MOST_NODES, MOST_NODES_ASKED = 127, 8191  # trees of depth 6, and of 12
PATIENCE = 2.0  # processor seconds. Rounds that take longer to reach are replayed when they are asked for.

# A row's flags in a round.
LEFT_OUT, WRONG, CHANGED = 1, 2, 4


class Frame(TypedDict):
    """One round."""

    round: int
    headline: str
    sentence: str
    total: str  # the total weight, in words; empty if the learner has none
    log_total: float | None
    heaviest: list[int]  # places in `Rows`
    nodes: tuple[int, int]  # its tree's first line in `Frames.nodes`, and the line after its last
    stages: tuple[int, int]  # the places of before and after in `Frames.scores` and `Maps.scores`
    reach: tuple[float, float]  # of the strips of scores, and of the strip of steps


class Rows(TypedDict):
    """The rows that are drawn. The training rows come first."""

    numbers: list[int]
    labels: list[int]
    flipped: list[int]  # places
    trained: int
    places: Packed  # float32, 2 x row: shares of a map's axes. For strips, the second spreads a class's rows.
    hardest: int  # the place of the row that is followed until another is picked


class Maps(TypedDict):
    axes: list[maps.Axis]
    scores: Packed  # uint8 shades: stage x row x column, with row 0 at the bottom
    steps: Packed  # frame x row x column


class Frames(TypedDict):
    """assets/inside/types.d.ts has the same, for the browser."""

    rounds: int
    frames: list[Frame]
    rows: Rows
    maps: Maps | None  # of two features
    classes: list[tuple[str, str]]  # names and colours
    label: int  # the class whose score this is
    sides: list[tuple[str, str]]  # the name and colour of a score below 0, and of one above
    titles: words.Titles
    sample: str  # says so, if not all rows are drawn
    boosts: bool
    equal_weight: float  # a row's share if all were alike
    questions: list[tuple[str, str]]  # feature and test
    nodes: Packed  # float32: line x NODE_COLUMNS
    scores: Packed  # see `_histories`, by stage
    steps: Packed  # float32: frame x row
    weights: Packed  # likewise, by frame. 0 where there is none.
    leaves: Packed  # uint16: frame x row, each a line of that frame's tree
    flags: Packed  # uint8: frame x row


def kept_rounds(rounds: int, asked: int | None) -> set[int]:
    if asked:
        return {*spaced_rounds(rounds, LATER_ROUNDS).tolist(), *(asked + each for each in AROUND)}
    later = np.geomspace(FIRST_ROUNDS, max(rounds, FIRST_ROUNDS), LATER_ROUNDS + 1).round().astype(int)
    return {*range(1, FIRST_ROUNDS + 1), *later.tolist()}


def frames(
    experiment: Experiment, of: object = None, row: int | None = None, asked: int | None = None
) -> Frames:
    """`row` is among those drawn. The round that is `asked` for is there, with all of a deep tree."""
    replay = Replay(experiment, of)
    recorder, kept = _Recorder(replay, row), kept_rounds(experiment.settings.rounds, asked)
    deadline = None
    for inside in replay.rounds(recorder.probes):
        if inside.round in kept:
            recorder.add(inside, MOST_NODES_ASKED if inside.round == asked else MOST_NODES)
        if inside.round >= (asked or 1):
            deadline = deadline or time.thread_time() + PATIENCE
            if time.thread_time() > deadline:
                break
    return recorder.frames()


class _Recorder:
    """Keeps a sample of the rows through the rounds, and at the end chooses those that are drawn."""

    def __init__(self, replay: Replay, row: int | None) -> None:
        self.replay, self.count = replay, len(replay.numbers)
        shuffled = np.random.default_rng(0).permutation(self.count)
        picked = np.flatnonzero(replay.numbers == row)
        self.followed = np.union1d(shuffled[:MOST_FOLLOWED], picked)
        self.sampled = np.searchsorted(self.followed, np.union1d(shuffled[:MOST_SHOWN], picked))
        self.training = self.followed[self.followed < replay.trained]
        self.features = [replay.feature(index) for index in range(2)] if replay.codes.shape[1] == 2 else []
        self.grid = maps.probes(*self.features) if self.features else None
        self.probes = None if self.grid is None else self.grid.reshape(-1, 2)
        self.has_trees = False
        self.kept: list[Frame] = []
        self.stages: dict[int, int] = {}  # by the number of rounds done
        self.questions: dict[tuple[str, str], int] = {}
        self.nodes: list[list[float]] = []
        names = ("scores", "steps", "weights", "leaves", "flags", "score_maps", "step_maps")
        self.arrays: dict[str, list[np.ndarray]] = {name: [] for name in names}
        self.burden = np.zeros(len(self.training))  # each row's weights, summed

    def add(self, inside: Inside, most_nodes: int) -> None:
        self.has_trees |= inside.grown is not None
        followed, sides, first_node = self.followed, words.Sides.of(inside), len(self.nodes)
        weights, flags = np.zeros(len(followed), np.float32), np.zeros(self.count, np.uint8)
        if inside.grown:
            weights[: len(self.training)] = heaviness = inside.grown.weights[self.training]
            if inside.grown.fitted is not None:
                flags[: self.replay.trained] = LEFT_OUT
                flags[inside.grown.fitted] = 0
        else:
            is_above = self.replay.labels[self.training] == self.replay.label
            heaviness = np.where(is_above, -1, 1) * inside.before[self.training]
        if inside.grown or not self.has_trees:
            self.burden += heaviness
        flags[sides.is_wrong] |= WRONG
        flags[sides.is_wrong != sides.was_wrong] |= CHANGED
        self.arrays["weights"].append(weights)
        self.arrays["flags"].append(flags[followed])
        self.arrays["leaves"].append(self._add_tree(inside, most_nodes))
        self._add_scores(inside.step, "steps", "step_maps")
        for done, scores in ((inside.round - 1, inside.before), (inside.round, inside.after)):
            if done not in self.stages:
                self.stages[done] = len(self.stages)
                self._add_scores(scores, "scores", "score_maps")
        headline, sentence = words.narration(inside, sides, self.has_trees)
        log_total = inside.log10_total_weight
        widest = max(1.0, self.kept[-1]["reach"][0] if self.kept else 0, maps.reach(inside.after[followed]))
        self.kept.append(
            Frame(
                round=inside.round,
                headline=headline,
                sentence=sentence,
                total="" if log_total is None else words.total_words(log_total),
                log_total=log_total,
                heaviest=np.argsort(-heaviness, kind="stable")[:HEAVIEST].tolist(),
                nodes=(first_node, len(self.nodes)),
                stages=(self.stages[inside.round - 1], self.stages[inside.round]),
                reach=(max(widest, maps.reach(inside.before[followed])), maps.reach(inside.step[followed])),
            )
        )

    def _add_scores(self, scores: np.ndarray, of_rows: str, of_cells: str) -> None:
        self.arrays[of_rows].append(scores[self.followed].astype(np.float32))
        if self.grid is not None:
            self.arrays[of_cells].append(maps.shades(scores[self.count :]).reshape(self.grid.shape[:2]))

    def _add_tree(self, inside: Inside, most_nodes: int) -> np.ndarray:
        """Gives the line at which each row ends."""
        if inside.grown is None:
            return np.zeros(len(self.followed), np.uint16)

        def question(node: int) -> int:
            return self.questions.setdefault(inside.question(node)[:2], len(self.questions))

        spans = (self.features[0].span, self.features[1].span) if self.features else None
        table, lines = node_table(inside.grown.tree, most_nodes, spans, question)
        self.nodes += table
        return lines[inside.leaves[self.followed]].astype(np.uint16)

    def frames(self) -> Frames:
        replay, hardest = self.replay, int(self.burden.argmax())
        shown = np.union1d(self.sampled, [hardest, *(row for each in self.kept for row in each["heaviest"])])
        for each in self.kept:
            each["heaviest"] = np.searchsorted(shown, each["heaviest"]).tolist()

        def of_shown(name: str) -> np.ndarray:
            return np.array([each[shown] for each in self.arrays[name]])

        names = [class_name(name) for name in replay.dataset.classes]
        colours = class_colours(len(names))
        side_colours = colours if len(names) == 2 else ["muted", colours[replay.label]]
        return Frames(
            rounds=replay.experiment.settings.rounds,
            frames=self.kept,
            rows=self._rows(self.followed[shown], int(np.searchsorted(shown, hardest))),
            maps=self._maps() if self.features else None,
            classes=list(zip(names, colours, strict=True)),
            label=replay.label,
            sides=list(zip(words.side_names(replay), side_colours, strict=True)),
            titles=words.titles(replay, self.has_trees, len(self.followed) < self.count),
            sample=f"{len(shown):,} of {self.count:,} rows are drawn" if len(shown) < self.count else "",
            boosts=replay.learner.boosts,
            equal_weight=1 / replay.trained,
            questions=list(self.questions),
            nodes=packed(np.array(self.nodes, "<f4").reshape(-1, len(NODE_COLUMNS))),
            scores=_histories(of_shown("scores")),
            steps=packed(of_shown("steps")),
            weights=_histories(of_shown("weights")),
            leaves=packed(of_shown("leaves")),
            flags=packed(of_shown("flags")),
        )

    def _rows(self, shown: np.ndarray, hardest: int) -> Rows:
        replay, numbers = self.replay, self.replay.numbers[shown]
        places = [maps.places(feature, numbers, salt) for salt, feature in enumerate(self.features)]
        return Rows(
            numbers=numbers.tolist(),
            labels=replay.labels[shown].tolist(),
            flipped=np.flatnonzero(replay.flipped[shown]).tolist(),
            trained=int(np.count_nonzero(shown < replay.trained)),
            places=packed(np.array(places or [maps.jitter(numbers)] * 2, "<f4")),
            hardest=hardest,
        )

    def _maps(self) -> Maps:
        scores, steps = (packed(np.array(self.arrays[name])) for name in ("score_maps", "step_maps"))
        return Maps(axes=list(map(maps.axis, self.features)), scores=scores, steps=steps)


def _histories(values: np.ndarray) -> Packed:
    """Time x row, as byte x row x time, which packs to half the size. A float's three high bytes are kept."""
    rounded = (values.view(np.uint32) + 0x80).astype("<u4")
    return packed(rounded.view(np.uint8).reshape(*values.shape, 4).T[1:])
