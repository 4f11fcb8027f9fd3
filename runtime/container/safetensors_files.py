"""`.safetensors` files, which that library writes and validates."""

import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import lru_cache, partial
from importlib import import_module
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

import numpy as np

from opsmith.runtime._core import Tensor, dtypes
from opsmith.runtime.container.contents import (
    Contents,
    Record,
    Source,
    View,
    c_strides,
    in_order,
    read_at,
)

# The format sorts its tensors, so the order given is kept in its metadata.
_ORDER_KEY = "opsmith.order"
# The header's length, in 8 bytes and under 4 GiB, and then the first character of its JSON.
SIGNATURE = re.compile(rb"....\0\0\0\0[{ \t\r\n]", re.DOTALL)
_MAX_HEADER_NBYTES = 100_000_000  # the library refuses longer ones
_CODE = re.compile(r"[A-Z][A-Z0-9_]*")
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


def write_path(path: Path, tensors: Mapping[str, Tensor]) -> None:
    with _writing(tensors) as (arrays, metadata):
        _library().numpy.save_file(arrays, path, metadata)
    with path.open("r+b") as file:
        _order_metadata(file, metadata)


def write_file(file: IO[bytes], tensors: Mapping[str, Tensor]) -> None:
    with _writing(tensors) as (arrays, metadata):
        file.write(_library().numpy.save(arrays, metadata))
    _order_metadata(file, metadata)


@contextmanager
def _writing(tensors: Mapping[str, Tensor]) -> Iterator[tuple[dict[str, Any], dict[str, str]]]:
    library = _library()
    if "__metadata__" in tensors:
        raise ValueError("save: safetensors reserves the name '__metadata__'")
    arrays = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
    try:
        # Hugging Face's loaders refuse metadata that doesn't name a framework as its format.
        yield arrays, {"format": "pt", _ORDER_KEY: json.dumps(list(tensors))}
    except library.SafetensorError as error:
        kind = OSError if "I/O error" in str(error) else ValueError
        raise kind(f"save: safetensors can't write these tensors: {error}") from None


def _order_metadata(file: IO[bytes], metadata: dict[str, str]) -> None:
    """The library writes the two keys in either order. Equal tensors should give equal files."""
    wanted, swapped = (
        json.dumps({"__metadata__": dict(items)}, separators=(",", ":")).encode()[:-1]
        for items in (metadata.items(), reversed(metadata.items()))
    )
    file.seek(8)
    if file.read(len(swapped)) == swapped:
        file.seek(8)
        file.write(wanted)


def read(file: IO[bytes], path: str | None) -> Contents:
    """The library gives the layout. Reading the bytes here lets them be mapped, or be bfloat16."""
    library = _library()
    start, length = file.tell(), file.read(8)
    header = file.read(min(int.from_bytes(length, "little"), _MAX_HEADER_NBYTES))
    data_nbytes = file.seek(0, os.SEEK_END) - start - len(length + header)
    header, unknown = _hide_unknown_dtypes(header)
    if unknown:
        path, length = None, len(header).to_bytes(8, "little")
    try:
        with (
            nullcontext(path) if path else _on_disk(length + header, data_nbytes) as named,
            library.safe_open(named, framework="numpy") as opened,
        ):
            slices = [(name, opened.get_slice(name)) for name in opened.offset_keys()]
            entries = [(name, s.get_dtype(), tuple(s.get_shape())) for name, s in slices]
            metadata = opened.metadata() or {}
    except library.SafetensorError as error:
        raise ValueError(f"it is truncated, corrupt or not a safetensors file: {error}") from None
    # The format allows no gaps, and nothing after the last tensor.
    sizes = [math.prod(shape) * _bits(code) // 8 for _, code, shape in entries]
    offset = file.seek(0, os.SEEK_END) - sum(sizes)
    sources, views, left_out = [], [], {}
    for record, ((name, code, shape), nbytes) in enumerate(zip(entries, sizes)):
        sources.append(Source(Record(name, offset, nbytes), partial(read_at, file, offset)))
        offset += nbytes
        code = unknown.get(name, code)
        if dtype := _DTYPES.get(code):
            views.append(View(name, record, dtype, shape, c_strides(shape, dtype.itemsize)))
        else:
            left_out[name] = f"dtype {code}"
    return Contents(file, sources, in_order(views, _saved_order(metadata)), left_out)


def _hide_unknown_dtypes(header: bytes) -> tuple[bytes, dict[str, str]]:
    """The library refuses a whole file for one dtype that is newer than itself.

    Returns a header that gives such members as bytes, and their real dtypes by name.
    """
    unknown = {}
    try:
        entries = json.loads(header)
        for name, entry in entries.items():
            if name != "__metadata__" and not _is_known(entry["dtype"]):
                begin, end = entry["data_offsets"]
                unknown[name] = entry["dtype"]
                entry.update(dtype="U8", shape=[end - begin])
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return header, {}  # it is damaged, and the library will say how
    return json.dumps(entries).encode() if unknown else header, unknown


@lru_cache
def _is_known(code: str) -> bool:
    """The library lists no dtypes, so it is shown an empty tensor. It finds damage later."""
    if code in _DTYPES or not _CODE.fullmatch(code):
        return True
    header = json.dumps({"x": {"dtype": code, "shape": [0], "data_offsets": [0, 0]}}).encode()
    try:
        _library().deserialize(len(header).to_bytes(8, "little") + header)
    except _library().SafetensorError:
        return False
    return True


@contextmanager
def _on_disk(head: bytes, data_nbytes: int) -> Iterator[str]:
    """The library opens only paths. This one has the file's header, and a hole for its data."""
    with NamedTemporaryFile() as copy:
        copy.write(head)
        copy.truncate(len(head) + data_nbytes)
        yield copy.name


def _bits(code: str) -> int:
    """Every code but BOOL has its width as its first number, as in BF16 and F8_E4M3."""
    width = re.search(r"\d+", code)
    return int(width[0]) if width else 8


def _saved_order(metadata: Mapping[str, str]) -> dict[str, int]:
    try:
        return {
            name: index for index, name in enumerate(json.loads(metadata.get(_ORDER_KEY, "[]")))
        }
    except (ValueError, TypeError, RecursionError):
        raise ValueError(f"its metadata '{_ORDER_KEY}' is not a list of names") from None
