"""What a user may decide about their own table."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Choices:
    """A column is given by its name or by its number, counted from 1. None leaves a choice to the reader."""

    target: str | int | None = None
    positive: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()  # puts back columns that are left out by default

    def __post_init__(self) -> None:
        # One spelling for each choice, so that equal choices share a link and a cache entry.
        for name in ("target", "positive"):
            given = getattr(self, name)
            object.__setattr__(self, name, None if given is None else str(given).strip() or None)
        for name in ("drop", "keep"):
            given = getattr(self, name) or ()
            columns = (str(each).strip() for each in ([given] if isinstance(given, str | int) else given))
            object.__setattr__(self, name, tuple(sorted(set(columns) - {""})))

    @classmethod
    def from_query(cls, pairs: Iterable[tuple[str, str]]) -> "Choices":
        """The choices among a link's parameters. Other parameters are passed over."""
        pairs = list(pairs)
        drop, keep = (tuple(value for key, value in pairs if key == name) for name in ("drop", "keep"))
        return cls(dict(pairs).get("target"), dict(pairs).get("positive"), drop, keep)

    def to_query(self) -> list[tuple[str, str]]:
        single = [(name, getattr(self, name)) for name in ("target", "positive") if getattr(self, name)]
        return single + [(name, column) for name in ("drop", "keep") for column in getattr(self, name)]


NO_CHOICES = Choices()
