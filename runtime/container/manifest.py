"""The last member of a container, which holds the true names and the layouts."""

import json
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from opsmith.runtime._core import DType, dtypes
from opsmith.runtime.container.contents import View

RESERVED_PREFIX = "__opsmith__"
MEMBER = f"{RESERVED_PREFIX}.json"
VERSION = 1

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Manifest:
    names: dict[str, str]  # of each record, by its member's name, in file order
    views: list[View]

    def encode(self) -> bytes:
        document = {
            "version": VERSION,
            "records": [{"name": name, "member": member} for member, name in self.names.items()],
            "tensors": [{**vars(view), "dtype": view.dtype.name} for view in self.views],
        }
        # JSON's escapes would join two lone surrogates into one character.
        return json.dumps(document, ensure_ascii=False).encode("utf-8", "surrogatepass")


def npy_dtype(dtype: DType) -> np.dtype[Any]:
    """`.npy` has no bfloat16, and opaque items can't be mistaken for other numbers."""
    return np.dtype("V2" if dtype.name == "bfloat16" else dtype.name)


def decode(data: bytes) -> Manifest:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the manifest is not valid JSON: {error}") from None
    version = _field(document, "version", int)
    if version != VERSION:
        advice = "; it needs a newer opsmith" if version > VERSION else ""
        raise ValueError(f"its format version is {version}, not {VERSION}{advice}")
    records = _field(document, "records", list)
    names = {_field(entry, "member", str): _field(entry, "name", str) for entry in records}
    if len(names) != len(records):
        raise ValueError("the manifest lists a member twice")
    views = [_view(entry, len(records)) for entry in _field(document, "tensors", list)]
    return Manifest(names, views)


def _view(entry: object, record_count: int) -> View:
    name, dtype = _field(entry, "name", str), _field(entry, "dtype", str)
    if dtype not in dtypes:
        raise ValueError(f"{name!r} has the unknown dtype {dtype!r}")
    record, offset = _field(entry, "record", int), _field(entry, "offset", int)
    if not 0 <= record < record_count:
        raise ValueError(f"{name!r} is in record {record}, which doesn't exist")
    shape, strides = _integers(entry, "shape"), _integers(entry, "strides")
    return View(name, record, dtypes[dtype], shape, strides, offset)


def _field(entry: object, key: str, kind: type[_Value]) -> _Value:
    value: Any = entry.get(key) if isinstance(entry, dict) else None
    if isinstance(value, bool) or not isinstance(value, kind):
        raise ValueError(f"the manifest's '{key}' is missing, or is not of type {kind.__name__}")
    return value


def _integers(entry: object, key: str) -> tuple[int, ...]:
    values = _field(entry, key, list)
    if any(type(value) is not int for value in values):
        raise ValueError(f"the manifest's '{key}' is not a list of integers")
    return tuple(values)
