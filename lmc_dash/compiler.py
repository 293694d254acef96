"""How kernels are compiled, and where the machine code is kept; and two operations that numba lacks."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from lmc_dash.folders import KERNEL_SOURCES, PACKAGE, cache_folder, source_hash

NUMBA_CONFIG: Any = numba.config


def _kernel_folder() -> Path | None:
    """The first place that can be written to. With none, each process compiles for itself."""
    # numba notices a change only in a kernel's own file, so the name covers every file that it may call.
    name = f"kernels-{source_hash(*KERNEL_SOURCES)[:16]}"
    with suppress(OSError):
        return _writable(Path(NUMBA_CONFIG.CACHE_DIR or PACKAGE / "__pycache__") / name)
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
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "forceinline": True,
        "no_cfunc_wrapper": True,
        "_nrt": False,
    }
    compile_lazily = numba.njit(cache=FOLDER is not None, **options)
    # The folder is read as the function is decorated. Other users of numba keep their own.
    theirs, NUMBA_CONFIG.CACHE_DIR = NUMBA_CONFIG.CACHE_DIR, str(FOLDER)
    try:
        return compile_lazily(function)
    finally:
        NUMBA_CONFIG.CACHE_DIR = theirs


def for_kernel(array: np.ndarray, dtype: type) -> np.ndarray:
    """The array as kernels take it. One that is strided or read-only would compile them again."""
    return np.require(array, dtype, ["C", "W"])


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


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Asks the processor to fetch `array[index]` into its cache. An index out of range does no harm."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        start = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(start, [values[1]]), cgutils.voidptr_t)
        arguments = [address, *map(cgutils.int32_t, (0, 3, 1))]  # to be read, and kept, as data
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), arguments)

    return numba.void(array, index), emit


prefetch: Any = intrinsic(_prefetch)
