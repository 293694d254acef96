"""What one server will take on. Each limit is read from the variable LMC_<NAME>."""

import math
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, fields

from lmc_dash.errors import InputError
from lmc_dash.experiment.definition import Experiment
from lmc_dash.jobs.progress import in_words

MB = 2**20
SMALLER = "Ask for fewer runs or rounds, or use lmc-dash run on your own machine, which has no limit."


@dataclass(frozen=True)
class Limits:
    cores: int = 0  # 0 stands for all that the process may use
    queue: int = 200  # requests, waiting or running
    confirm_seconds: float = 60  # a longer request is asked about first
    max_minutes: float = 30  # computing time of one request
    max_memory_mb: float = 2048  # memory of all runs in progress
    patience_seconds: float = 10  # how long a silent page, or the lack of any worker, is put up with

    @classmethod
    def from_environment(cls) -> "Limits":
        given = {}
        for field in fields(cls):
            name = f"LMC_{field.name.upper()}"
            if text := os.environ.get(name):
                try:
                    value = int(text) if field.type is int else float(text)
                except ValueError:
                    value = 0
                if not 0 < value < math.inf:
                    noun = "a whole number" if field.type is int else "a number"
                    raise InputError(f"{name} must be {noun} above 0, not “{text[:40]}”.")
                given[field.name] = value
        return cls(**given)  # type: ignore[arg-type]

    def size_objection(self, experiments: Sequence[Experiment], capacity: float) -> str | None:
        """Why these could never fit in memory, or in a store of that many bytes."""
        memory = max(each.working_bytes for each in experiments)
        if memory > self.max_memory_mb * MB:
            return (
                f"One run would need about {memory / MB:,.0f} MB of memory, and this server's limit is "
                f"{self.max_memory_mb:,.0f} MB. Use fewer rows or columns, or another learner."
            )
        by_size = sorted(experiments, key=lambda each: each.stored_bytes)
        stored = sum({each.key: each.stored_bytes for each in by_size}.values())
        if stored > capacity:
            return (
                f"The results would take {stored / MB:,.0f} MB, and this server's cache holds "
                f"{capacity / MB:,.0f} MB. {SMALLER}"
            )
        return None

    def time_objection(self, seconds: float) -> str | None:
        if seconds > 60 * self.max_minutes:
            limit = in_words(60 * self.max_minutes)
            return f"This would take about {in_words(seconds)}, and this server's limit is {limit}. {SMALLER}"
        return None


NO_LIMITS = Limits(queue=sys.maxsize, confirm_seconds=math.inf, max_minutes=math.inf, max_memory_mb=math.inf)
