"""Whether a request is taken on, asked about first, or refused."""

from lmc_dash.experiment.definition import Experiment
from lmc_dash.jobs.cost import estimate, in_words
from lmc_dash.jobs.limits import Limits
from lmc_dash.jobs.tickets import Status

SMALLER = "Ask for fewer runs or rounds, or use lmc-dash run on your own machine, which has no limit."


def size_objection(experiments: list[Experiment], limits: Limits, capacity: int) -> Status | None:
    memory_mb = max(estimate(each).memory for each in experiments) / 2**20
    if memory_mb > limits.max_memory_mb:
        return error(
            f"One run would need about {memory_mb:,.0f} MB of memory, and this server's limit is "
            f"{limits.max_memory_mb:,.0f} MB. Use fewer rows, columns or rounds."
        )
    by_runs = sorted(experiments, key=lambda each: each.settings.runs)
    stored = sum({each.key: estimate(each).stored * each.settings.runs for each in by_runs}.values())
    if stored > capacity:
        return error(
            f"The results would take {stored / 2**20:,.0f} MB, and this server's cache holds "
            f"{capacity / 2**20:,.0f} MB. {SMALLER}"
        )
    return None


def time_objection(seconds: float, limits: Limits, confirmed: bool) -> Status | None:
    taking = f"This would take about {in_words(seconds)}"
    if seconds > 60 * limits.max_minutes:
        return error(f"{taking}, and this server's limit is {in_words(60 * limits.max_minutes)}. {SMALLER}")
    if seconds > limits.confirm_seconds and not confirmed:
        return Status("confirm", seconds=round(seconds, 1), message=f"{taking}.")
    return None


def overtime(limits: Limits) -> Status:
    return error(
        f"This reached the server's limit of {in_words(60 * limits.max_minutes)}. The finished runs are kept."
    )


def error(message: str) -> Status:
    return Status("error", message=message)


FULL = error("The server's queue is full. Try again in a moment.")
UNWATCHED = error("The work was stopped, because the page no longer asked for it.")
KEEPS_DYING = error("The process computing this keeps being killed. The server may be short of memory.")
CANNOT_KEEP = error("The server cannot keep these results: its disk is full or its cache is too small.")
