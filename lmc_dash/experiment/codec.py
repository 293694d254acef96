"""Records to bytes and back, with a checksum and without pickle."""

from typing import Any, TypeVar

import msgspec
import numpy as np
import zstandard

Record = TypeVar("Record")

# The checksum catches a damaged entry; msgspec catches one of another shape.
DAMAGED = (zstandard.ZstdError, msgspec.DecodeError, TypeError)


def pack(record: object) -> bytes:
    compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
    return compressor.compress(msgspec.msgpack.encode(record, enc_hook=_pack_array))


def unpack(packed: bytes, kind: type[Record]) -> Record:
    return msgspec.msgpack.decode(zstandard.decompress(packed), type=kind, dec_hook=_unpack_array)


def _pack_array(array: np.ndarray) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, array.tobytes()


def _unpack_array(_: type, packed: Any) -> np.ndarray:
    dtype, shape, data = packed
    # A read-only array is another type to numba, and would compile every kernel again.
    return np.frombuffer(bytearray(data), dtype).reshape(shape)
