"""How kernels are compiled, and where the machine code is kept."""

import hashlib
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba

from lmc_dash.folders import PACKAGE, cache_folder


def _source_hash() -> str:
    patterns = ("compiler.py", "settings.py", "learners/*.py", "theory/*.py")
    sources = [source for pattern in patterns for source in sorted(PACKAGE.glob(pattern))]
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]


def _kernel_folder() -> Path | None:
    """The first place that can be written to. With none, each process compiles for itself."""
    # numba notices a change only in a kernel's own file, so the name covers every file that it may call.
    name = f"kernels-{_source_hash()}"
    with suppress(OSError):
        return _writable(Path(numba.config.CACHE_DIR or PACKAGE / "__pycache__") / name)
    with suppress(OSError):
        return _writable(cache_folder("kernels") / name)
    return None


def _writable(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()
    return folder


FOLDER = _kernel_folder()


def kernel(function: Callable[..., Any]) -> Any:
    """Compiles a function that runs without the GIL and allocates nothing.

    With no allocation there is no need to count references, which in a small tree node would cost more
    than the arithmetic.
    """
    compile_lazily = numba.njit(
        cache=FOLDER is not None, nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False
    )
    # The folder is read as the function is decorated. Other users of numba keep their own.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(FOLDER)
    try:
        return compile_lazily(function)
    finally:
        numba.config.CACHE_DIR = theirs
