"""What a server may open: the bundled sets, one folder's files, and uploads. A name is never a path."""

import copy
import hashlib
import os
import re
import secrets
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from cachetools import LRUCache, cached

from lmc_dash.data import catalogue, drawing, limits, sources
from lmc_dash.data.choices import NO_CHOICES, Choices
from lmc_dash.data.dataset import Dataset
from lmc_dash.data.memory import SMALL_BYTES, Memory, NoRoom
from lmc_dash.data.prepare import Prepared, prepare
from lmc_dash.data.preview import Preview, bundled_preview, preview
from lmc_dash.data.reading.files import ARCHIVE_SUFFIXES, SUFFIXES, is_text
from lmc_dash.data.reading.isolation import ReaderFailed, read_safely
from lmc_dash.data.table import Table
from lmc_dash.data.uploads import Upload, Uploads
from lmc_dash.data.words import quoted, short
from lmc_dash.errors import InputError

FILE, UPLOAD = "file-", "upload-"


@dataclass(frozen=True)
class _Version:
    """One state of one file, or a table that is held in this process."""

    name: str
    title: str
    stamp: tuple[int, ...] = ()
    source: Any = field(default=None, compare=False)  # an upload's path changes once it is accepted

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
        self.memory = Memory()
        self.on_remove: Callable[[str], object] = lambda name: None  # told of each upload that is removed
        self._held: dict[str, _Version] = {}
        # Reading takes more memory than its table, so few read at once. Small files never wait for large.
        self._readers = {is_large: threading.BoundedSemaphore(2) for is_large in (False, True)}
        self._refusals: LRUCache[tuple[_Version, Choices], str] = LRUCache(100)
        self._refusals_lock = threading.Lock()
        self._tables: WeakKeyDictionary[Dataset, Table] = (
            WeakKeyDictionary()
        )  # so that a job's table is found
        # With a condition, whoever asks for a result that is being worked out waits for it.
        self._parsed = cached(WeakValueDictionary(), condition=threading.Condition())(self._parse)
        self._prepared = cached(WeakValueDictionary(), condition=threading.Condition())(self._prepare)

    def menu(self, owner: str | None) -> dict[str, list[tuple[str, str]]]:
        """Each group that has members, with their names and titles."""
        entries = catalogue.CATALOGUE.items()
        groups = {
            "Real data": [(name, entry.title) for name, entry in entries if not entry.synthetic],
            "Synthetic data": [(name, entry.title) for name, entry in entries if entry.synthetic],
            "This server's files": [(name, short(path.name, 120)) for name, path in self._files().items()],
            "Your uploads": [(UPLOAD + token, title) for token, title in self.uploads.titles(owner).items()],
        }
        return {label: members for label, members in groups.items() if members}

    def load(self, name: str, choices: Choices = NO_CHOICES) -> Dataset:
        if _is_own_data(name):
            return self._in_use(self._version(name), choices).result()
        return sources.load(_built_in(name), choices)

    def preview(self, name: str, choices: Choices = NO_CHOICES) -> Preview:
        """The table and how it is read. A choice that does not work is its `problem`, not an error."""
        if not _is_own_data(name):
            whole = _built_in(name)
            return bundled_preview(whole, sources.load(whole, choices))
        version = self._version(name)
        try:
            return preview(self._in_use(version, choices))
        except InputError as error:
            problem = str(error)
        try:  # what would be guessed without the choices is the way back to a reading that works
            return Preview(version.title, guesses=self._parsed(version, NO_CHOICES).guesses, problem=problem)
        except InputError:
            return Preview(version.title, problem=problem)

    def hold(self, source: Any, title: str = "Your data") -> str:
        """A name for a data frame, a pair (X, y) or a path. It is in no menu: only its link opens it."""
        if isinstance(source, str) and source.strip().lower() in catalogue.CATALOGUE:
            return source.strip().lower()
        name = FILE + secrets.token_hex(16)
        version = _Version(name, title, source=copy.deepcopy(source))  # the caller may go on to change theirs
        self._in_use(version, NO_CHOICES)
        self._held[name] = version
        return name

    def upload(self, stream: IO[bytes], filename: str, owner: str, choices: Choices = NO_CHOICES) -> str:
        """Store a file and give its name. The parse that checks it also serves its first preview."""

        def check(draft: Upload) -> None:
            self._in_use(_Version.of(UPLOAD + draft.token, draft.filename, draft.path), choices)

        return UPLOAD + self.uploads.add(stream, filename, owner, check).token

    def remove(self, name: str, owner: str | None) -> None:
        self.uploads.remove(name.removeprefix(UPLOAD), owner)
        self.memory.forget(name)
        self.on_remove(name)

    def is_owned(self, name: str, owner: str | None) -> bool:
        return name.startswith(UPLOAD) and self.uploads.get(name.removeprefix(UPLOAD)).belongs_to(owner)

    def _files(self) -> dict[str, Path]:
        paths = [
            path
            for path in (sorted(self.folder.glob("*")) if self.folder else ())
            if path.suffix.lower() in SUFFIXES | ARCHIVE_SUFFIXES
            and not path.name.startswith((".", "~$"))
            and path.is_file()
        ]
        slugs = [re.sub(r"[\W_]+", "-", path.name.lower()).strip("-") for path in paths]
        uses = Counter(slugs)
        files = {}
        for slug, path in zip(slugs, paths, strict=True):
            tag = f"-{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:8]}" if uses[slug] > 1 else ""
            files[FILE + slug + tag] = path
        return files

    def _version(self, name: str) -> _Version:
        name = name.strip().lower()
        if name in self._held:
            return self._held[name]
        if name.startswith(UPLOAD):
            upload = self.uploads.get(name.removeprefix(UPLOAD))
            return _Version.of(name, upload.filename, upload.path)
        if (path := self._files().get(name)) is None:
            raise InputError(f"This server has no file {quoted(name)}. Choose a data set from the menu.")
        return _Version.of(name, short(path.name, 120), path)

    def _in_use(self, version: _Version, choices: Choices) -> Prepared:
        prepared = self._prepared(version, choices)
        self.memory.keep(prepared, version.name)
        return prepared

    def _prepare(self, version: _Version, choices: Choices) -> Prepared:
        table = self._parsed(version, choices.for_reading())
        with self._readers[8 * table.rows * len(table.columns) > SMALL_BYTES]:
            prepared = prepare(table, choices)
        if prepared.dataset:
            upload = version.name if version.name.startswith(UPLOAD) else ""
            prepared.dataset = replace(prepared.dataset, upload=upload)
            self._tables[prepared.dataset] = table
        return prepared

    def _parse(self, version: _Version, choices: Choices) -> Table:
        if not version.stamp:
            return replace(sources.read_table(version.source, choices), name=version.title)
        with self._refusals_lock:
            if refusal := self._refusals.get((version, choices)):
                raise InputError(refusal)
        # A cell of text takes at least two bytes, and eight once it is read.
        growth = 4 if is_text(version.source, version.title) else 40
        size = min(growth * version.stamp[0], 8 * limits.MAX_CELLS)
        try:
            with self._readers[size > SMALL_BYTES], self.memory.room_for(size):
                return read_safely(version.source, version.title, choices)
        except InputError as error:
            if not isinstance(error, ReaderFailed | NoRoom):
                with self._refusals_lock:
                    self._refusals[version, choices] = str(error)
            raise


def _is_own_data(name: str) -> bool:
    return name.strip().lower().startswith((FILE, UPLOAD))


def _built_in(name: str) -> Dataset:
    return drawing.load(name) if drawing.is_drawing(name) else catalogue.load(name.strip().lower())
