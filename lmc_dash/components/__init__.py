"""The picture as Dash components. They have no callbacks, so `render` can also write them as plain HTML."""

from lmc_dash.components.basics import attributes, brand, dialog, term, verdict
from lmc_dash.components.content import Content, content
from lmc_dash.components.document import ASSETS, cell, standalone
from lmc_dash.components.icons import icon
from lmc_dash.components.results import player_row, plot_frame, results
from lmc_dash.components.static import render

__all__ = [
    "ASSETS",
    "Content",
    "attributes",
    "brand",
    "cell",
    "content",
    "dialog",
    "icon",
    "player_row",
    "plot_frame",
    "render",
    "results",
    "standalone",
    "term",
    "verdict",
]
