"""What the page asks for: the picture of whatever runs are stored, and files to take away."""

import gzip
import time
from threading import Condition
from typing import Any, NamedTuple

import flask
import msgspec
from cachetools import LRUCache, cached

from lmc_dash.data.library import Library
from lmc_dash.errors import InputError
from lmc_dash.experiment.comparison import labels
from lmc_dash.experiment.definition import Experiment, binned
from lmc_dash.experiment.outcome import Outcome
from lmc_dash.experiment.store import Store
from lmc_dash.figures import exports
from lmc_dash.figures.captions import command, python_lines
from lmc_dash.figures.picture import comparison_picture, picture
from lmc_dash.theory.binning import conflicting_rows
from lmc_dash.web.links import Link, salvage

MEMORY = 64 * 2**20  # for answers that are ready to send
FRESH_FOR = 0.25  # seconds for which a whole class shares one picture of unfinished work
NOT_BEGUN, FINISHED = "not begun", "finished"


class Answer(NamedTuple):
    zipped: bytes
    is_whole: bool


class Views:
    def __init__(self, library: Library, store: Store) -> None:
        self.library, self.store = library, store
        # With a condition, sixty askers wait for one answer instead of making sixty.
        self._answer = cached(
            LRUCache(MEMORY, getsizeof=lambda answer: len(answer.zipped)),
            key=lambda link, experiments, stage: (link, tuple(each.key for each in experiments), stage),
            condition=Condition(),
        )(self._make_answer)
        self._conflicts = cached(
            LRUCache(1000),
            key=lambda each: (each.dataset.fingerprint, each.settings.bins),
            condition=Condition(),
        )(_conflicts)

    def blueprint(self) -> flask.Blueprint:
        routes = flask.Blueprint("views", __name__)
        routes.get("/api/view")(self.view)
        routes.get(f"/api/export.<any({', '.join(exports.KINDS)}):kind>")(self.export)
        return routes

    def view(self) -> flask.Response:
        query = flask.request.query_string.decode(errors="replace")
        try:
            link = Link.read(query)
            experiments = [address.experiment(self.library) for address in (link.controls, *link.shown)]
        except InputError as error:
            return flask.jsonify(error=str(error), salvaged=salvage(query, self.library))
        question = link, experiments, self._stage(experiments[1:])
        answer = self._answer(*question)
        if question[-1] == FINISHED and not answer.is_whole:  # the last run is stored, but not all before it
            with self._answer.cache_lock:  # type: ignore[union-attr]
                self._answer.cache.pop(self._answer.cache_key(*question), None)  # type: ignore[union-attr]
        return zipped_response(answer.zipped, "application/json", "no-store")

    def export(self, kind: str) -> flask.Response:
        link = Link.read(flask.request.query_string.decode(errors="replace"))
        experiments = [address.experiment(self.library) for address in link.shown]
        outcomes = [outcome for each in experiments if (outcome := self._outcome(each))]
        if not outcomes:
            raise InputError("There is nothing to export yet: no run has finished.")
        if link.compared:
            names = labels([outcome.experiment for outcome in outcomes])
            content = exports.export_comparison(names, outcomes, kind, link.axes)
        else:
            content = exports.export(outcomes[0], kind, link.show, link.axes)
        headers = {"Content-Disposition": f"attachment; filename=lmc.{kind}", "Cache-Control": "no-store"}
        return flask.Response(content, mimetype=exports.KINDS[kind], headers=headers)

    def _stage(self, shown: list[Experiment]) -> object:
        """How far the work has got. While this stays the same, so does the answer."""
        if not any(self.store.load(each.key, 0) for each in shown):
            return NOT_BEGUN
        if all(self.store.load(each.key, each.settings.runs - 1) for each in shown):
            return FINISHED
        return time.monotonic() // FRESH_FOR

    def _outcome(self, experiment: Experiment) -> Outcome | None:
        return Outcome.gather(experiment, self.store.first_runs(experiment.key, experiment.settings.runs))

    def _make_answer(self, link: Link, experiments: list[Experiment], stage: object) -> Answer:
        controls, *shown = experiments
        outcomes = [None if stage == NOT_BEGUN else self._outcome(each) for each in shown]
        done = [outcome.trajectories.runs if outcome else 0 for outcome in outcomes]
        total = [each.settings.runs for each in shown]
        body: dict[str, Any] = {
            "query": link.controls.query,
            "queries": [address.query for address in link.shown],
            "done": done,
            "total": total,
            "dataset": self._facts(controls),
            "command": "\n".join(map(command, shown)),
            "python": python_lines(shown),
        }
        if link.compared and any(done):
            body["picture"] = comparison_picture(labels(shown), outcomes, link.axes)
        elif outcomes[0]:
            body["picture"] = picture(outcomes[0], link.show, link.axes)
        return Answer(gzip.compress(msgspec.json.encode(body), 1), done == total)

    def _facts(self, experiment: Experiment) -> dict[str, Any]:
        dataset = experiment.dataset
        return {
            "rows": len(dataset.y),
            "features": len(dataset.columns),
            "positives": int(dataset.y.sum()),
            "conflicting": self._conflicts(experiment),
            "bins": experiment.settings.bins,
        } | {name: getattr(dataset, name) for name in ("name", "classes", "description", "credit", "notes")}


def _conflicts(experiment: Experiment) -> int:
    data = binned(experiment.dataset, experiment.settings.bins)
    return conflicting_rows(data.identities, data.y)


def zipped_response(zipped: bytes, kind: str, caching: str) -> flask.Response:
    headers = {"Cache-Control": caching, "Vary": "Accept-Encoding"}
    if "gzip" in flask.request.accept_encodings:
        return flask.Response(zipped, mimetype=kind, headers=headers | {"Content-Encoding": "gzip"})
    return flask.Response(gzip.decompress(zipped), mimetype=kind, headers=headers)
