"""What a server may open: the bundled sets, one folder's files, and uploads. A name is never a path."""

import hashlib
import os
import re
import threading
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np
from cachetools import LRUCache, cached

from lmc_dash.data import catalogue, sources
from lmc_dash.data.choices import NO_CHOICES, Choices
from lmc_dash.data.dataset import Dataset
from lmc_dash.data.isolation import read_safely
from lmc_dash.data.prepare import Reading, prepare, preview
from lmc_dash.data.table import SHOWN_ROWS, Column, Table, named, number_column, quoted, short
from lmc_dash.data.uploads import Upload, Uploads
from lmc_dash.errors import InputError

FILE, UPLOAD = "file-", "upload-"
MEMORY_BYTES = 1_000_000_000  # room for the largest table and a data set made from it
SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".all-data", ".arff", ".xlsx", ".xlsm", ".xls"}
SUFFIXES |= {".parquet", ".mat"}

_COLUMN_BYTES = 2000  # a column's name, first cells and class names, roughly


@dataclass(frozen=True)
class _Version:
    """One state of one file."""

    name: str
    title: str
    stamp: tuple[int, ...]
    path: Path = field(compare=False)  # an upload moves once it is accepted

    @classmethod
    def of(cls, name: str, title: str, path: Path) -> "_Version":
        try:
            status = path.stat()
        except OSError as error:
            raise InputError(f"{quoted(title)} cannot be opened: {error.strerror}.") from None
        return cls(name, title, (status.st_size, status.st_mtime_ns, status.st_ctime_ns), path)


class Library:
    def __init__(self, folder: Path | None = None) -> None:
        if folder is not None and not folder.is_dir():
            raise InputError(f"There is no data folder “{folder}”.")
        self.folder = folder
        self.uploads = Uploads()
        self._parsers = threading.BoundedSemaphore(2)  # a parse takes several times its file's size in memory
        # With a condition, whoever asks for a result that is being worked out waits for it.
        remembered = cached(LRUCache[Any, Any](MEMORY_BYTES, _size), condition=threading.Condition())
        self._parsed = remembered(self._parse)
        self._prepared = remembered(self._prepare)

    def menu(self, owner: str | None) -> dict[str, list[tuple[str, str]]]:
        """Each group that has members, with their names and titles."""
        entries = catalogue.CATALOGUE.items()
        groups = {
            "Real data": [(name, entry.title) for name, entry in entries if not entry.synthetic],
            "Synthetic data": [(name, entry.title) for name, entry in entries if entry.synthetic],
            "This server's files": [(name, short(path.name, 120)) for name, path in self._files().items()],
            "Your uploads": [(UPLOAD + each.token, each.filename) for each in self.uploads.owned_by(owner)],
        }
        return {label: members for label, members in groups.items() if members}

    def load(self, name: str, choices: Choices = NO_CHOICES) -> Dataset:
        name = name.strip().lower()
        if name.startswith((FILE, UPLOAD)):
            return self._prepared(self._version(name), choices).result()
        return sources.load(catalogue.load(name), choices)

    def preview(self, name: str, choices: Choices = NO_CHOICES) -> dict[str, Any]:
        """The table and how it is read. A choice that does not work is its `problem`, not an error."""
        name = name.strip().lower()
        if not name.startswith((FILE, UPLOAD)):
            return _bundled_preview(self.load(name, choices))
        version = self._version(name)
        return preview(self._table(version), self._prepared(version, choices))

    def upload(self, stream: IO[bytes], filename: str, owner: str) -> str:
        """Store a file and give its name. The parse that checks it also serves its first preview."""

        def check(draft: Upload) -> None:
            self._table(_Version.of(UPLOAD + draft.token, draft.filename, draft.path))

        return UPLOAD + self.uploads.add(stream, filename, owner, check).token

    def remove(self, name: str, owner: str | None) -> None:
        self.uploads.remove(name.removeprefix(UPLOAD), owner)

    def is_owned(self, name: str, owner: str | None) -> bool:
        return name.startswith(UPLOAD) and self.uploads.get(name.removeprefix(UPLOAD)).belongs_to(owner)

    def _files(self) -> dict[str, Path]:
        paths = [
            path
            for path in (sorted(self.folder.glob("*")) if self.folder else ())
            if path.suffix.lower() in SUFFIXES and not path.name.startswith((".", "~$")) and path.is_file()
        ]
        slugs = [re.sub(r"[\W_]+", "-", path.name.lower()).strip("-") for path in paths]
        uses = Counter(slugs)
        files = {}
        for slug, path in zip(slugs, paths, strict=True):
            tag = f"-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:8]}" if uses[slug] > 1 else ""
            files[FILE + slug + tag] = path
        return files

    def _version(self, name: str) -> _Version:
        if name.startswith(UPLOAD):
            upload = self.uploads.get(name.removeprefix(UPLOAD))
            return _Version.of(name, upload.filename, upload.path)
        if (path := self._files().get(name)) is None:
            raise InputError(f"This server has no file {quoted(name)}. Choose a data set from the menu.")
        return _Version.of(name, short(path.name, 120), path)

    def _table(self, version: _Version) -> Table:
        parsed = self._parsed(version)
        if isinstance(parsed, str):
            raise InputError(parsed)
        return parsed

    def _parse(self, version: _Version) -> Table | str:
        """The table, or why there is none: a refusal is remembered too."""
        try:
            with self._parsers:
                return read_safely(version.path, version.title)
        except InputError as error:
            return str(error)

    def _prepare(self, version: _Version, choices: Choices) -> Reading:
        table = self._table(version)
        with self._parsers:
            return prepare(table, choices)


def _size(kept: Table | Reading | str) -> int:
    if isinstance(kept, Table):
        text = sum(
            len(cell) for column in kept.columns.values() for cell in (*column.categories, *column.cells)
        )
        text += sum(column.deferred.size for column in kept.columns.values() if column.deferred)
        return len(kept.columns) * (8 * kept.rows + _COLUMN_BYTES) + text
    return 100_000 + (
        8 * kept.dataset.y.size * len(kept.dataset.values)
        if isinstance(kept, Reading) and kept.dataset
        else 0
    )


def _bundled_preview(dataset: Dataset) -> dict[str, Any]:
    labels = tuple(dataset.classes[int(label)] for label in dataset.y[:SHOWN_ROWS])
    columns = [
        Column("category" if is_category else "number", values, number_column(values[:SHOWN_ROWS]).cells)
        for values, is_category in zip(dataset.values, dataset.categorical, strict=True)
    ]
    columns.append(Column("category", dataset.y, labels))
    table = Table(catalogue.CATALOGUE[dataset.name].title, named([*dataset.columns, "class"], columns))
    counts = dict(zip(dataset.classes, np.bincount(dataset.y).tolist(), strict=True))
    return preview(table, Reading("class", counts, dataset.classes[1], dataset=dataset))
