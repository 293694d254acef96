"""What the Python interface returns."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lmc_dash import exports
from lmc_dash.errors import InputError
from lmc_dash.experiment.comparison import Comparison
from lmc_dash.experiment.evidence import PREDICTORS, evidence
from lmc_dash.experiment.outcome import Outcome
from lmc_dash.figures.comparison import Look, comparison_picture
from lmc_dash.figures.picture import Picture, picture

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

    from lmc_dash.experiment.inside import Inside


class Result(Outcome):
    """What one experiment found.

    >>> result = run("heart", Settings(runs=4))
    >>> result.claims["reaches_lmc"].verdict
    'holds'
    """

    def figure(self, show: str = "mean", axes: str = "fit") -> "go.Figure":
        """The plane, as a Plotly figure. `show` is mean, runs or grid; `axes` is fit or unit."""
        look = Look(show, axes)
        return _figure(picture(self, look.show, look.axes))

    def to_frame(self, per_run: bool = False) -> "pd.DataFrame":
        """One row a round, with means and standard deviations; or one row a run and round."""
        import pandas as pd

        if not per_run:
            return pd.DataFrame(self.columns())
        runs = self.trajectories
        index = pd.MultiIndex.from_product(
            [range(1, n + 1) for n in (runs.runs, runs.rounds)], names=["run", "round"]
        )
        curves = runs.curves | {"at_lmc": runs.at_lmc}
        return pd.DataFrame({name: curve.ravel() for name, curve in curves.items()}, index).reset_index()

    def inside(self, round: int, of: str | int | None = None) -> "Inside":
        """What one round of run 1 does. With more than two classes, `of` names the one whose tree it is.

        >>> list(run("moons", Settings(runs=1)).inside(7).rows)
        ['row', 'split', 'label', 'before', 'step', 'after', 'weight']
        """
        from lmc_dash.experiment.inside import inside

        if self.traced:
            raise InputError("A trace holds scores and no model, so it has no round to look inside.")
        return inside(self.experiment, round, of)

    def save(self, path: str | Path, show: str = "mean", axes: str = "fit") -> None:
        """Write HTML, CSV, JSON, PDF, SVG or PNG, by the file's extension."""
        look, kind = Look(show, axes), exports.kind_of(Path(path))
        exports.write_whole(Path(path), exports.export(self, kind, look.show, look.axes))

    def _repr_html_(self) -> str:
        from lmc_dash.components import cell

        return cell(picture(self), self.experiment.dataset.credit)

    def __repr__(self) -> str:
        runs = self.trajectories
        size = f"{runs.runs} runs of {runs.rounds} rounds"
        return f"<Result: {self.experiment.dataset.name}, {size}, LMC round {runs.lmc_round}>"


class Sweep(Comparison):
    """Several experiments, each labelled by how it differs from the others.

    >>> depths = sweep("heart", "depth", [1, 6], Settings(runs=4))
    >>> depths.labels
    ['depth 1', 'depth 6']
    """

    results: Sequence[Result]

    def to_frame(self) -> "pd.DataFrame":
        """One row an experiment: its marks, errors, verdicts, place on the plane and settings."""
        import pandas as pd

        return pd.DataFrame(self.rows)

    def correlations(self) -> "pd.DataFrame":
        """The rank correlation of each predictor with the final test error, by data set and noise level."""
        import pandas as pd

        rows = [
            (each.dataset, each.label_noise, predictor, len(each.rows), each.correlation)
            for predictor in PREDICTORS
            for each in evidence(self, predictor)
        ]
        return pd.DataFrame(
            rows, columns=["dataset", "label_noise", "predictor", "experiments", "correlation"]
        )

    def figure(
        self, axes: str = "fit", *, show: str = "mean", plot: str | None = None, measure: str | None = None
    ) -> "go.Figure":
        """A Plotly figure.

        `plot` is plane, heatmap or evidence; by default two settings give a heat map. `measure` is what the
        heat map shows, or what the evidence plot sets against the test error.
        """
        return _figure(comparison_picture(self, Look(show, axes, plot, measure)))

    def save(self, path: str | Path, **look: Any) -> None:
        """Write HTML, CSV, JSON, PDF, SVG or PNG, by the file's extension. The keywords are `figure`'s."""
        kind = exports.kind_of(Path(path))
        exports.write_whole(Path(path), exports.export_comparison(self, kind, Look(**look)))

    def _repr_html_(self) -> str:
        from lmc_dash.components import cell

        return cell(comparison_picture(self, Look()), exports.credits_of(self))

    def __repr__(self) -> str:
        return (
            f"<Sweep of {len(self.labels)}: {'; '.join(self.labels[:6])}{'; …' if self.labels[6:] else ''}>"
        )


def _figure(drawn: Picture) -> "go.Figure":
    import plotly.graph_objects as go

    figure = exports.printable(drawn)
    return go.Figure(figure["data"], figure["layout"] | {"template": "none"})
