"""The folder that a site is written to. A list in it says which files are the site's; no other is touched."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from types import TracebackType

from lmc_dash.errors import InputError

LIST = "lmc-dash-files.txt"


class SiteFolder:
    """Files are kept aside until all are made, so a build that fails leaves the last site whole."""

    def __init__(self, folder: Path, expected: Iterable[str] = ()) -> None:
        """`expected` names files that will be written, so that a clash is found before the work."""
        self.folder, self.size = folder, 0
        self._names: set[str] = set()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            listed = (folder / LIST).read_text("utf-8").splitlines() if (folder / LIST).exists() else []
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise InputError(f"Cannot write a site in {folder}: {error.strerror}.") from error
        self._old = {name for name in listed if folder.resolve() in (folder / name).resolve().parents}
        for name in expected:
            self._check(name)
        self._aside = tempfile.TemporaryDirectory()

    def write(self, name: str, content: bytes) -> None:
        if name not in self._names:
            self._check(name)
            self._names.add(name)
            self.size += len(content)
            path = Path(self._aside.name, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def _check(self, name: str) -> None:
        if name not in self._old and (self.folder / name).exists():
            raise InputError(
                f"{self.folder / name} is not from an earlier build, and the site needs that name. "
                "Move it, or publish to another folder."
            )

    def __enter__(self) -> "SiteFolder":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        with self._aside:
            try:
                if error is None:
                    self._replace()
            except OSError as failure:
                error = failure
        if isinstance(error, OSError):
            raise InputError(f"Cannot write a site in {self.folder}: {error.strerror}.") from error

    def _replace(self) -> None:
        self._list(
            self._old | self._names
        )  # first, so that the next build knows the files of half of this one
        for name in sorted(
            self._names, key=lambda name: name.endswith(".html")
        ):  # what they load comes first
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path(self._aside.name, name), self.folder / name)
        for name in self._old - self._names:
            (self.folder / name).unlink(missing_ok=True)
        self._list(self._names)

    def _list(self, names: set[str]) -> None:
        (self.folder / LIST).write_text("".join(f"{name}\n" for name in sorted(names)), "utf-8")
