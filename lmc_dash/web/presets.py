"""Comparisons that are one click away."""

from typing import Any, NamedTuple
from urllib.parse import urlencode

from dash import html

from lmc_dash.components import attributes
from lmc_dash.web.links import Link, changed

SLOW_RUNS = 20  # where there are many experiments or slow learners, unless the link asks for a number


class Preset(NamedTuple):
    words: str
    help: str
    parameters: dict[str, Any]
    on_chosen_data: bool = False


PRESETS = {
    "replicate": Preset(
        "Replicate the whole paper",
        "The paper's data sets, at its settings and your number of runs.",
        {"sweep": "dataset"},
    ),
    "figure-1": Preset(
        "The paper's Figure 1",
        "Musk and credit: the mean, and single runs.",
        {"sweep": "dataset", "values": "musk credit", "show": "grid"},
    ),
    "learners": Preset(
        "Every learner",
        "Each kind of model on this data, over the same splits.",
        {"sweep": "learner", "runs": SLOW_RUNS},
        on_chosen_data=True,
    ),
    "prediction": Preset(
        "What predicts test error?",
        "Depth by learning rate on this data: distance to the star beside expressed information.",
        {"sweep": "depth", "sweep2": "learning_rate", "held_out": 1, "runs": SLOW_RUNS},
        on_chosen_data=True,
    ),
}


def preset_links(link: Link) -> html.Ul:
    items = []
    for name, preset in PRESETS.items():
        start = [("view", "compare"), *(link.address.source if preset.on_chosen_data else ())]
        kept = {"pin": link.all("pin")} | ({"runs": link.get("runs")} if link.get("runs") else {})
        href = "?" + urlencode(changed(start, preset.parameters | kept))
        # The page's own tooltip stays while it is pointed at, and would cover the next links.
        items.append(html.Li(html.A(preset.words, id=name, href=href, title=preset.help)))
    return html.Ul(items, className="presets", **attributes(aria_label="Ready comparisons"))
