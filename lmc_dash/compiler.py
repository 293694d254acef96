"""How kernels are compiled, and where the machine code is kept; and the operations that numba lacks."""

import pickle
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import caching, cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from lmc_dash.folders import PACKAGE, cache_folder, method_hash

NUMBA_CONFIG: Any = numba.config
LONGEST_PACKAGE_PATH = 150  # Windows allows a path 259 characters, and a kernel's file takes about 100


def _kernel_folder() -> Path | None:
    """The first place that can be written to. With none, each process compiles for itself."""
    with suppress(OSError):
        if NUMBA_CONFIG.CACHE_DIR:
            return _writable(Path(NUMBA_CONFIG.CACHE_DIR) / "lmc-dash")
        if len(str(PACKAGE)) <= LONGEST_PACKAGE_PATH:
            return _writable(PACKAGE / "__pycache__" / "kernels")
    with suppress(OSError):
        return _writable(cache_folder("kernels"))
    return None


def _writable(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()
    return folder


FOLDER = _kernel_folder()


def is_compiled() -> bool:
    """Whether the booster's machine code is on disk, so that a first run will not wait for it."""
    return FOLDER is not None and any(_folder_of(PACKAGE / "learners" / "booster.py").glob("*.nbi"))


def _folder_of(source: Path) -> Path:
    # numba would notice a change only in a kernel's own file, and any change, even to a comment.
    assert FOLDER
    return FOLDER / method_hash(source.relative_to(PACKAGE).as_posix())[:12]


class _Locator(caching._CacheLocator):
    """Tells numba where a kernel is kept. The folder's name vouches for its source."""

    def __init__(self, source: str) -> None:
        self._py_file = source

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> "_Locator":
        return cls(py_file)

    def get_cache_path(self) -> str:
        return str(_folder_of(Path(self._py_file)))

    def get_source_stamp(self) -> int:
        return 0

    def get_disambiguator(self) -> str:
        return "0"


class _Files(caching.CompileResultCacheImpl):
    _locator_classes: Any = (_Locator,)


class _Cache(caching.FunctionCache):
    """numba's cache, for which a damaged file or a full disk only means compiling again."""

    _impl_class = _Files

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(sig, data)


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
    compiled = numba.njit(**options)(function)
    if FOLDER:
        compiled._cache = _Cache(function)
    return compiled


def for_kernel(array: np.ndarray, dtype: type) -> np.ndarray:
    """The array as kernels take it. One that is strided or read-only would compile them again."""
    return array if array.dtype == dtype and array.flags.carray else np.array(array, dtype, order="C")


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

ONE = np.uint64(1)  # with a plain 1, numba's arithmetic on unsigned words would change their type
lowest_bit: Any = trailing_zeros  # the place of an integer's lowest set bit
