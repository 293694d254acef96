"""Explore: where one experiment goes on the plane."""

from lmc_dash import components, exports
from lmc_dash.figures.picture import picture
from lmc_dash.web.view import PICTURE, Parts, Scene, View


def draw(scene: Scene) -> Parts:
    (outcome,) = filter(None, scene.outcomes)
    return {PICTURE: components.content(picture(outcome, scene.link.get("show"), scene.link.get("axes")))}


def export(scene: Scene, kind: str, paused_at: int | None) -> str | bytes:
    (outcome,) = filter(None, scene.outcomes)
    return exports.export(outcome, kind, scene.link.get("show"), scene.link.get("axes"), paused_at)


def subjects(scene: Scene) -> list[str]:
    settings, is_flat = scene.chosen.settings, scene.chosen.dataset.shape[1] == 2
    can_disagree = settings.held_out and settings.runs > 1
    some = {"surface": is_flat, "disagreement": is_flat and can_disagree, "expressed": can_disagree}
    return ["histogram", "errors", "information", "claims", *(name for name, is_on in some.items() if is_on)]


EXPLORE = View("explore", "Explore", draw, export, subjects=subjects)
