"""Ways to lay an array out in memory. Each takes an array, and gives an equal one."""

import ctypes
import mmap
from collections.abc import Callable
from functools import partial

import numpy as np

Layout = Callable[[np.ndarray], np.ndarray]

NARROWER = {
    "float64": "float32",
    "float32": "float16",
    "float16": "int8",
    "complex128": "complex64",
    "int64": "int32",
    "int32": "int16",
    "int16": "int8",
    "uint64": "uint32",
    "uint32": "uint16",
    "uint16": "uint8",
}
_FILLER = 0x55
_mprotect = ctypes.CDLL(None).mprotect
_mprotect.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)


def _filled(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    return (
        np.full(int(np.prod(shape)) * dtype.itemsize, _FILLER, np.uint8).view(dtype).reshape(shape)
    )


def _holding(array: np.ndarray, place: np.ndarray) -> np.ndarray:
    place[...] = array
    return place


def contiguous(array: np.ndarray) -> np.ndarray:
    return array.copy()


def fortran(array: np.ndarray) -> np.ndarray:
    return array.copy(order="F")


def strided(array: np.ndarray) -> np.ndarray:
    wide = _filled((*array.shape[:-1], 2 * array.shape[-1]), array.dtype)
    return _holding(array, wide[..., ::2])


def padded(array: np.ndarray) -> np.ndarray:
    wide = _filled((*array.shape[:-1], array.shape[-1] + 3), array.dtype)
    return _holding(array, wide[..., 1:-2])


def backwards(array: np.ndarray) -> np.ndarray:
    return np.flip(np.flip(array).copy())


def field(array: np.ndarray, is_aligned: bool) -> np.ndarray:
    """A field of records. Aligned complex rows lie a fractional number of elements apart."""
    other = np.dtype(f"u{array.dtype.alignment if is_aligned else 1}")
    record = np.dtype([("other", other), ("field", array.dtype, array.shape[1:])])
    return _holding(array, _filled(array.shape[:1], record)["field"])


def fenced(array: np.ndarray, is_at_end: bool) -> np.ndarray:
    """The array ends at an unreadable page, or begins right after one."""
    page = mmap.PAGESIZE
    nbytes = (array.nbytes // page + 1) * page
    memory = mmap.mmap(-1, nbytes + 2 * page)
    readable = np.frombuffer(memory, np.uint8, nbytes, offset=page)
    for fence in (readable.ctypes.data - page, readable.ctypes.data + nbytes):
        assert _mprotect(fence, page, 0) == 0
    start = nbytes - array.nbytes if is_at_end else 0
    return _holding(array, np.ndarray(array.shape, array.dtype, readable, start))


def narrowed(array: np.ndarray) -> np.ndarray:
    """A smaller dtype, if it holds the values, so that the call must cast."""
    with np.errstate(all="ignore"):
        narrow = array.astype(NARROWER.get(array.dtype.name, array.dtype))
    return narrow if narrow.astype(array.dtype).tobytes() == array.tobytes() else array.copy()


def memory_of(array: np.ndarray) -> bytes:
    """All the bytes of the allocation in which the array lies."""
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array.tobytes()


LAYOUTS: dict[str, Layout] = {
    "contiguous": contiguous,
    "Fortran": fortran,
    "strided": strided,
    "padded": padded,
    "reversed": backwards,
    "aligned field": partial(field, is_aligned=True),
    "unaligned field": partial(field, is_aligned=False),
    "before an unreadable page": partial(fenced, is_at_end=True),
    "after an unreadable page": partial(fenced, is_at_end=False),
    "cast": narrowed,
}
