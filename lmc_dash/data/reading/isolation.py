"""Reading a file in a process of its own. A damaged one can crash a native parser, or fill the memory."""

import logging
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil

from lmc_dash import folders
from lmc_dash.data import limits
from lmc_dash.data.choices import Choices
from lmc_dash.data.reading.files import is_text, read_file
from lmc_dash.data.table import Table
from lmc_dash.errors import InputError

_GLANCE_SECONDS = 0.05
_CHILD = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import answer; answer()"
_NO_MEMORY = "There is not enough memory to read the file. Use a sample of its rows, or fewer columns."

log = logging.getLogger(__name__)


class ReaderFailed(InputError):
    """The file may well be sound, so another try may work."""


def read_safely(path: Path, name: str, choices: Choices) -> Table:
    """Text is bounded by its size, so it is spared the cost of a process."""
    try:
        return read_file(path, name, choices) if is_text(path, name) else _read_apart(path, name, choices)
    except MemoryError:
        raise ReaderFailed(_NO_MEMORY) from None


def _read_apart(path: Path, name: str, choices: Choices) -> Table:
    command, pipe = [sys.executable, "-P", "-c", _CHILD, str(folders.PACKAGE.parent)], subprocess.PIPE
    with (
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as child,
        ThreadPoolExecutor(2) as pool,
    ):
        assert child.stdin and child.stdout and child.stderr
        answered, complaint = pool.submit(pickle.load, child.stdout), pool.submit(child.stderr.read)
        with suppress(OSError), child.stdin:  # it may be dead already
            pickle.dump((path, name, choices), child.stdin)
        while not wait([answered], _GLANCE_SECONDS).done:
            _end_if_too_large(child.pid)
        child.stdout.close()
    if isinstance(answered.exception(), MemoryError) or b"memory allocation" in complaint.result():
        raise MemoryError
    if answered.exception():
        log.error(
            "The reader ended with code %s.\n%s",
            child.returncode,
            complaint.result().decode(errors="replace"),
        )
        if b"Traceback" in complaint.result():
            raise ReaderFailed("Reading failed through a fault of this program, and the log has the details.")
        raise ReaderFailed(
            "The reader stopped before it had finished. Try again: if it recurs, the file is damaged."
        )
    if isinstance(result := answered.result(), Exception):
        raise result
    return result


def answer() -> None:
    """The child's part: it writes the table, or why there is none."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is the parent's to report
    try:
        result: Table | Exception = read_file(*pickle.load(sys.stdin.buffer))
    except (InputError, MemoryError) as error:
        result = error
    pickle.dump(result, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)


def _end_if_too_large(pid: int) -> None:
    with suppress(psutil.Error):
        child = psutil.Process(pid)
        family = [*child.children(), child]  # on Windows, a virtual environment's Python is only a launcher
        if sum(each.memory_info().rss for each in family) > limits.MAX_READING_BYTES:
            for each in family:
                each.kill()
            raise InputError(
                f"Reading the file takes more than the limit of {limits.MAX_READING_BYTES / 1e9:g} GB of "
                "memory. Delete stray cells far from the table, use a sample of its rows, or save it as CSV."
            )
