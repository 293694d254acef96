"""What the Python interface returns."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lmc_dash import exports
from lmc_dash.data.words import counted
from lmc_dash.errors import InputError
from lmc_dash.experiment.comparison import Comparison
from lmc_dash.experiment.evidence import PREDICTORS, evidence
from lmc_dash.experiment.outcome import Outcome
from lmc_dash.figures.comparison import Look, comparison_picture
from lmc_dash.figures.marks import arrival
from lmc_dash.figures.picture import picture
from lmc_dash.figures.schema import Picture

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
        """The plane, as a Plotly figure. `show` is mean, runs or grid; `axes` is fit or unit.

        >>> figure = run("heart", Settings(runs=6)).figure(show="grid")
        >>> figure.layout.annotations[-2].text
        'Run 6'
        """
        look = Look(show, axes)
        return _figure(picture(self, look.show, look.axes))

    def to_frame(self, per_run: bool = False) -> "pd.DataFrame":
        """One row a round, with means and standard deviations; or one row a run and round.

        >>> list(run("heart", Settings(runs=4)).to_frame(per_run=True))
        ['run', 'round', 'ifx', 'ify', 'margin', 'train_error', 'test_error', 'at_lmc']
        """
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
        """Write HTML, CSV, JSON, PDF, SVG or PNG, by the file's extension. `show` and `axes` are `figure`'s.

        >>> run("heart", Settings(runs=4)).save("heart.pdf", show="runs")
        """
        look, path = Look(show, axes), Path(path).expanduser()
        exports.write_whole(path, exports.export(self, exports.kind_of(path), look.show, look.axes))

    def _repr_html_(self) -> str:
        from lmc_dash.components import cell

        return cell(picture(self), self.experiment.dataset.credit)

    def __repr__(self) -> str:
        runs = self.trajectories
        size = f"{counted(runs.runs, 'run')} of {counted(runs.rounds, runs.terms.round)}"
        lmc = f"LMC at {arrival(runs)}" if runs.lmc_round else f"LMC {arrival(runs)}"
        return f"<Result: {self.experiment.dataset.name}, {size}, {lmc}>"


class Sweep(Comparison):
    """Several experiments, each labelled by how it differs from the others.

    >>> depths = sweep("heart", "depth", [1, 6], Settings(runs=4))
    >>> depths.labels
    ['depth 1', 'depth 6']
    """

    results: Sequence[Result]

    def to_frame(self) -> "pd.DataFrame":
        """One row an experiment: its marks, errors, verdicts, place on the plane and settings.

        >>> sweep("heart", "depth", [1, 6], Settings(runs=4)).to_frame()["reaches_lmc"].tolist()
        ['fails', 'holds']
        """
        import pandas as pd

        return pd.DataFrame(self.rows)

    def correlations(self) -> "pd.DataFrame":
        """The rank correlation of each predictor with the final test error, by data set and noise level.

        >>> depths = sweep("heart", "depth", [1, 2, 6], Settings(runs=4, held_out=True))
        >>> depths.correlations()["predictor"].tolist()
        ['distance', 'expressed']
        """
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

        >>> depths = sweep("heart", "depth", [1, 6], Settings(runs=4))
        >>> depths.figure(plot="heatmap", measure="arrived_share").data[0].z
        ([0.0, 1.0],)
        """
        return _figure(comparison_picture(self, Look(show, axes, plot, measure)))

    def save(
        self,
        path: str | Path,
        axes: str = "fit",
        *,
        show: str = "mean",
        plot: str | None = None,
        measure: str | None = None,
    ) -> None:
        """Write HTML, CSV, JSON, PDF, SVG or PNG, by the file's extension. The rest is as for `figure`.

        >>> sweep("heart", "depth", [1, 2, 6], Settings(runs=4)).save("depths.svg", plot="evidence")
        """
        look, path = Look(show, axes, plot, measure), Path(path).expanduser()
        exports.write_whole(path, exports.export_comparison(self, exports.kind_of(path), look))

    def _repr_html_(self) -> str:
        from lmc_dash.components import cell

        return cell(comparison_picture(self, Look()), exports.credits_of(self))

    def __repr__(self) -> str:
        shown = [*self.labels[:6], "…"] if len(self.labels) > 6 else self.labels
        return f"<Sweep of {len(self.labels)}: {'; '.join(shown)}>"


def _figure(drawn: Picture) -> "go.Figure":
    import plotly.graph_objects as go

    figure = exports.printable(drawn)
    return go.Figure(figure["data"], figure["layout"] | {"template": "none"})
