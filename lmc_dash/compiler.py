"""How kernels are compiled, and where the machine code is kept; and an `exp` that compiles well."""

import hashlib
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np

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
        cache=FOLDER is not None,
        nogil=True,
        error_model="numpy",
        no_cfunc_wrapper=True,
        forceinline=True,
        _nrt=False,
    )
    # The folder is read as the function is decorated. Other users of numba keep their own.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(FOLDER)
    try:
        return compile_lazily(function)
    finally:
        numba.config.CACHE_DIR = theirs


LN2_HIGH, LN2_LOW = 0.693147180369123816490, 1.90821492927058770002e-10  # the first has trailing zero bits


@kernel
def exp(x: float) -> float:
    """e to the x, held within e to the ±700. A loop over it vectorises, as one over libm's cannot."""
    x = min(max(x, -700.0), 700.0)
    twos = np.rint(x * (1 / np.log(2)))
    rest = x - twos * LN2_HIGH - twos * LN2_LOW
    square = rest * rest
    # The [6/6] Padé approximant, which is exact to rounding this near to 0.
    even = 665280 + square * (75600 + square * (840 + square))
    odd = rest * (332640 + square * (10080 + square * 42))
    return (1 + 2 * odd / (even - odd)) * np.int64((np.int32(twos) + 1023) << 52).view(np.float64)
