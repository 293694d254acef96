"""What one server will take on. Each limit is read from the variable LMC_<NAME>."""

import math
import os
from dataclasses import dataclass, fields

import joblib

from lmc_dash.errors import InputError


@dataclass(frozen=True)
class Limits:
    cores: int = joblib.cpu_count()  # joblib respects a container's limit
    queue: int = 200  # requests, waiting or running
    confirm_seconds: float = 60  # a longer request is asked about first
    max_minutes: float = 30  # computing time of one request
    max_memory_mb: float = 2048  # memory of one run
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
