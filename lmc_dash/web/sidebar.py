"""The sidebar: the data set, and the controls that the view and the learner have a use for."""

from dataclasses import replace
from typing import Any

import numpy as np
from dash import html

from lmc_dash import components
from lmc_dash.components import attributes
from lmc_dash.data.dataset import Dataset
from lmc_dash.data.words import counted
from lmc_dash.experiment.definition import Experiment, binned
from lmc_dash.figures.remarks import noise
from lmc_dash.learners import LEARNERS
from lmc_dash.settings import SPECS, VIEW_SPECS, Spec
from lmc_dash.theory.binning import conflicting_rows
from lmc_dash.web import controls
from lmc_dash.web.links import ALWAYS_WRITTEN, Link, is_own_data, listed
from lmc_dash.web.view import Menu, Scene

CHOICE_WORDS = {
    "show": {"runs": "all runs", "grid": "six runs"},
    "axes": {"unit": "0 to 1"},
    "learner": {name: learner.words.label for name, learner in LEARNERS.items()},
}
SCALE_LINES = {
    "probability": "Hides differences between very sure scores.",
    "range": "Hides growing confidence: the largest score is always 1.",
    "window": "The authors' script. Hides every score below 0 or above 1.",
}


def specs_of(link: Link) -> dict[str, Spec]:
    return SPECS | VIEW_SPECS | dict(link.view.specs)


def sidebar(scene: Scene, menu: Menu, with_more: bool = True) -> list[Any]:
    """More can stay empty until it is wanted, since each of Dash's updates visits every component."""
    link = scene.link
    names = [name for name in ("dataset", *specs_of(link)) if _is_offered(name, link)]
    if link.get("embed"):
        main, more = [name for name in listed(link.get("controls")) if name in names], []
    else:
        main = [name for name in ("dataset", *link.view.main) if name in names]
        more = [name for name in names if name not in main]
    parts = [] if link.get("embed") or link.get("lesson") else [link.view.header(scene, menu)]
    parts += [_dataset(scene, menu) if name == "dataset" else setting(name, link) for name in main]
    if more:
        reset = html.Button(
            "Back to the paper's settings", id="reset", className="link", **attributes(data_edit="reset")
        )
        is_used = not link.get("lesson") and any(
            map(link.all, set(more) - {*link.view.defaults, *ALWAYS_WRITTEN})
        )
        inside: list[Any] = [html.Summary("More")]
        if with_more or is_used:
            inside += [*(setting(name, link) for name in more), reset]
        parts.append(html.Details(inside, id="more", **attributes(data_used=str(is_used).lower())))
    return [part for part in parts if part is not None]


def _is_offered(name: str, link: Link) -> bool:
    everyone = (link.address, *link.shown)
    is_obeyed = name not in SPECS or any(each.settings.obeys(name) for each in everyone)
    return is_obeyed and name not in link.view.hidden(link)


def setting(name: str, link: Link) -> html.Div:
    spec, settings = specs_of(link)[name], link.address.settings
    text = link.get(name)
    value = getattr(settings, name) if name in SPECS else spec.read(name, text) if text else None
    if name == "rounds" and LEARNERS[settings.learner].words.round == "epoch":
        spec = replace(spec, label="Epochs", help="How many times the model passes over the training rows.")
    hint = {"scale": SCALE_LINES[settings.scale], "score_bins": "as bins"}.get(name, "")
    return controls.control(name, spec, value, CHOICE_WORDS.get(name, {}), hint, fallback=settings.bins)


def _dataset(scene: Scene, menu: Menu) -> html.Div:
    name, dataset = scene.link.address.dataset, scene.chosen.dataset
    upload = html.Button("Use your own…", id="upload", className="link")
    parts: list[Any] = [
        html.Div([html.Span("Data set", className="label"), upload], className="row"),
        controls.menu("dataset", "Data set", controls.dataset_options(menu, {name: dataset.name}), name),
        html.Div(facts(scene.chosen), id="facts", className="hint"),
    ]
    if is_own_data(name):
        parts.append(html.Button("Target, columns and report…", id="columns", className="link"))
    return html.Div(parts, className="control stacked", **attributes(data_control="dataset"))


def facts(experiment: Experiment) -> list[html.P]:
    dataset = experiment.dataset
    rows, features = dataset.shape
    source: list[Any] = [" ", components.term("Source", dataset.credit)] if dataset.credit else []
    notes = [f" · {counted(len(dataset.notes), 'note')} in the report"] if dataset.notes else []
    return [
        html.P([dataset.description, *source], className="description"),
        html.P([f"{rows:,} rows × {counted(features, 'feature')} · ", _balance(dataset)]),
        html.P([_noise(experiment), *notes]),
    ]


def _balance(dataset: Dataset) -> html.Span:
    counts = np.bincount(dataset.y, minlength=len(dataset.classes))
    sizes = "; ".join(
        f"“{name}”, {count:,} rows" for name, count in zip(dataset.classes, counts, strict=True)
    )
    about = f"The target is “{dataset.target}”: {sizes}."
    if len(counts) > 2:
        return components.term(f"{len(counts)} classes", about)
    positive = dataset.classes[1]
    named = positive if any(map(str.isalpha, positive)) else f"class {positive}"
    return components.term(f"{counts[1] / counts.sum():.0%} {named}", f"{about} The second is positive.")


def _noise(experiment: Experiment) -> html.Span:
    data = binned(experiment.dataset, experiment.settings.bins)
    conflicting = conflicting_rows(data.identities, data.y)
    words, _, cause = noise(experiment, conflicting).removesuffix(".").partition(": ")
    if conflicting:
        return components.term(words, f"{cause}. No model can get them all right.", "noisy")
    why = "No two rows that are the same in every bin have different labels, so a model could get all right."
    return components.term(words, why)
