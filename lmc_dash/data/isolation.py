"""Reading a file in a process of its own. A damaged one can crash a native reader, or fill the memory."""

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
from lmc_dash.data.files import DAMAGED, is_packed, read_file
from lmc_dash.data.table import Table
from lmc_dash.errors import InputError

_GLANCE_SECONDS = 0.05
_CHILD = "import sys; sys.path.append(sys.argv[1]); from lmc_dash.data.isolation import answer; answer()"


def read_safely(path: Path, name: str) -> Table:
    """Text is bounded by its size, so it is spared the cost of a process."""
    return _read_apart(path, name) if is_packed(path, name) else read_file(path, name)


def _read_apart(path: Path, name: str) -> Table:
    command = [sys.executable, "-P", "-c", _CHILD, str(folders.PACKAGE.parent), str(path), name]
    with (
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as child,
        ThreadPoolExecutor(1) as listener,
    ):
        assert child.stdout
        answered = listener.submit(pickle.load, child.stdout)
        while not wait([answered], _GLANCE_SECONDS).done:
            _end_if_too_large(child.pid)
    result = DAMAGED if child.returncode else answered.result()
    if isinstance(result, str):
        raise InputError(result)
    return result


def answer() -> None:
    """The child's part: it writes the table, or why there is none."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is the parent's to report
    try:
        result: Table | str = read_file(Path(sys.argv[2]), sys.argv[3])
    except InputError as error:
        result = str(error)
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
                "memory. Use a sample of its rows, or save it as CSV."
            )
