"""`.safetensors` files, which that library writes and validates."""

import json
import math
import os
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import numpy as np

from opsmith.runtime._core import Tensor, dtypes
from opsmith.runtime.container.contents import (
    Contents,
    Record,
    Source,
    View,
    c_strides,
    read_exactly,
)

# The format sorts its tensors, so the order given is kept in its metadata.
_ORDER_KEY = "opsmith.order"
_PREFIXES = {"signed": "I", "unsigned": "U", "floating": "F", "complex": "C"}
_CODES = {"bool": "BOOL", "bfloat16": "BF16"}
_DTYPES = {
    _CODES.get(name) or f"{_PREFIXES[dtype.kind]}{8 * dtype.itemsize}": dtype
    for name, dtype in dtypes.items()
}


def _library() -> Any:
    try:
        import_module("safetensors.numpy")
    except ImportError as error:
        raise ImportError(".safetensors files need `pip install safetensors`") from error
    return import_module("safetensors")


def write(path: Path, tensors: Mapping[str, Tensor]) -> None:
    library = _library()
    if "__metadata__" in tensors:
        raise ValueError("save: safetensors reserves the name '__metadata__'")
    arrays = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
    try:
        library.numpy.save_file(arrays, path, {_ORDER_KEY: json.dumps(list(tensors))})
    except library.SafetensorError as error:
        kind = OSError if "I/O error" in str(error) else ValueError
        raise kind(f"save: safetensors can't write these tensors: {error}") from None


def read(file: IO[bytes]) -> Contents:
    """The library gives the layout. Reading the bytes here lets them be mapped, or be bfloat16."""
    library = _library()
    try:
        with library.safe_open(file.name, framework="numpy") as opened:
            slices = [(name, opened.get_slice(name)) for name in opened.offset_keys()]
            views = [_view(name, i, found) for i, (name, found) in enumerate(slices)]
            metadata = opened.metadata() or {}
    except library.SafetensorError as error:
        raise ValueError(f"it is truncated, corrupt or not a safetensors file: {error}") from None
    # The format allows no gaps, and nothing after the last tensor.
    sizes = [math.prod(view.shape) * view.dtype.itemsize for view in views]
    offset = os.fstat(file.fileno()).st_size - sum(sizes)
    sources = []
    for view, nbytes in zip(views, sizes):
        sources.append(Source(Record(view.name, offset, nbytes), partial(_read_at, file, offset)))
        offset += nbytes
    place = _saved_order(metadata)
    return Contents(file, sources, sorted(views, key=lambda v: place.get(v.name, len(place))))


def _view(name: str, record: int, found: Any) -> View:
    code, shape = found.get_dtype(), tuple(found.get_shape())
    if code not in _DTYPES:
        raise ValueError(f"{name!r} has the dtype {code}, which a tensor can't have")
    return View(name, record, _DTYPES[code], shape, c_strides(shape, _DTYPES[code].itemsize))


def _read_at(file: IO[bytes], offset: int, memory: memoryview) -> None:
    file.seek(offset)
    read_exactly(file, memory)


def _saved_order(metadata: Mapping[str, str]) -> dict[str, int]:
    try:
        return {
            name: index for index, name in enumerate(json.loads(metadata.get(_ORDER_KEY, "[]")))
        }
    except (ValueError, TypeError, RecursionError):
        raise ValueError(f"its metadata '{_ORDER_KEY}' is not a list of names") from None
