"""How an experiment is described, and how to run it again."""

import re
import shlex
import textwrap
from collections.abc import Sequence
from typing import Any

from lmc_dash.data.dataset import Dataset
from lmc_dash.experiment.comparison import setting_label
from lmc_dash.experiment.definition import Experiment
from lmc_dash.experiment.grid import Grid
from lmc_dash.experiment.outcome import Outcome
from lmc_dash.figures.theme import Figure, colour, font, text

PRINT_WIDTH, PLOT_HEIGHT = 900, 460  # pixels
CAPTION_COLUMNS, LEGEND_COLUMNS = 135, 125  # characters
MOST_DESCRIBED = 2  # data sets in one caption; of more, it names only the targets


def caption(outcomes: Sequence[Outcome]) -> str:
    """The data, with its target, and every setting that these outcomes share."""
    shared = _shared_settings(outcomes)
    of_some = [name for name in shared if any(name not in outcome.settings for outcome in outcomes)]
    settings = ", ".join(label for name, label in shared.items() if name not in of_some)
    words = f"{_data(outcomes)}: {settings}." if settings else f"{_data(outcomes)}."
    if of_some:
        words += f" Where they apply: {', '.join(shared[name] for name in of_some)}."
    return words


def _data(outcomes: Sequence[Outcome]) -> str:
    first = _shared_data(outcomes)
    datasets = [first] if first else [outcome.experiment.dataset for outcome in outcomes]
    described = dict.fromkeys(
        f"{each.name} ({len(each.y):,} rows × {len(each.columns):,} features, {target(each)})"
        for each in datasets
    )
    if len(described) <= MOST_DESCRIBED:
        return " and ".join(described)
    targets = dict.fromkeys(f"“{each.target}”" for each in datasets)
    return f"{len(described)} data sets ({'target' if len(targets) == 1 else 'targets'} {', '.join(targets)})"


def target(dataset: Dataset) -> str:
    count = len(dataset.classes)
    classes = f"positive class “{dataset.classes[1]}”" if count == 2 else f"{count} classes"
    return f"target “{dataset.target}”, {classes}"


def title(outcomes: Sequence[Outcome]) -> str:
    """The caption for the back of a hall: the data, the depth, the scale, and whatever is unusual."""
    named = {"depth", "scale", *outcomes[0].experiment.settings.changed()}
    settings = [label for name, label in _shared_settings(outcomes).items() if name in named]
    dataset = _shared_data(outcomes)
    return " · ".join([dataset.name, *settings] if dataset else settings)


def _shared_data(outcomes: Sequence[Outcome]) -> Dataset | None:
    first, *others = (outcome.experiment.dataset for outcome in outcomes)
    return first if all(each.fingerprint == first.fingerprint for each in others) else None


def _shared_settings(outcomes: Sequence[Outcome]) -> dict[str, str]:
    """Those that have one value wherever they apply. A switch that is off goes without saying."""
    merged = {name: value for outcome in outcomes for name, value in outcome.settings.items()}
    return {
        name: setting_label(name, value)
        for name, value in merged.items()
        if value is not False and all(outcome.settings.get(name, value) == value for outcome in outcomes)
    }


def for_print(figure: Figure, words: str, height: int = PLOT_HEIGHT, width: int = PRINT_WIDTH) -> Figure:
    """What a plane's layout needs to stand alone: a size, a legend, a colour bar and a caption."""
    letters, legend_letters = (each * width // PRINT_WIDTH for each in (CAPTION_COLUMNS, LEGEND_COLUMNS))
    lines = [text(line, letters) for line in textwrap.wrap(words, letters)]
    names = [trace["name"] for trace in figure["data"] if "name" in trace and trace.get("showlegend", True)]
    columns = max(1, min(4, legend_letters // (max(map(len, names), default=0) + 8)))  # 8 for the symbol
    top, axis_height, legend_height = 26, 58, 20 * -(-len(names) // columns) + 16
    below = axis_height + legend_height + 16 * len(lines) + 16
    corner = {"x": 0, "xanchor": "left", "yanchor": "top"}
    note = {"text": "<br>".join(lines), "align": "left", "font": font(11), "showarrow": False, **corner}
    note |= {"xref": "paper", "yref": "paper", "y": 0, "yshift": -axis_height - legend_height}
    legend = {"orientation": "h", "y": -(axis_height - 6) / height, "itemsizing": "constant", **corner}
    legend |= {"entrywidth": 0.99 / columns, "entrywidthmode": "fraction", "maxheight": 1000}
    colours = figure["layout"].get("coloraxis")
    return {
        "width": width,
        "height": top + height + below,
        "margin": {"l": 66, "r": 84 if colours else 30, "t": top, "b": below, "autoexpand": False},
        "paper_bgcolor": colour("card"),
        "showlegend": bool(names),
        "legend": legend,
        "annotations": [*figure["layout"].get("annotations", []), note],
    } | ({"coloraxis": colours | {"showscale": True}} if colours else {})


def command(experiment: Experiment) -> str:
    return _command(["run", _not_a_flag(_source(experiment))], experiment)


def sweep_command(first: Experiment, grid: Grid) -> str:
    words = ["sweep"] if "dataset" in grid.over else ["sweep", _not_a_flag(_source(first))]
    for name, values in zip(grid.over, grid.values, strict=True):
        words += ["--over", name.replace("_", "-"), "--values", *map(str, values)]
    return _command(words, first, grid.over)


def _command(start: list[str], experiment: Experiment, swept: Sequence[str] = ()) -> str:
    words = ["lmc-dash", *start]
    for name, value in [*experiment.choices.to_query(), *_settings(experiment, swept).items()]:
        flag = f"--{name.replace('_', '-')}"
        if value is True:
            words.append(flag)
        else:
            words += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
    return " ".join(map(_quoted, [*words, "--json"]))


def _settings(experiment: Experiment, swept: Sequence[str]) -> dict[str, Any]:
    return {name: value for name, value in experiment.settings.changed().items() if name not in swept}


def _quoted(word: str) -> str:
    """In double quotes where a POSIX shell leaves them alone, since cmd.exe knows no other kind."""
    quoted = shlex.quote(word)
    return quoted if quoted == word or re.search(r'["$`!]|\\(\\|$)', word) else f'"{word}"'


def python_lines(experiments: Sequence[Experiment]) -> str:
    calls = [f"run({_source(each)!r}, {_arguments(each)})" for each in experiments]
    work = f"result = {calls[0]}" if len(calls) == 1 else "results = [\n    " + ",\n    ".join(calls) + ",\n]"
    return f"from lmc_dash import Settings, run\n\n{work}"


def sweep_python_lines(first: Experiment, grid: Grid) -> str:
    data = "" if "dataset" in grid.over else f"{_source(first)!r}, "
    over = dict(zip(grid.over, map(list, grid.values), strict=True))
    call = f"sweep({data}over={over!r}, settings={_arguments(first, grid.over)})"
    return f"from lmc_dash import Settings, sweep\n\nresult = {call}"


def _arguments(experiment: Experiment, swept: Sequence[str] = ()) -> str:
    settings = ", ".join(f"{name}={value!r}" for name, value in _settings(experiment, swept).items())
    chosen = {name: value for name, value in vars(experiment.choices).items() if value not in (None, ())}
    choices = "".join(f", {name}={value!r}" for name, value in chosen.items())
    return f"Settings({settings}){choices}"


def _source(experiment: Experiment) -> str:
    return experiment.dataset.source or experiment.dataset.name


def _not_a_flag(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name
