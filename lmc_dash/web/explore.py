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


EXPLORE = View("explore", "Explore", draw, export)
