"""Run 1's plane and scores, small enough to stand beside one round."""

from lmc_dash.experiment.outcome import Outcome
from lmc_dash.figures import close_up
from lmc_dash.figures import plane as planes
from lmc_dash.figures.inside import Frames
from lmc_dash.figures.picture import picture
from lmc_dash.figures.schema import Picture
from lmc_dash.figures.theme import Figure, axis, colour, layout, spaced_rounds

MOST_ROUNDS = 1000


def small_picture(outcome: Outcome, frames: Frames) -> Picture:
    """It tells of each round as `frames` does, for a lesson that shows the plane's headline alone."""
    runs = outcome.trajectories
    seen = planes.window([runs], "fit")
    frame = layout(
        52,
        14,
        8,
        36,
        xaxis=axis("Information on the row", 12.5, range=[seen.left, seen.right], nticks=4),
        yaxis=axis("… on the label", 12.5, range=[seen.bottom, seen.top], nticks=4),
        shapes=planes.region(runs, seen, labelled=False),
        hovermode="closest",
    )
    path = planes.trajectory(runs, spaced_rounds(runs.rounds, MOST_ROUNDS), 0.7)
    # There is no room for a legend, so of the marks only the star is kept.
    path = [trace for trace in path if trace.get("marker", {}).get("symbol", "star") == "star"]
    scores = close_up.histogram(outcome)
    ends: Figure = {"tickvals": [-1, 0, 1], "ticktext": ["−", "the rows' scores", "+"], "showgrid": False}
    middle: Figure = {"tickvals": [], "showline": False, "zeroline": True, "zerolinecolor": colour("rule")}
    scores["figure"]["layout"] = layout(
        12, 12, 2, 20, xaxis=axis(range=[-1.03, 1.03], **ends), yaxis=axis(range=[-1.05, 1.05], **middle)
    )
    whole = picture(outcome)
    whole.update({"plane": {"data": path, "layout": frame | planes.colour_axis(runs)}, "panels": [scores]})
    told = {
        each["round"]: (each["headline"].partition(": ")[2], each["sentence"]) for each in frames["frames"]
    }
    places = {round: place for place, round in enumerate(told, 1)}
    whole["sentences"] = [("one of the later rounds.", ""), *told.values()]
    whole["situations"] = [places.get(round, 0) for round in range(1, runs.rounds + 1)]
    whole["legend"] = []
    return whole
