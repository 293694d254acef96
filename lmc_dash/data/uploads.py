"""Uploaded files on disk: a folder for each, named by its token, with the original bytes and a record."""

import hashlib
import json
import math
import os
import re
import secrets
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import IO

from filelock import FileLock, Timeout

from lmc_dash import folders
from lmc_dash.data import limits
from lmc_dash.data.words import short
from lmc_dash.errors import InputError

FORMAT = 1
DEFAULT_QUOTA_MB = 2000

_TOKEN = re.compile(r"[0-9a-f]{32}")
_CHUNK = 1 << 20
_LEAST_CHARGE = 16_000  # the disk blocks that even a tiny upload takes


@dataclass(frozen=True)
class Upload:
    token: str
    filename: str
    owner_hash: str
    path: Path

    def belongs_to(self, owner: str | None) -> bool:
        return owner is not None and secrets.compare_digest(self.owner_hash, _hashed(owner))


class Uploads:
    def __init__(self) -> None:
        try:
            self.folder = folders.data_folder("uploads")
        except OSError as error:
            raise InputError(
                f"Cannot keep uploads in {error.filename}: {error.strerror}. Set LMC_HOME to another folder."
            ) from None
        self.quota = _quota_bytes()
        self._clear_abandoned()

    def add(self, stream: IO[bytes], filename: str, owner: str, check: Callable[[Upload], object]) -> Upload:
        """Store a file if it fits and `check` does not raise. Either all of it is kept, or nothing."""
        token = secrets.token_hex(16)
        draft = self.folder / f"{token}.part"
        filename = short(PureWindowsPath(filename).name, 120) or "upload"  # this class knows both separators
        record = {"format": FORMAT, "filename": filename, "owner": _hashed(owner)}
        in_progress = FileLock(draft.with_suffix(".lock"))
        try:
            folders.data_folder("uploads")  # again, since its owner may delete it at any time
            in_progress.acquire()
            draft.mkdir()
            size = _write(draft / "original", self._chunks(stream))
            _write(draft / "record.json", iter([json.dumps(record).encode()]))
            check(Upload(token, filename, _hashed(owner), draft / "original"))
            with FileLock(self.folder / "quota.lock"):
                self._check_room(size, self._room())
                draft.rename(self.folder / token)
        except OSError as error:
            raise InputError(
                f"The server could not store the file: {error.strerror}. Nothing was kept."
            ) from error
        finally:
            _discard(draft, in_progress)
        return self.get(token)

    def get(self, token: str) -> Upload:
        try:
            if not _TOKEN.fullmatch(token):
                raise FileNotFoundError
            record = json.loads((self.folder / token / "record.json").read_bytes())
            if record["format"] <= FORMAT:
                return Upload(token, record["filename"], record["owner"], self.folder / token / "original")
        except FileNotFoundError:
            raise InputError("There is no such upload: it was removed, or the link is incomplete.") from None
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError("This upload is damaged on the server. Upload the file again.") from None
        raise InputError("This upload was stored by a newer version of the program. Upgrade to open it.")

    def titles(self, owner: str | None) -> dict[str, str]:
        """The owner's uploads by token. Those of one name are told apart by their order and size."""
        owned = []
        for folder in self._stored() if owner else ():
            with suppress(InputError, OSError):
                if (upload := self.get(folder.name)).belongs_to(owner):
                    status = upload.path.stat()
                    owned.append((upload.filename, status.st_mtime_ns, status.st_size, upload.token))
        uses, seen, titles = Counter(name for name, *_ in owned), Counter[str](), {}
        for name, _, size, token in sorted(owned):
            seen[name] += 1
            which = f" (upload {seen[name]} of {uses[name]}, {math.ceil(size / 1000):,} kB)"
            titles[token] = name + which if uses[name] > 1 else name
        return titles

    def remove(self, token: str, owner: str | None) -> None:
        if not self.get(token).belongs_to(owner):
            raise InputError("Only the browser that uploaded this file can remove it.")
        with suppress(FileNotFoundError):  # two clicks at once
            shutil.rmtree((self.folder / token).rename(self.folder / f"{token}.part"), ignore_errors=True)

    def _stored(self) -> list[Path]:
        return [folder for folder in self.folder.glob("*") if _TOKEN.fullmatch(folder.name)]

    def _chunks(self, stream: IO[bytes]) -> Iterator[bytes]:
        room, size = self._room(), 0
        while chunk := stream.read(_CHUNK):
            size += len(chunk)
            limits.check_bytes(size)
            self._check_room(size, room)
            yield chunk

    def _room(self) -> float:
        room = self.quota
        for folder in self._stored():
            with suppress(FileNotFoundError):
                room -= max((folder / "original").stat().st_size, _LEAST_CHARGE)
        return room

    def _check_room(self, size: int, room: float) -> None:
        if max(size, _LEAST_CHARGE) > room:
            raise InputError(
                f"The server's quota for uploads ({self.quota / 1e6:,g} MB) has no room for this file. "
                "Remove an upload, or ask for LMC_UPLOAD_QUOTA_MB to be raised."
            )

    def _clear_abandoned(self) -> None:
        """A draft whose lock is free was left by a killed server. Any other is still being written."""
        for draft in self.folder.glob("*.part"):
            with suppress(Timeout, OSError):
                lock = FileLock(draft.with_suffix(".lock"))
                lock.acquire(blocking=False)
                _discard(draft, lock)


def _discard(draft: Path, lock: FileLock) -> None:
    shutil.rmtree(draft, ignore_errors=True)
    lock.release()
    with suppress(OSError):
        Path(lock.lock_file).unlink()


def _write(path: Path, chunks: Iterator[bytes]) -> int:
    with path.open("wb") as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())
        return file.tell()


def _hashed(owner: str) -> str:
    return hashlib.sha256(owner.encode()).hexdigest()


def _quota_bytes() -> float:
    given = os.environ.get("LMC_UPLOAD_QUOTA_MB", "").strip() or str(DEFAULT_QUOTA_MB)
    with suppress(ValueError):
        if 0 <= float(given) < math.inf:
            return float(given) * 1e6
    raise InputError(f"LMC_UPLOAD_QUOTA_MB must be a number of megabytes, 0 or more, not “{short(given)}”.")
